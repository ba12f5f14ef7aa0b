package engine

import (
	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/format"
)

// batchPieces bounds the pieces that are looked up together. The more words a batch gives
// the model, the better their waits for memory overlap.
const batchPieces = 1024

// The Context of a cache.Miss. It is zero if its ids hold anywhere, and only then are they cached.
const (
	wholeToken    = 1 << (format.IDBits + iota) // added to the token that the word is only as a whole piece
	fragile                                     // see stage.Word
	spellsControl                               // its ids hold a control token
	textEnd                                     // it is no word, but ends one of the queued texts
)

// flush appends the ids of everything queued to w.ids.
func (w *worker) flush() {
	q := &w.queue
	if len(q.starts) == 0 {
		return
	}
	q.seal()
	text := q.text()
	starts, ends := q.starts, q.ends
	w.tokens = q.tokens
	if j := w.m.Junctions; j != nil && !q.gaps {
		if bounds := w.cutter.Cut(j, q.padded[:len(q.padded)+junction.MarginAfter], len(text), starts); bounds != nil {
			starts, ends = bounds[:len(bounds)-1], bounds[1:]
		}
		w.mark(phaseSplit)
	}
	for len(starts) > 0 && len(w.ids) <= w.most {
		n := min(len(starts), batchPieces)
		if len(starts) < 2*batchPieces && len(starts) > n { // no last batch of a few
			n = len(starts) / 2
		}
		w.reader.Lookup(w.cache, text, starts[:n], ends[:n], source{w})
		w.splice()
		w.mark(phaseProbe)
		starts, ends = starts[n:], ends[n:]
	}
	q.clear()
	w.tokens = nil
	w.piece.end = 0
}

// splice appends the last look-up's hits to w.ids, with the ids of each miss in its place.
func (w *worker) splice() {
	r := &w.reader
	ids := w.ids
	hits, found := r.Hits, r.IDs
	done := uint32(0)
	misses := r.Misses
	for i := range misses {
		m := &misses[i]
		ids = cache.AppendFew(ids, hits[done:m.At])
		done = m.At
		switch m.Context {
		case 0:
			ids = cache.AppendFew(ids, found[m.From:m.To])
		case textEnd:
			w.ends = append(w.ends, len(ids))
		default:
			ids = w.appendInContext(ids, m)
		}
	}
	ids = append(ids, hits[done:]...)
	w.ids = ids
	if len(misses) > 0 && r.IsLarge() && !w.m.preloaded.Load() {
		w.preload()
	}
}

// preload reads the blob once, for a model that is likely to see much more text. In order,
// that costs a small part of what the first look-ups would pay to fetch each line alone.
func (w *worker) preload() {
	const mostBytes = 8 << 20 // more would not stay in the processor's cache
	if blob := w.m.Blob; w.m.preloaded.CompareAndSwap(false, true) && len(blob) <= mostBytes {
		var sum byte
		for i := 0; i < len(blob); i += cache.LineBytes {
			sum += blob[i]
		}
		w.recent[0] = uint16(sum) // harmless, and it keeps the loads
	}
}
