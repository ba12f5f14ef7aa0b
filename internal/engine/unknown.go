package engine

import (
	"math/bits"

	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// A source gives the cache the ids that it lacks: from the word table, or else from the model.
type source struct{ *worker }

// Encode implements cache.Source.
func (s source) Encode(r *cache.Reader, text string) {
	s.collect(r, text)
	if len(r.Unknown) == 0 {
		return
	}
	// Prefetching for this during the probe costs 13%.
	if v := &s.m.Vocabulary; s.m.Unmerged != nil && r.IsWarm() {
		v.FindIn(s.m.Unmerged, s.queries)
	} else {
		v.Find(s.queries)
	}
	s.takeTokens(r)
	if len(s.words.List) > 0 {
		s.runModel(r, text)
	}
	if s.m.SpellsControls {
		s.markControls(r)
	}
	for _, pair := range s.repeats {
		m, first := &r.Misses[pair[0]], &r.Misses[pair[1]]
		m.From, m.To = first.From, first.To
		m.Context = first.Context
	}
}

// collect answers for the added tokens among r.Unknown, and leaves there the first of each word,
// with a query. A new word tends to come again at once, so repeats are spotted.
func (w *worker) collect(r *cache.Reader, text string) {
	q := &w.queue
	misses, unknown := r.Misses, r.Unknown
	queries := resize(w.queries, len(unknown))
	w.repeats = w.repeats[:0]
	n := 0
	for _, u := range unknown {
		m := &misses[u]
		if q.taken < len(q.tokens) && q.tokens[q.taken].start == m.Start {
			w.takeAdded(r, m)
			continue
		}
		word, key := text[m.Start:m.End], m.Key()
		recent := &w.recent[(key.Lo+key.Hi*format.Mul2)*format.Mul1>>53]
		earlier := int(*recent)
		sameKey := queries[earlier&below(earlier, n)].Key == key && earlier < n
		if sameKey && (len(word) <= format.ShortBytes || queries[earlier].Text == word) {
			w.repeats = append(w.repeats, [2]uint32{u, unknown[earlier]})
			continue
		}
		*recent = uint16(n)
		unknown[n] = u
		// Fields are set one by one: building a struct and then copying it stalls the processor.
		queries[n].Text = word
		queries[n].Key = key
		n++
	}
	r.Unknown = unknown[:n]
	w.queries = queries[:n]
}

// takeAdded gives the next of the queue's tokens to the miss that is its filler.
func (w *worker) takeAdded(r *cache.Reader, m *cache.Miss) {
	id := w.queue.tokens[w.queue.taken].id
	w.queue.taken++
	m.From = uint32(len(r.IDs))
	if id == format.NoID {
		m.Context = textEnd
		r.IDs = append(append(r.IDs, w.after...), w.before...)
	} else {
		r.IDs = append(r.IDs, id)
	}
	m.To = uint32(len(r.IDs))
}

// takeTokens answers for the words that are a token, and lists the others in w.words.
func (w *worker) takeTokens(r *cache.Reader) {
	first, count := len(r.IDs), len(r.Unknown)
	r.IDs = stage.Grow(r.IDs, count)[:first+count]
	direct := r.IDs[first:]
	misses := r.Misses
	list := resize(w.words.List, count)
	n := 0
	for i, u := range r.Unknown {
		// Every word is set up for both outcomes, which is cheaper than guessing.
		entry := w.queries[i].Entry
		m := &misses[u]
		direct[i] = entry & format.NoID
		m.From, m.To = uint32(first+i), uint32(first+i+1)
		if entry&format.WordWhole != 0 {
			m.Context = wholeToken | direct[i]
		}
		word := &list[n]
		word.Start, word.End = m.Start, m.End
		word.Tag = u
		word.Fragile = false
		n += int(^entry / format.WordDirect & 1)
	}
	w.words.List = list[:n]
}

// runModel answers for w.words.
func (w *worker) runModel(r *cache.Reader, text string) {
	words := &w.words
	words.Text = text
	words.IDs = r.IDs
	w.mark(phaseRecall)
	w.m.Algorithm.Encode(words, &w.model)
	w.markCount(phaseMerge, len(words.List))
	r.IDs = words.IDs
	for i := range words.List {
		word := &words.List[i]
		m := &r.Misses[word.Tag]
		m.From, m.To = word.From, word.To
		if word.Fragile && w.m.Junctions != nil {
			m.Context = fragile
		}
	}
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
