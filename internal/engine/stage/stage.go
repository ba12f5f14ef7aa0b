// Package stage declares what passes between the steps of a pipeline.
//
// Steps are static data and hold no state; each call gets a Buffer to write to.
package stage

import (
	"math"
	"slices"
	"unsafe"
)

// Span is a range of bytes in the original text.
type Span struct{ Start, End int }

// Text is text on its way through the pipeline.
type Text struct {
	S string
	// Align has, for each byte of S, the span of the original character it came from.
	// It is nil on the ids-only path, and a step then does no offset work.
	//
	// It may be a head, and stop short of S, where all that counts is which bytes stand at offset
	// zero. No later byte does, and none has an empty span. Since steps keep their input's order,
	// a head stays one if a step leaves out each span that would come from past it.
	Align []Span
}

// far is an offset that is not zero, for a byte past a head.
const far = math.MaxInt - 1

// At returns the span of byte i.
func (t Text) At(i int) Span {
	if i < len(t.Align) {
		return t.Align[i]
	}
	return Span{far, far + 1}
}

// Spans returns the alignment of the bytes from i to j. It is nil only if t's is.
func (t Text) Spans(i, j int) []Span {
	return t.Align[min(i, len(t.Align)):min(j, len(t.Align))]
}

// AlignsAll reports whether every byte has its span.
func (t Text) AlignsAll() bool { return len(t.Align) == len(t.S) }

// Slice returns the part of t from byte i to byte j.
func (t Text) Slice(i, j int) Text {
	if t.Align == nil {
		return Text{S: t.S[i:j]}
	}
	return Text{S: t.S[i:j], Align: t.Spans(i, j)}
}

// Pieces are non-empty parts of a text, in order and without overlap.
type Pieces struct {
	Text
	Starts, Ends []uint32
	// Tiled promises that the pieces cover all of S with no gap.
	Tiled bool
}

// A Buffer is one step's reusable memory. What a step returns may point into it, and
// stays valid until that step's next call. A step of another model may have had it before.
type Buffer struct {
	Bytes        []byte
	Align        []Span
	Starts, Ends []uint32
	Atoms        []byte

	// A normalizer whose spans lag keeps these for the stretch that continues its segment:
	// the spans of the characters that it has not got to, and whether it has written nothing.
	Unused []Span
	Silent bool

	inner   []Buffer
	scratch []any
}

// Inner returns the buffers of the n steps that a step runs within itself.
func (b *Buffer) Inner(n int) []Buffer {
	if len(b.inner) < n {
		b.inner = append(b.inner, make([]Buffer, n-len(b.inner))...)
	}
	return b.inner[:n]
}

// Forget drops what the steps keep from one stretch of a segment for the next.
func (b *Buffer) Forget() {
	b.Unused = b.Unused[:0]
	b.Silent = false
	for i := range b.inner {
		b.inner[i].Forget()
	}
}

// Lags reports whether a step's spans have fallen behind the characters that they are for.
func (b *Buffer) Lags() bool {
	for i := range b.inner {
		if b.inner[i].Lags() {
			return true
		}
	}
	return len(b.Unused) > 0
}

// Scratch returns the T in buf, making it on first use. It is for whatever else a step needs,
// and must not point to the step.
func Scratch[T any](buf *Buffer) *T {
	for _, s := range buf.scratch {
		if s, ok := s.(*T); ok {
			return s
		}
	}
	s := new(T)
	buf.scratch = append(buf.scratch, s)
	return s
}

// Text returns the buffer's bytes and, if aligned, their alignment.
func (b *Buffer) Text(aligned bool) Text {
	// Safe because the string is dropped before the buffer is written again.
	t := Text{S: unsafe.String(unsafe.SliceData(b.Bytes), len(b.Bytes))}
	if aligned {
		t.Align = b.Align
		if t.Align == nil {
			t.Align = []Span{} // an empty head is still an alignment
		}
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
	// iterates over them, empty ones included. It may use buf.Atoms.
	AppendMatches(dst []uint32, text string, buf *Buffer) []uint32
}

// AppendMoved appends each of offsets plus by, which must not overflow. It takes sixteen at a time
// where it can read past their end, since a short text's number of pieces is hard to guess.
func AppendMoved(dst, offsets []uint32, by uint32) []uint32 {
	const step = 16
	dst = slices.Grow(dst, len(offsets)+step)
	room := dst[len(dst):cap(dst)]
	both := uint64(by)<<32 | uint64(by)
	i := 0
	for ; i < len(offsets) && i+step <= cap(offsets); i += step {
		// Safe because both arrays are in bounds and hold no pointers.
		from := (*[step / 2]uint64)(unsafe.Pointer((*[step]uint32)(offsets[i : i+step])))
		to := (*[step / 2]uint64)(unsafe.Pointer((*[step]uint32)(room[i:])))
		to[0], to[1] = from[0]+both, from[1]+both
		to[2], to[3] = from[2]+both, from[3]+both
		to[4], to[5] = from[4]+both, from[5]+both
		to[6], to[7] = from[6]+both, from[7]+both
	}
	// The last is always done alone: what lies past it might have carried into it.
	for i = max(min(i, len(offsets)-1), 0); i < len(offsets); i++ {
		room[i] = offsets[i] + by
	}
	return dst[:len(dst)+len(offsets)]
}

// Grow is slices.Grow for a worker's buffer. A small one grows in few steps, since each leaves
// garbage that takes memory, and room that is never used takes none.
func Grow[T any](s []T, n int) []T {
	if n > cap(s)-len(s) {
		return slices.Grow(s, n+min(3*(len(s)+n), 4096))
	}
	return s
}
