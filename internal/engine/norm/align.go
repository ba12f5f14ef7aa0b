package norm

import (
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

// appendCopies appends span n times: once for each byte of a character.
func appendCopies(dst []stage.Span, span stage.Span, n int) []stage.Span {
	dst = slices.Grow(dst, n)
	added := dst[len(dst) : len(dst)+n]
	for i := range added {
		added[i] = span
	}
	return dst[:len(dst)+n]
}

// appendSpanOf appends the span of byte i n times, unless it lies past a head.
func appendSpanOf(dst, align []stage.Span, i, n int) []stage.Span {
	if i >= len(align) {
		return dst
	}
	return appendCopies(dst, align[i], n)
}

// A cursor aligns output as the reference does: by counting characters, not by where
// they came from. Each output character uses up some input characters and takes the span
// of the first, or shares the span of the last one used if it uses none.
type cursor struct {
	in  stage.Text
	at  int
	out []stage.Span
}

// put aligns an output character of size bytes.
func (c *cursor) put(size, uses int) {
	from := c.at
	if uses == 0 {
		from--
	}
	// Bad bytes that a deletion has joined can upset the count.
	from = max(0, min(from, len(c.in.S)-1))
	if from < len(c.in.Align) {
		c.out = appendCopies(c.out, c.in.Align[from], size)
	}
	for ; uses > 0; uses-- {
		_, n := utf8.DecodeRuneInString(c.in.S[c.at:])
		c.at += n
	}
}

// origin is the empty span that the reference gives to text inserted before everything.
func origin(in stage.Text) stage.Span {
	start := in.At(0).Start
	return stage.Span{Start: start, End: start}
}

// NormSequence runs steps as one. Text that a step inserts before everything is aligned
// with the start of the sequence's input, even if an earlier step removed that start.
type NormSequence struct{ Steps []stage.Normalizer }

// Normalize implements stage.Normalizer.
func (q *NormSequence) Normalize(in stage.Text, buf *stage.Buffer, continued bool) stage.Text {
	buffers := buf.Inner(len(q.Steps))
	out := in
	for i, step := range q.Steps {
		out = step.Normalize(out, &buffers[i], continued)
	}
	for i := 0; i < len(out.Align) && out.Align[i].Start == out.Align[i].End; i++ {
		if start := origin(in); out.Align[i] != start {
			out.Align[i] = start // it differs from in's first span, so a step wrote it
		}
	}
	return out
}
