package engine

import (
	"slices"
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// A queue gathers the pieces and added tokens of a block, so that text with many short
// segments is still looked up in long batches. It copies their text between margins, which
// lets the kernels read whole vectors wherever the caller's text ends. The text of earlier blocks
// stays for as long as any of their misses waits.
type queue struct {
	padded       []byte   // the margin before, then the text
	from         uint32   // where in the text the pieces that are yet to be probed start
	starts, ends []uint32 // from there; without gaps, only seal sets ends
	gaps         bool
	tokens       []queuedToken
	taken        int // how many of tokens have met their miss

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
	q.tokens = append(q.tokens, queuedToken{q.from + start, id})
	if q.gaps {
		q.ends = append(q.ends, start+uint32(len(filler)))
	}
}

func (q *queue) addText(s string) (base uint32) {
	at := max(len(q.padded), junction.MarginBefore)
	q.padded = slices.Grow(q.padded, junction.MarginBefore+len(s)+junction.MarginAfter)[:at+len(s)]
	copy(q.padded[at:], s)
	return uint32(at-junction.MarginBefore) - q.from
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

// size returns the bytes that are yet to be probed.
func (q *queue) size() int { return max(len(q.padded)-junction.MarginBefore, 0) - int(q.from) }

// framed returns those between their margins.
func (q *queue) framed() []byte { return q.padded[q.from : len(q.padded)+junction.MarginAfter] }

// text returns all of it, which must not be empty.
func (q *queue) text() string {
	// Safe because the string is dropped before the queue is written again.
	return unsafe.String(&q.padded[junction.MarginBefore], len(q.padded)-junction.MarginBefore)
}

// advance drops the pieces, and keeps their text and tokens.
func (q *queue) advance() {
	q.from += uint32(q.size())
	q.starts, q.ends = q.ownStarts[:0], q.ownEnds[:0]
	q.borrowed = false
	q.gaps = false
}

func (q *queue) clear() {
	q.advance()
	q.padded = q.padded[:0]
	q.from = 0
	q.tokens = q.tokens[:0]
	q.taken = 0
}

// pieceAt returns the bounds of the queued piece that holds the byte at pos of the text.
func (q *queue) pieceAt(pos uint32) (start, end uint32) {
	i, _ := slices.BinarySearch(q.ends, pos-q.from+1)
	return q.from + q.starts[i], q.from + q.ends[i]
}
