package chatfmt

// A Grammar is a state machine that reads a model's reply. A state says what the text is, and an
// edge which marker leads on to which state.
type Grammar struct {
	// Refusal says why no reply can be read, and CallsRefusal why none can that may have calls.
	Refusal, CallsRefusal string

	States []State
	Leads  []Lead // the first that ends a prompt applies

	// Quote stands around a string that has no escapes, unless its text is empty.
	Quote Atom
	// LateID is set if a call's id follows its arguments.
	LateID bool
	// IDLength is how many letters and digits the template wants of an id, or zero for any id.
	IDLength int
	Elements Elements
}

// Elements is the tags of values that nest, as in <a><b>1</b><c><item>2</item></c></a>.
type Elements struct {
	Open, Close []Atom // stand before a key
	End         uint8  // follows it

	Item                string // the key of each item of a list
	OpenItem, CloseItem []Atom // whole, since they may be control tokens

	Then int // the state that reads the closing tag of an argument
}

// The states that every grammar starts with.
const (
	Opening = iota
	InContent
	InReasoning
)

// A Lead is a way in which a prompt starts the reply.
type Lead struct {
	Text  string // the prompt's end, without any white space
	After string // the white space that belongs after it
	To    int
	// Reasons is set if text at the start of the reply is reasoning.
	Reasons bool
}

// Reads is what a state makes of the text between two markers.
type Reads uint8

// What states read.
const (
	Gap       Reads = iota // nothing but white space
	Content                // text for the user
	Reasoning              // text that is not
	Name                   // a function's
	ID                     // a call's
	NamedID                // an id that has the name in it, as in functions.NAME:3
	Key                    // an argument's name
	Arguments              // all of them, as one literal
	Literal                // one argument's value, in JSON or Python
	Raw                    // one argument's value, as it is
	Quoted                 // one in quotes, with or without Python's escapes
	Nested                 // one made of Elements; Next reads any other
)

// A State is a place in a reply.
type State struct {
	Reads Reads
	Edges []Edge // the first that matches is taken

	Next    int  // the state that follows a literal
	Commits bool // the end of the literal makes the call whole
	Rests   bool // a reply may end in this gap
	Typed   bool // the tool's schema says whether the value is a string

	// Barred has the bytes that a name, an id or a key cannot have.
	Barred string
	// Trail is white space that the template puts after the text at the end of a reply.
	Trail string
	// Hold is the length of the longest Trail or Before.
	Hold int
	// Starts has a bit for the first byte of each marker.
	Starts [4]uint64
}

// An Edge leads from a state to the next.
type Edge struct {
	// Atoms is the marker. White space between two of them may differ from the template's.
	Atoms []Atom
	// Ahead must follow the marker, and is left for the next state.
	Ahead []Atom
	// Before and After are the white space that the template puts between the marker and a text.
	Before, After string
	To            int

	Opens   bool // what follows is a call or a header, and turns back into text if it cannot be read
	Bare    bool // plain text may start so too, so it is a call only if it names one of the tools
	Commits bool // the call is whole
	Settles bool // all up to here is read, and cannot turn back into text
	// Slips is for a marker that lacks the value's closing tag. It counts only after all of Before,
	// and if the key that is Ahead is another of the tool's parameters.
	Slips bool
}

// An Atom is a part of a marker.
type Atom struct {
	Kind AtomKind
	Text string
}

// AtomKind says what an atom matches.
type AtomKind uint8

// The kinds of atom.
const (
	Ordinary AtomKind = iota // its text, in ordinary tokens
	Control                  // its text as a control token
	Digits                   // any number
	Word                     // any name
	Space                    // a byte of white space
	Tag                      // any control token, or text that is spelled <|so|>
	SameKey                  // the key of the argument at hand
	NextKey                  // a name or a parameter of the tool, up to the byte that is its text
)
