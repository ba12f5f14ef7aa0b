package format

// Entries that hold an id have it in their low IDBits bits. NoID marks an empty one.
const (
	IDBits = 21
	NoID   = 1<<IDBits - 1
)

// A word-table slot has WordSlotBytes: the token's first WordInlineBytes, padded with
// zeros, and then a uint32 of its id, two flags and its length, up to WordMaxLength.
const (
	WordSlotBytes   = 16
	WordInlineBytes = 12

	// WordDirect: a piece with the token's text encodes as the token.
	WordDirect = 1 << IDBits
	// WordWhole: only a whole piece does. A fragment cut from a longer one must be merged.
	WordWhole = 2 << IDBits

	WordLengthShift = IDBits + 2
	WordMaxLength   = 1<<(32-WordLengthShift) - 1
)

// A trie node is a uint64 that holds its own label, the id of the token that ends there,
// and the index to which a byte is added to reach a child. No two nodes share that index.
const (
	TrieLabelMask = 1<<TrieIDShift - 1 // a label above 255 marks a free node
	TrieIDShift   = 9
	TrieBaseShift = 32
)

// CharBlockBits gives the size of the blocks through which a character table maps a code
// point to a uint32.
const CharBlockBits = 6

// SeamRights are the characters before which a boundary can be proven, in the order of
// the bits of a boundary table's entry.
const SeamRights = " \n\t\r,.\":;)/、。，！।"

// JunctionKey identifies the two characters around a place in a text, from the four bytes
// on each side of it, read as little-endian numbers. It also returns how many bytes of
// each side it used. A four-byte character is known by three of its bytes.
func JunctionKey(before, after uint32) (key uint64, left, right int) {
	left, right = 3, 3
	switch {
	case before>>24 < 0x80:
		left = 1
	case before>>16&0xFF >= 0xC0:
		left = 2
	}
	switch {
	case after&0xFF < 0x80:
		right = 1
	case after&0xFF < 0xE0:
		right = 2
	}
	return uint64(before&^(1<<(32-8*left)-1)) | uint64(after&(1<<(8*right)-1))<<32, left, right
}

// Roles is how many roles a token can have. Their order is that of tok.Role.
const Roles = 7
