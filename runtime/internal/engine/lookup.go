package engine

import (
	"github.com/tokgen/tokgen/runtime/internal/cache"
	"github.com/tokgen/tokgen/runtime/internal/junction"
	"github.com/tokgen/tokgen/runtime/internal/stage"
	"github.com/tokgen/tokgen/runtime/internal/vocab"
	"github.com/tokgen/tokgen/runtime/layout"
)

// batchPieces bounds the pieces that are looked up together. The more words a batch gives
// the model, the better their waits for memory overlap.
const batchPieces = 4096

// An unknownWord is a distinct word of a batch that the cache does not hold.
type unknownWord struct {
	miss     uint32 // its first occurrence
	from, to uint32 // its ids in worker.words
	whole    uint32 // the token that it is only as a whole piece, or layout.NoID
}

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
		w.mark(StageSplit)
	}
	for len(starts) > 0 {
		n := min(len(starts), batchPieces)
		hits, misses := w.cache.Probe(text, starts[:n], ends[:n])
		if len(misses) == 0 {
			w.ids = append(w.ids, hits...)
		} else {
			tokens = w.resolve(text, hits, misses, tokens)
		}
		w.mark(StageProbe)
		starts, ends = starts[n:], ends[n:]
	}
	q.clear()
}

// Values of Miss.Word other than an index into worker.unknown.
const (
	recalled = 1<<32 - 1 - iota
	addedToken
)

// resolve appends a batch's ids to w.ids, and returns the added tokens that lie beyond it.
func (w *worker) resolve(text string, hits []uint32, misses []cache.Miss, tokens []queuedToken) []queuedToken {
	w.cache.Recall(text, misses)
	w.collect(text, misses, tokens)
	if len(w.unknown) > 0 {
		w.encodeUnknown(text, misses)
	}

	ids, done := w.ids, uint32(0)
	for i := range misses {
		m := &misses[i]
		ids, done = append(ids, hits[done:m.At]...), m.At
		switch m.Word {
		case recalled:
			ids = append(ids, w.cache.IDs(m)...)
		case addedToken:
			ids, tokens = append(ids, tokens[0].id), tokens[1:]
		default:
			if u := &w.unknown[m.Word]; u.whole != layout.NoID && w.queue.isPiece(m.Start, m.End) {
				ids = append(ids, u.whole)
			} else {
				ids = append(ids, w.words.IDs[u.from:u.to]...)
			}
		}
	}
	w.ids = append(ids, hits[done:]...)

	for _, u := range w.unknown {
		if u.whole == layout.NoID { // else its ids depend on where it stands
			w.cache.Store(text, &misses[u.miss], w.words.IDs[u.from:u.to])
		}
	}
	return tokens
}

// collect sets each miss's Word and lists the unknown words. A new word tends to come
// again at once, so repeats are spotted.
func (w *worker) collect(text string, misses []cache.Miss, tokens []queuedToken) {
	w.unknown, w.queries = w.unknown[:0], w.queries[:0]
	for i := range misses {
		switch m := &misses[i]; {
		case len(tokens) > 0 && tokens[0].start == m.Start:
			m.Word, tokens = addedToken, tokens[1:]
		case m.Recalled():
			m.Word = recalled
		default:
			word, recent := text[m.Start:m.End], &w.recent[m.Fingerprint()>>55]
			if int(*recent) >= len(w.queries) || w.queries[*recent].Text != word {
				*recent = uint16(len(w.queries))
				w.queries = append(w.queries, vocab.Query{Text: word})
				w.unknown = append(w.unknown, unknownWord{miss: uint32(i)})
			}
			m.Word = uint32(*recent)
		}
	}
}

// encodeUnknown finds the ids of the unknown words, in the word table or else by the model.
func (w *worker) encodeUnknown(text string, misses []cache.Miss) {
	w.m.Vocabulary.Find(w.queries)
	words := &w.words
	words.Text, words.List, words.IDs = text, words.List[:0], words.IDs[:0]
	for i := range w.unknown {
		u, entry := &w.unknown[i], w.queries[i].Entry
		if u.whole = layout.NoID; entry&layout.WordDirect != 0 {
			words.IDs = append(words.IDs, entry&layout.NoID)
			u.from, u.to = uint32(len(words.IDs)-1), uint32(len(words.IDs))
			continue
		}
		if entry&layout.WordWhole != 0 {
			u.whole = entry & layout.NoID
		}
		words.List = append(words.List, stage.Word{Start: misses[u.miss].Start, End: misses[u.miss].End})
	}
	if len(words.List) == 0 {
		return
	}
	w.mark(StageProbe)
	w.m.Algorithm.Encode(words, &w.model)
	w.mark(StageMerge)
	list := words.List
	for i := range w.unknown {
		if u := &w.unknown[i]; w.queries[i].Entry&layout.WordDirect == 0 {
			u.from, u.to, list = list[0].From, list[0].To, list[1:]
		}
	}
}
