package bitsplit

// The low three bits of a splitter's atom are its kind. The other bits are the family's.
const (
	Punct  = iota // neither letter, number nor whitespace
	Joiner        // the same, but it may belong to the word next to it
	Letter
	Number
	Blank   // whitespace other than the next two
	Space   // U+0020
	Newline // CR or LF
	End     // the kind of scan.End

	KindBits = 7
)

// nextCut returns the first place after from where every family ends a piece, whatever
// stands further left or right: the end of a word or a number, or else of the text.
func nextCut(atoms []byte, from, size int) int {
	for i := from + 1; i < size; i++ {
		left, right := atoms[i-1]&KindBits, atoms[i]&KindBits
		if (left == Letter || left == Number) && (right == Punct || right >= Blank) {
			return i
		}
	}
	return size
}
