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
	padded       []byte   // the margin before, then the text
	starts, ends []uint32 // without gaps, only seal sets ends
	gaps         bool
	tokens       []queuedToken

	// Most blocks have one segment, so the first one's offsets are only borrowed.
	borrowed           bool
	ownStarts, ownEnds []uint32
	whole              [2]uint32 // the offsets of a segment that is still one piece
}

// A queuedToken is an added token or, with format.NoID, the end of a text. A filler piece
// holds its place.
type queuedToken struct{ start, id uint32 }

// filler is too long to have an inline cache entry, and has no place that is ever cut.
const filler = "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80"

func (q *queue) addPieces(p *stage.Pieces) {
	if len(q.starts) == 0 {
		q.addText(p.S)
		q.starts, q.ends = p.Starts, p.Ends
		q.gaps = !p.Tiled
		q.borrowed = true
		return
	}
	if !p.Tiled && !q.gaps {
		q.ends = append(append(q.ends, q.starts[1:]...), uint32(q.size()))
		q.gaps = true
	}
	base := q.addText(p.S)
	q.starts = stage.AppendMoved(q.starts, p.Starts, base)
	if q.gaps {
		q.ends = stage.AppendMoved(q.ends, p.Ends, base)
	}
}

func (q *queue) addToken(id uint32) {
	q.own()
	start := q.addText(filler)
	q.starts = append(q.starts, start)
	q.tokens = append(q.tokens, queuedToken{start, id})
	if q.gaps {
		q.ends = append(q.ends, start+uint32(len(filler)))
	}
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
		q.copyOffsets()
	}
}

func (q *queue) copyOffsets() {
	q.starts = append(q.ownStarts[:0], q.starts...)
	if q.gaps {
		q.ends = append(q.ownEnds[:0], q.ends...)
	} else {
		q.ends = q.ownEnds[:0]
	}
	q.borrowed = false
}

// seal ends the adding.
func (q *queue) seal() {
	if q.borrowed {
		return
	}
	bounds := append(q.starts, uint32(q.size())) //nolint:gocritic // starts keeps its length
	q.ownStarts, q.ownEnds = bounds, q.ends
	if !q.gaps {
		q.ends = bounds[1:]
	}
}

func (q *queue) size() int { return len(q.padded) - junction.MarginBefore }

func (q *queue) text() string {
	// Safe because the string is dropped before the queue is written again.
	return unsafe.String(&q.padded[junction.MarginBefore], q.size())
}

func (q *queue) clear() {
	q.padded = q.padded[:0]
	q.starts, q.ends = q.ownStarts[:0], q.ownEnds[:0]
	q.tokens = q.tokens[:0]
	q.borrowed = false
	q.gaps = false
}

// pieceAt returns the bounds of the queued piece that holds the byte at pos.
func (q *queue) pieceAt(pos uint32) (start, end uint32) {
	i, _ := slices.BinarySearch(q.ends, pos+1)
	return q.starts[i], q.ends[i]
}
