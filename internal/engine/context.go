package engine

import (
	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// An encodedPiece is the tokens of a whole queued piece that have not been passed yet.
type encodedPiece struct {
	end   uint32 // zero if there is no such piece
	ids   []uint32
	spans []stage.Span
	next  int
}

// appendInContext appends to the reader's IDs those of a word that depend on the piece it is cut from, or on the mode.
func (w *worker) appendInContext(dst []uint32, m *cache.Miss) []uint32 {
	first := len(dst)
	from, to := m.Start, m.End
	if w.inContext {
		from, to = w.queue.pieceAt(m.Start)
	}
	switch {
	case w.bars && m.Context&spellsControl != 0 && w.m.withoutControls() != nil:
		dst = w.appendFromPiece(dst, m, from, to)
	case m.Context&fragile != 0 && from != m.Start:
		dst = w.appendFromPiece(dst, m, from, to)
	case m.Context&wholeToken != 0 && from == m.Start && to == m.End:
		dst = append(dst, m.Context&format.NoID)
	default:
		dst = append(dst, dst[m.From:m.To]...)
	}
	if w.bars {
		dst, _ = w.takeApart(dst, first, nil)
	}
	return dst
}

// appendFromPiece appends a word's share of the tokens of its whole piece. Words come in order, so
// a piece is encoded at most once for all of them.
func (w *worker) appendFromPiece(dst []uint32, m *cache.Miss, from, to uint32) []uint32 {
	p := &w.piece
	if p.end != to {
		text := w.queue.text()[from:to]
		p.ids, p.spans = w.m.Algorithm.AppendTokens(p.ids[:0], p.spans[:0], text, &w.model)
		if w.bars {
			p.ids, p.spans = w.encodeAround(p.ids, 0, p.spans, text)
		}
		p.end, p.next = to, 0
	}
	for ; p.next < len(p.ids) && p.spans[p.next].End <= int(m.End-from); p.next++ {
		if p.spans[p.next].Start >= int(m.Start-from) {
			dst = append(dst, p.ids[p.next])
		}
	}
	return dst
}
