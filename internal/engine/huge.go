package engine

import (
	"slices"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

// A huge piece is no token and is never cached. Unless junctions cut it, it goes straight to the
// algorithm, since the queue would keep a copy of its text and the reader one of its ids.

// queueAroundHuge queues p but for its huge pieces. It hands each of those to take, once w.out has
// the ids of all that precedes it.
func (w *worker) queueAroundHuge(p *stage.Pieces, take func(piece string)) {
	next := 0
	for i, start := range p.Starts {
		if piece := p.S[start:p.Ends[i]]; len(piece) > keptBytes && w.staysWhole(piece, p.Tiled) {
			w.oversized = true
			w.queueSome(p, next, i)
			w.settle()
			take(piece)
			next = i + 1
		}
	}
	if next == 0 {
		w.queue.addPieces(p)
	} else {
		w.queueSome(p, next, len(p.Starts))
	}
}

// staysWhole reports whether only the algorithm can do anything with a long piece.
func (w *worker) staysWhole(piece string, tiled bool) bool {
	j := w.m.Junctions
	return len(piece) > w.m.Vocabulary.Words.Longest && (j == nil || !tiled || !j.MayCut(piece))
}

// queueSome queues the pieces of p from i up to j, and no other text.
func (w *worker) queueSome(p *stage.Pieces, i, j int) {
	if i == j {
		return
	}
	base := p.Starts[i]
	moved := func(offsets []uint32) []uint32 {
		offsets = slices.Clone(offsets)
		for k := range offsets {
			offsets[k] -= base
		}
		return offsets
	}
	w.queue.addPieces(&stage.Pieces{
		Text:   stage.Text{S: p.S[base:p.Ends[j-1]]},
		Starts: moved(p.Starts[i:j]),
		Ends:   moved(p.Ends[i:j]),
		Tiled:  p.Tiled,
	})
}

// appendHuge appends the ids of a huge piece. It bars control ids as appendInContext does.
func (w *worker) appendHuge(dst []uint32, piece string) []uint32 {
	first := len(dst)
	encode := func(algorithm stage.Model) {
		words := stage.Words{Text: piece, List: []stage.Word{{End: uint32(len(piece))}}, IDs: dst[:first]}
		algorithm.Encode(&words, &w.model)
		dst = words.IDs
	}
	encode(w.m.Algorithm)
	if w.bars && slices.ContainsFunc(dst[first:], w.m.isBarred) {
		if restricted := w.m.withoutControls(); restricted != nil {
			encode(restricted)
		}
		dst, _ = w.takeApart(dst, first, nil)
	}
	w.markCount(phaseMerge, 1)
	return dst
}
