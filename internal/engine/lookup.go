package engine

import (
	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/format"
)

// A miss leaves a hole among the hits, and waits for others: the more words the model gets at
// once, the better their waits for memory overlap. The hits and the text that wait with them must
// stay in the second-level cache.
const (
	probeBatch  = 512 // pieces, after which the limits below are checked
	waitMisses  = 256
	waitHits    = 16 << 10
	waitBytes   = 64 << 10
	batchPieces = waitMisses + probeBatch // the most misses that are resolved together
)

// The Context of a cache.Miss. It is zero if its ids hold anywhere, and only then are they cached.
const (
	wholeToken    = 1 << (format.IDBits + iota) // added to the token that the word is only as a whole piece
	fragile                                     // see stage.Word
	spellsControl                               // its ids hold a control token
	textEnd                                     // it is no word, but ends one of the queued texts
)

// flush probes everything queued. Its ids may wait for settle.
func (w *worker) flush() {
	q, r := &w.queue, &w.reader
	if len(q.starts) == 0 {
		return
	}
	q.seal()
	starts, ends := w.cut()
	for len(starts) > 0 && w.counted <= w.most {
		n := min(len(starts), probeBatch)
		r.Probe(w.cache, q.text(), q.from, starts[:n], ends[:n])
		w.markCount(phaseProbe, n)
		if len(r.Misses) >= waitMisses || len(r.Hits) >= waitHits || len(r.Hits)+len(r.Misses) > w.most-w.counted {
			w.unprobed = q.size() - int(ends[n-1])
			w.resolve()
			w.unprobed = 0
		}
		starts, ends = starts[n:], ends[n:]
	}
	if w.inContext || len(q.padded) >= waitBytes {
		w.resolve()
	}
	w.inContext = false
	if len(r.Misses) > 0 {
		q.advance()
	} else {
		w.clearQueue()
	}
}

// cut returns the queue's pieces, or the fragments that they are cut into.
func (w *worker) cut() (starts, ends []uint32) {
	q, j := &w.queue, w.m.Junctions
	if j == nil || q.gaps {
		return q.starts, q.ends
	}
	bounds := w.cutter.Cut(j, q.framed(), q.size(), q.starts)
	w.mark(phaseSplit)
	if bounds == nil {
		return q.starts, q.ends
	}
	if j.Contextual {
		// Only the queue knows what a fragment was cut from, so it can wait for no other block.
		w.resolve()
		w.inContext = true
	}
	return bounds[:len(bounds)-1], bounds[1:]
}

// settle hands w.out the ids of all that is queued or waits.
func (w *worker) settle() {
	w.flush()
	w.resolve()
	w.clearQueue()
}

func (w *worker) clearQueue() {
	w.queue.clear()
	w.piece.end = 0
}

// resolve hands w.out the ids of all that was probed.
func (w *worker) resolve() {
	if r := &w.reader; len(r.Hits)+len(r.Misses) > 0 {
		w.out.resolved(w.fillHoles())
		r.Reset()
		w.mark(phaseSplice)
	}
}

// fillHoles finds the ids of every miss, and returns how many ids there are with the hits.
func (w *worker) fillHoles() int {
	r := &w.reader
	n := len(r.Hits)
	if len(r.Misses) == 0 {
		return n
	}
	r.Resolve(w.cache, w.queue.text(), source{w})
	for i := range r.Misses {
		m := &r.Misses[i]
		if m.Context&^textEnd != 0 {
			from := len(r.IDs)
			r.IDs = w.appendInContext(r.IDs, m)
			m.From, m.To = uint32(from), uint32(len(r.IDs))
		}
		n += int(m.To - m.From)
	}
	w.markCount(phaseRecall, len(r.Misses))
	if r.IsLarge() && !w.m.preloaded.Load() {
		w.preload()
	}
	return n
}

// splice appends the hits to w.ids with the ids of each miss in its place, n in all. It writes
// nothing past them, since w.ids may be the caller's.
func (w *worker) splice(n int) {
	if cap(w.ids)-len(w.ids) < n {
		w.ids = grow(w.ids, n+w.forecast(n))
	}
	r := &w.reader
	ids := w.ids[: len(w.ids) : len(w.ids)+n]
	hits, found := r.Hits, r.IDs
	done := uint32(0)
	misses := r.Misses
	for i := range misses {
		m := &misses[i]
		ids = cache.AppendFew(ids, hits[done:m.At])
		done = m.At
		ids = cache.AppendFew(ids, found[m.From:m.To])
		if m.Context == textEnd {
			w.ends = append(w.ends, len(ids)-len(w.before))
		}
	}
	copy(ids[len(ids):cap(ids)], hits[done:])
	w.ids = w.ids[:cap(ids)]
}

// forecast returns how many ids will follow the next n of a text. It expects the rest to be like
// the start, so that a long text's ids are not copied again and again.
func (w *worker) forecast(n int) int {
	left := w.unwalked + w.unprobed
	if w.size <= left {
		return 0
	}
	rest := float64(left) * float64(len(w.ids)-w.first+n) / float64(w.size-left)
	return int(rest*1.15) + len(w.m.Post.After)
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
