package unit

// A Seam is a place in a text, known only by the characters on its two sides. The plan
// proves it a boundary by following it through every step: encoding the text on its left
// and then, as a continuation, the text on its right must give the ids of the whole,
// whatever else the text holds.
type Seam struct{ Left, Right rune }

// Verdict is what a pre-tokenizer does at a seam.
type Verdict int

// The verdicts.
const (
	// Unproven: splitting the two sides apart may give other pieces.
	Unproven Verdict = iota
	// Joined: it gives the same pieces, except that one may be cut in two at the seam.
	Joined
	// Separated: it gives exactly the same pieces.
	Separated
)
