// Package scan turns text into atoms: the classes of characters that a pattern cannot
// tell apart.
package scan

// Classifying writes one byte for each byte of text. A character's first byte gets its
// atom, and each further byte gets the atom plus Tail. A byte that is not part of valid
// UTF-8 is a character of its own, with the atom of U+FFFD.
const (
	Tail     = 0x80
	End      = 0x7F // stands after the text
	MaxAtoms = End  // atoms are numbered from zero
	// Slack is how many End bytes follow the text, so that readers need no tail case.
	Slack = 128
)

// NextChar returns the offset of the character after the one at i.
func NextChar(atoms []byte, i int) int {
	for i++; atoms[i] >= Tail; {
		i++
	}
	return i
}
