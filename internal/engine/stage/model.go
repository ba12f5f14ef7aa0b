package stage

import "github.com/tokgen/tokgen/internal/format"

// A Word is a piece that the cache did not know.
type Word struct {
	Start, End uint32 // its bytes in Words.Text
	From, To   uint32 // its ids in Words.IDs, set by the model
	Tag        uint32 // the caller's
	// Fragile is set by the model if the ids might differ were the word a fragment that
	// is cut from within a longer piece.
	Fragile bool
}

// Words is a batch of work for a model.
type Words struct {
	Text string
	List []Word
	IDs  []uint32
}

// A Model turns pieces into ids.
type Model interface {
	// Encode appends each word's ids to w.IDs, in any order, and records where they are.
	Encode(w *Words, buf *Buffer)
	// AppendTokens appends one word's ids, and their spans within it as the reference
	// reports them, which may be shifted or out of range.
	AppendTokens(ids []uint32, spans []Span, word string, buf *Buffer) ([]uint32, []Span)
	// Letters says how tokens relate to the text.
	Letters() Letters
}

// A Restrictable model can do without some of its tokens.
type Restrictable interface {
	// Without returns the model whose vocabulary lacks those, and is otherwise the same.
	Without(barred func(id uint32) bool) Model
}

// Letters describes a model's tokens. Most are the text that they stand for.
type Letters struct {
	Prefix, Suffix string // for a token that continues a word, and one that ends it
	Unknown        uint32 // format.NoID if there is none
	// Fallback has the uint32 id of each <0xNN>, if such a token's span is its one byte.
	Fallback format.Table
	Bytes    bool // a letter is a byte, not a character
	// Known, unless nil, tells whether a letter always ends up in a token that spells it.
	Known interface{ Knows(letter string) bool }
}
