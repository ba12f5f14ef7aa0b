// Package masks describes a splitter as arithmetic on bit masks, once for every
// instruction set.
//
// A program looks at a window of 64 atoms. Bit i of a mask stands for byte i of the
// window, so shifting left moves towards the end of the text, and the carry of an addition
// runs along a stretch of like characters.
package masks

// Width is the number of atoms in a window.
const Width = 64

// Op is what an instruction does.
type Op int

// The operations. Arg is a shift count, a label, or for Match a bit selection and a value.
const (
	Match      Op = iota // Dst = the atoms whose bits under Arg>>8 equal the low byte of Arg
	Copy                 // Dst = A
	Below                // Dst = the bits below A's lowest
	ShiftLeft            // Dst = A << Arg
	ShiftRight           // Dst = A >> Arg
	And                  // Dst = A & B
	AndNot               // Dst = A &^ B
	Or                   // Dst = A | B
	Xor                  // Dst = A ^ B
	Add                  // Dst = A + B
	Not                  // Dst = ^A
	JumpIfNone           // go to label Arg if A, or A & B if there is a B, is zero
	JumpIfAny            // go to label Arg unless A is zero
	Label                // label Arg
)

// None stands for an operand that an instruction does not have.
const None = -1

// FastSlots is how many of the lowest slots every machine can keep in registers.
const FastSlots = 12

// An Instruction works on numbered slots of 64 bits.
type Instruction struct {
	Op        Op
	Dst, A, B int
	Arg       int
	Rare      bool   // it is in a body that most windows skip
	Note      string // of a jump over a body: what that is for
}

// Bits returns the selection and the value of a Match.
func (in Instruction) Bits() (selection, value byte) { return byte(in.Arg >> 8), byte(in.Arg) }

// A Program splits one window. It keeps nothing from one window to the next: each is split
// as if the text began there.
type Program struct {
	Code  []Instruction
	Slots int
	// The slots that hold the Result. Ends is None when the pieces leave no gaps.
	Starts, Ends, Resume int
}

// Result is what a splitter finds in a window.
type Result struct {
	// Starts has the first byte of each piece. Where pieces leave no gaps, it also has the
	// end of the text, and Ends is left unset. Otherwise Ends has the byte after each piece.
	Starts, Ends Mask
	// Resume has the places where the next window may begin: Starts and Ends are final up to
	// and including such a place, and splitting afresh from there gives the rest. The end of
	// the text is one, and there is none past it. Bit 0 of all three masks is ignored.
	Resume Mask
}

// Build records the operations of describe.
func Build(describe func(*Builder) Result) *Program {
	b := &Builder{}
	r := describe(b)
	p := &Program{Code: b.code, Slots: b.values, Starts: r.Starts.id, Ends: None, Resume: r.Resume.id}
	if r.Ends.b != nil {
		p.Ends = r.Ends.id
	}
	p.dropUnused()
	p.fuse()
	p.shareSlots()
	return p
}
