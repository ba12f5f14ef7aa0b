package engine

import (
	"math/bits"
	"slices"

	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/format"
)

// batchPieces bounds the pieces that are looked up together. The more words a batch gives
// the model, the better their waits for memory overlap.
const batchPieces = 4096

// An answer is the ids of a miss, and of its repeats in the same batch.
type answer struct {
	ids []uint32
	// context is anywhere if ids always hold, else fragile, or else the token that the word is
	// only as a whole piece. Only a word that holds anywhere is cached.
	context uint32
}

const (
	anywhere = format.NoID + iota
	fragile  // see stage.Word
)

// flush appends the ids of everything queued to w.ids.
func (w *worker) flush() {
	q := &w.queue
	if len(q.starts) == 0 {
		return
	}
	text, starts, ends, tokens := q.text(), q.starts, q.ends, q.tokens
	if j := w.m.Junctions; j != nil && !q.gaps {
		if bounds := w.cutter.Cut(j, q.padded[:len(q.padded)+junction.MarginAfter], len(text), starts); bounds != nil {
			starts, ends = bounds[:len(bounds)-1], bounds[1:]
		}
		w.mark(phaseSplit)
	}
	for len(starts) > 0 {
		n := min(len(starts), batchPieces)
		hits, misses := w.cache.Probe(text, starts[:n], ends[:n])
		if len(misses) == 0 {
			w.ids = append(w.ids, hits...)
		} else {
			tokens = w.resolve(text, hits, misses, tokens)
		}
		w.mark(phaseProbe)
		starts, ends = starts[n:], ends[n:]
	}
	q.clear()
	w.piece.end = 0
}

// resolve appends a batch's ids to w.ids, and returns the added tokens that lie beyond it.
func (w *worker) resolve(text string, hits []uint32, misses []cache.Miss, tokens []queuedToken) []queuedToken {
	w.cache.Recall(text, misses)
	if tokens = w.collect(text, misses, tokens); len(w.unknown) > 0 {
		w.encodeUnknown(text, misses)
	}
	ids, done := w.ids, uint32(0)
	for i := range misses {
		m := &misses[i]
		a := &w.answers[m.Answer]
		ids, done = appendFew(ids, hits[done:m.At]), m.At
		if a.context == anywhere {
			ids = appendFew(ids, a.ids)
		} else {
			ids = w.appendInContext(ids, a, m.Start, m.End)
		}
	}
	ids = append(ids, hits[done:]...)
	w.ids = ids

	for _, u := range w.unknown {
		if a := &w.answers[u]; a.context == anywhere {
			w.cache.Store(text, &misses[u], a.ids)
		}
	}
	if w.cache.HasGrown() {
		clear(w.answers[:cap(w.answers)]) // they may point into the memory that is given back
		w.cache.FreeOutgrown()
	}
	if !w.preloaded && w.cache.IsLarge() {
		w.preload()
	}
	return tokens
}

// appendFew is append for a src that is usually short. It may write past the result's end.
func appendFew(dst, src []uint32) []uint32 {
	if len(src) > 8 || cap(src) < 8 || cap(dst)-len(dst) < 8 {
		return append(dst, src...)
	}
	to, from := (*[8]uint32)(dst[len(dst):len(dst)+8]), (*[8]uint32)(src[:8])
	*(*[4]uint32)(to[:]), *(*[4]uint32)(to[4:]) = [4]uint32(from[:]), [4]uint32(from[4:])
	return dst[:len(dst)+len(src)]
}

// collect gives each miss an answer, lists the unknown words, and returns the added tokens
// that it did not meet. A new word tends to come again at once, so repeats are spotted.
func (w *worker) collect(text string, misses []cache.Miss, tokens []queuedToken) []queuedToken {
	// Fields are set one by one: building a struct and then copying it stalls the processor.
	answers, unknown, queries := resize(w.answers, len(misses)), resize(w.unknown, len(misses)), resize(w.queries, len(misses))
	n := 0
	for i := range misses {
		m, a := &misses[i], &answers[i]
		m.Answer, a.context = uint32(i), anywhere
		switch {
		case len(tokens) > 0 && tokens[0].start == m.Start:
			a.ids, tokens = tokens[0].id[:], tokens[1:]
		case m.Recalled():
			a.ids = w.cache.IDs(m)
		default:
			word, key := text[m.Start:m.End], m.Key()
			recent := &w.recent[(key.Lo+key.Hi*format.Mul2)*format.Mul1>>55]
			if r := int(*recent); queries[r&below(r, n)].Key == key && r < n && queries[r].Text == word {
				m.Answer = unknown[r]
				continue
			}
			*recent, unknown[n], queries[n].Text, queries[n].Key = uint16(n), uint32(i), word, key
			n++
		}
	}
	w.answers, w.unknown, w.queries = answers, unknown[:n], queries[:n]
	return tokens
}

// below returns all ones if a < b, else zero, without a branch.
func below(a, b int) int { return (a - b) >> (bits.UintSize - 1) }

// resize returns s with n elements, whose values are left to chance.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// encodeUnknown finds the ids of the unknown words, in the word table or else by the model.
func (w *worker) encodeUnknown(text string, misses []cache.Miss) {
	w.m.Vocabulary.Find(w.queries)
	words, count := &w.words, len(w.unknown)
	direct, list := resize(w.direct, count+8), resize(words.List, count)
	n := 0
	for i, u := range w.unknown {
		// Every word is set up for both outcomes, which is cheaper than guessing.
		entry, a := w.queries[i].Entry, &w.answers[u]
		direct[i], a.ids = entry&format.NoID, direct[i:i+1]
		if entry&format.WordWhole != 0 {
			a.context = direct[i]
		}
		list[n].Start, list[n].End, list[n].Tag, list[n].Fragile = misses[u].Start, misses[u].End, u, false
		n += int(^entry / format.WordDirect & 1)
	}
	if w.direct, words.List = direct, list[:n]; n == 0 {
		return
	}
	w.mark(phaseProbe)
	words.Text, words.IDs = text, words.IDs[:0]
	w.m.Algorithm.Encode(words, &w.model)
	w.mark(phaseMerge)
	for _, word := range words.List {
		a := &w.answers[word.Tag]
		if a.ids = words.IDs[word.From:word.To]; word.Fragile && w.m.Junctions != nil {
			a.context = fragile
		}
	}
}

// preload reads the blob once, for a worker that is likely to see much more text. In order,
// that costs a small part of what the first look-ups would pay to fetch each line alone.
func (w *worker) preload() {
	const mostBytes, line = 8 << 20, 64 // more would not stay in the processor's cache
	w.preloaded = true
	if blob := w.m.Blob; len(blob) <= mostBytes {
		var sum byte
		for i := 0; i < len(blob); i += line {
			sum += blob[i]
		}
		w.recent[0] = uint16(sum) // harmless, and it keeps the loads
	}
}
