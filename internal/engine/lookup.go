package engine

import (
	"math/bits"

	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// batchPieces bounds the pieces that are looked up together. The more words a batch gives
// the model, the better their waits for memory overlap.
const batchPieces = 1024

// The Context of a cache.Miss. It is zero if its ids hold anywhere, and only then are they cached.
const (
	wholeToken = 1 << (format.IDBits + iota) // added to the token that the word is only as a whole piece
	fragile                                  // see stage.Word
	textEnd                                  // it is no word, but ends one of the queued texts
)

// flush appends the ids of everything queued to w.ids.
func (w *worker) flush() {
	q := &w.queue
	if len(q.starts) == 0 {
		return
	}
	q.seal()
	text, starts, ends, tokens := q.text(), q.starts, q.ends, q.tokens
	if j := w.m.Junctions; j != nil && !q.gaps {
		if bounds := w.cutter.Cut(j, q.padded[:len(q.padded)+junction.MarginAfter], len(text), starts); bounds != nil {
			starts, ends = bounds[:len(bounds)-1], bounds[1:]
		}
		w.mark(phaseSplit)
	}
	r := &w.reader
	for len(starts) > 0 && len(w.ids) <= w.most {
		n := min(len(starts), batchPieces)
		if len(starts) < 2*batchPieces && len(starts) > n { // no last batch of a few
			n = len(starts) / 2
		}
		r.Open(w.cache)
		if r.Probe(text, starts[:n], ends[:n]); len(r.Misses) == 0 {
			w.ids = append(w.ids, r.Hits...)
		} else {
			tokens = w.resolve(text, starts, ends, tokens)
		}
		r.Close()
		w.mark(phaseProbe)
		starts, ends = starts[n:], ends[n:]
	}
	q.clear()
	w.piece.end = 0
}

// resolve appends a batch's ids to w.ids, and returns the added tokens that lie beyond it.
func (w *worker) resolve(text string, starts, ends []uint32, tokens []queuedToken) []queuedToken {
	r := &w.reader
	w.words.IDs, w.unknown = r.Recall(text, starts, ends, w.words.IDs[:0], w.unknown[:0])
	if tokens = w.collect(text, tokens); len(w.unknown) > 0 {
		w.encodeUnknown(text)
	}
	w.words.IDs = stage.Grow(w.words.IDs, cache.Few)
	r.Store(text, w.unknown, w.words.IDs)
	w.splice()
	if r.IsLarge() && !w.m.preloaded.Load() {
		w.preload()
	}
	return tokens
}

// splice appends the hits with the ids of each miss in its place.
func (w *worker) splice() {
	ids, hits, found, misses, done := w.ids, w.reader.Hits, w.words.IDs, w.reader.Misses, uint32(0)
	for i := range misses {
		m := &misses[i]
		ids, done = cache.AppendFew(ids, hits[done:m.At]), m.At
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
}

// collect makes a query of each unknown word, and returns the added tokens that it did not
// meet. A new word tends to come again at once, so repeats are spotted.
func (w *worker) collect(text string, tokens []queuedToken) []queuedToken {
	// Fields are set one by one: building a struct and then copying it stalls the processor.
	misses, unknown, queries := w.reader.Misses, w.unknown, resize(w.queries, len(w.unknown))
	n := 0
	w.repeats = w.repeats[:0]
	for _, u := range unknown {
		m := &misses[u]
		if len(tokens) > 0 && tokens[0].start == m.Start {
			if tokens[0].id == format.NoID {
				m.Context = textEnd
			} else {
				m.From, m.To, w.words.IDs = uint32(len(w.words.IDs)), uint32(len(w.words.IDs)+1), append(w.words.IDs, tokens[0].id)
			}
			tokens = tokens[1:]
			continue
		}
		word, key := text[m.Start:m.End], m.Key()
		recent := &w.recent[(key.Lo+key.Hi*format.Mul2)*format.Mul1>>55]
		if r := int(*recent); queries[r&below(r, n)].Key == key && r < n && (len(word) <= format.ShortBytes || queries[r].Text == word) {
			w.repeats = append(w.repeats, [2]uint32{u, unknown[r]})
			continue
		}
		*recent, unknown[n], queries[n].Text, queries[n].Key = uint16(n), u, word, key
		n++
	}
	w.unknown, w.queries = unknown[:n], queries[:n]
	return tokens
}

// below returns all ones if a < b, else zero, without a branch.
func below(a, b int) int { return (a - b) >> (bits.UintSize - 1) }

// resize returns s with n elements, whose values are left to chance. It takes room for a whole
// batch at the second growth, since the steps between would stay behind as garbage.
func resize[T any](s []T, n int) []T {
	switch {
	case n <= cap(s):
		return s[:n]
	case n <= batchPieces/16:
		return make([]T, n, batchPieces/16)
	}
	return make([]T, n, max(n, batchPieces))
}

// encodeUnknown finds the ids of the unknown words, in the word table or else by the model.
func (w *worker) encodeUnknown(text string) {
	w.m.Vocabulary.Find(w.queries)
	words, misses, count := &w.words, w.reader.Misses, len(w.unknown)
	first := len(words.IDs)
	words.IDs = stage.Grow(words.IDs, count)[:first+count]
	direct, list, n := words.IDs[first:], resize(words.List, count), 0
	for i, u := range w.unknown {
		// Every word is set up for both outcomes, which is cheaper than guessing.
		entry, m := w.queries[i].Entry, &misses[u]
		direct[i], m.From, m.To = entry&format.NoID, uint32(first+i), uint32(first+i+1)
		if entry&format.WordWhole != 0 {
			m.Context = wholeToken | direct[i]
		}
		list[n].Start, list[n].End, list[n].Tag, list[n].Fragile = m.Start, m.End, u, false
		n += int(^entry / format.WordDirect & 1)
	}
	if words.Text, words.List = text, list[:n]; n > 0 {
		w.mark(phaseProbe)
		w.m.Algorithm.Encode(words, &w.model)
		w.mark(phaseMerge)
	}
	for i := range words.List {
		word := &words.List[i]
		m := &misses[word.Tag]
		if m.From, m.To = word.From, word.To; word.Fragile && w.m.Junctions != nil {
			m.Context = fragile
		}
	}
	for _, pair := range w.repeats {
		m, first := &misses[pair[0]], &misses[pair[1]]
		m.From, m.To, m.Context = first.From, first.To, first.Context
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
