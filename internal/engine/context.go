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

// appendInContext appends the ids of a fragment that depend on the piece it is cut from.
// Fragments come in order, so a piece is encoded at most once for all of them.
func (w *worker) appendInContext(dst []uint32, m *cache.Miss) []uint32 {
	start, end := m.Start, m.End
	from, to := w.queue.pieceAt(start)
	switch {
	case m.Context != fragile && from == start && to == end:
		return append(dst, m.Context&format.NoID)
	case m.Context != fragile || from == start:
		return append(dst, w.reader.IDs[m.From:m.To]...)
	}
	p := &w.piece
	if p.end != to {
		p.ids, p.spans = w.m.Algorithm.AppendTokens(p.ids[:0], p.spans[:0], w.queue.text()[from:to], &w.model)
		p.end, p.next = to, 0
	}
	for ; p.next < len(p.ids) && p.spans[p.next].End <= int(end-from); p.next++ {
		if p.spans[p.next].Start >= int(start-from) {
			dst = append(dst, p.ids[p.next])
		}
	}
	return dst
}
