// Package stage declares what passes between the steps of a pipeline.
//
// Steps are static data and hold no state; each call gets a Buffer to write to.
package stage

import "unsafe"

// Span is a range of bytes in the original text.
type Span struct{ Start, End int }

// Text is text on its way through the pipeline.
type Text struct {
	S string
	// Align has, for each byte of S, the span of the original character it came from.
	// It is nil on the ids-only path, and a step then does no offset work.
	Align []Span
}

// Slice returns the part of t from byte i to byte j.
func (t Text) Slice(i, j int) Text {
	if t.Align == nil {
		return Text{S: t.S[i:j]}
	}
	return Text{S: t.S[i:j], Align: t.Align[i:j]}
}

// Pieces are non-empty parts of a text, in order and without overlap.
type Pieces struct {
	Text
	Starts, Ends []uint32
	// Tiled promises that the pieces cover all of S with no gap.
	Tiled bool
}

// A Buffer is one step's reusable memory. What a step returns may point into it, and
// stays valid until that step's next call.
type Buffer struct {
	Bytes        []byte
	Align        []Span
	Starts, Ends []uint32
	Atoms        []byte
	// Extra is for whatever else the step needs to keep between calls.
	Extra any
}

// Text returns the buffer's bytes and, if aligned, their alignment.
func (b *Buffer) Text(aligned bool) Text {
	// Safe because the string is dropped before the buffer is written again.
	t := Text{S: unsafe.String(unsafe.SliceData(b.Bytes), len(b.Bytes))}
	if aligned {
		t.Align = b.Align
	}
	return t
}

// A Normalizer rewrites one segment: the text between two added tokens.
type Normalizer interface {
	// Normalize returns in, or a slice of it, when no character changes. If continued, in
	// follows a proven boundary inside a segment, so nothing is done to its start.
	Normalize(in Text, buf *Buffer, continued bool) Text
}

// A PreTokenizer cuts each piece into smaller ones, and may rewrite them.
type PreTokenizer interface {
	// Split replaces *p. A piece starts at offset zero of the original text if
	// p.Align says so or, when that is nil, if first is set and it starts p.S.
	Split(p *Pieces, buf *Buffer, first bool)
}

// A Matcher finds a literal or a regular expression.
type Matcher interface {
	// AppendMatches appends the start and end of each match in text, as the reference
	// iterates over them, empty ones included. It may use buf.Atoms and buf.Extra.
	AppendMatches(dst []uint32, text string, buf *Buffer) []uint32
}
