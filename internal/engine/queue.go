package engine

import (
	"slices"
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// A queue gathers the pieces and added tokens of a block, so that text with many short
// segments is still looked up in long batches. It copies their text between margins, which
// lets the kernels read whole vectors wherever the caller's text ends.
type queue struct {
	padded       []byte // the margin before, then the text
	starts, ends []uint32
	gaps         bool
	tokens       []queuedToken

	// Most blocks have one segment, so the first one's offsets are only borrowed.
	borrowed           bool
	ownStarts, ownEnds []uint32
	whole              [2]uint32 // the offsets of a segment that is still one piece
}

// A queuedToken is an added token. A filler piece holds its place.
type queuedToken struct {
	start uint32
	id    [1]uint32
}

// filler is too long to have an inline cache entry, and has no place that is ever cut.
const filler = "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80"

func (q *queue) addPieces(p *stage.Pieces) {
	base := q.addText(p.S)
	q.gaps = q.gaps || !p.Tiled
	if len(q.starts) == 0 {
		q.starts, q.ends, q.borrowed = p.Starts, p.Ends, true
		return
	}
	for i, start := range p.Starts {
		q.starts, q.ends = append(q.starts, base+start), append(q.ends, base+p.Ends[i])
	}
}

func (q *queue) addToken(id uint32) {
	q.own()
	start := q.addText(filler)
	q.starts, q.ends = append(q.starts, start), append(q.ends, start+uint32(len(filler)))
	q.tokens = append(q.tokens, queuedToken{start, [1]uint32{id}})
}

func (q *queue) addText(s string) (base uint32) {
	at := max(len(q.padded), junction.MarginBefore)
	q.padded = slices.Grow(q.padded, junction.MarginBefore+len(s)+junction.MarginAfter)[:at+len(s)]
	copy(q.padded[at:], s)
	return uint32(at - junction.MarginBefore)
}

// own copies borrowed offsets, before the step that they belong to runs again.
func (q *queue) own() {
	if q.borrowed {
		q.starts, q.ends, q.borrowed = append(q.ownStarts[:0], q.starts...), append(q.ownEnds[:0], q.ends...), false
	}
}

func (q *queue) text() string {
	// Safe because the string is dropped before the queue is written again.
	return unsafe.String(&q.padded[junction.MarginBefore], len(q.padded)-junction.MarginBefore)
}

func (q *queue) clear() {
	if !q.borrowed {
		q.ownStarts, q.ownEnds = q.starts, q.ends
	}
	q.padded, q.starts, q.ends, q.tokens = q.padded[:0], q.ownStarts[:0], q.ownEnds[:0], q.tokens[:0]
	q.borrowed, q.gaps = false, false
}

// pieceAt returns the bounds of the queued piece that holds the byte at pos.
func (q *queue) pieceAt(pos uint32) (start, end uint32) {
	i, _ := slices.BinarySearch(q.ends, pos+1)
	return q.starts[i], q.ends[i]
}
