package responsefmt

// A Pattern is a regular expression of a response_template, as a program for a matcher that backtracks.
type Pattern struct {
	Steps  []Step
	Sets   [][]uint32 // each has the first code point of a range and the one after its last, in turn
	Groups []string   // the name of each, which may be empty
	Memos  int        // the number of Fork steps that have a memo

	// First and Second have the bytes that can stand at the start of a match, and after that.
	First, Second Bytes
	// Ends and EndsSecond are the same for what follows the loop that has OpSkip.
	Ends, EndsSecond Bytes
}

// Bytes is a set of them.
type Bytes [4]uint64

// Has reports whether b is in the set.
func (s *Bytes) Has(b byte) bool { return s[b>>6]>>(b&63)&1 != 0 }

// Add puts b in the set.
func (s *Bytes) Add(b byte) { s[b>>6] |= 1 << (b & 63) }

// A Step is one instruction. Unless it says otherwise, the next one follows.
type Step struct {
	Op   Op
	X, Y uint32
	Memo uint32 // of a Fork, counted from one; zero if the way to it bears on its outcome
}

// An Op is what a Step does.
type Op uint8

// The steps.
const (
	OpChar     Op = iota // reads the character X
	OpSet                // reads a character of Sets[X]
	OpFork               // goes to X, and if that fails to Y
	OpJump               // goes to X
	OpSkip               // the same in a lazy loop of any text, which ends at bound Y; it passes where the loop cannot end
	OpSave               // stores the position as bound X: a group's start, or its end after that
	OpSame               // reads the text of group X again
	OpAhead              // runs the steps up to OpReturn, comes back, and goes to X
	OpNotAhead           // goes to X if those fail
	OpAtomic             // runs them, and goes to X from where they first succeed
	OpReturn             // ends such steps, whose memos are those after X up to Y
	OpBack               // moves X characters back
	OpEdge               // holds between a character of Sets[X] and another; if Y is 1, elsewhere
	OpStart              // holds at the start of the text
	OpEnd                // holds at its end
	OpBegun              // notes that a whole marker of the pattern was read
	OpMatch
)

// Spacer stands between the characters of a control token that ordinary tokens spelt, so that no
// pattern takes them for that token. It is no byte of UTF-8, and a pattern reads it as SpacerChar.
const (
	Spacer     = "\xff"
	SpacerChar = '\ufdd2'
)
