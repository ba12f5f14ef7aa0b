// Package unigram implements the Unigram model: the most probable segmentation of a word.
package unigram

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/runtime/internal/stage"
	"github.com/tokgen/tokgen/runtime/internal/trie"
	"github.com/tokgen/tokgen/runtime/layout"
)

// Unigram is a vocabulary with scores.
type Unigram struct {
	Trie         layout.Table
	Scores       layout.Table // a float64 for each id
	Unknown      uint32       // layout.NoID if only invalid UTF-8 can be unknown; it is dropped
	UnknownScore uint64       // float64 bits
	Fallback     layout.Table // the uint32 id of each <0xNN>; empty without byte fallback
}

// step is the last token of the best path to a position.
type step struct {
	score  float64
	id     uint32
	length uint32 // zero until a path arrives
}

type lattice struct{ best []step }

// Encode implements stage.Model.
func (m *Unigram) Encode(w *stage.Words, buf *stage.Buffer) {
	l := stage.Scratch[lattice](buf)
	for i := range w.List {
		word := &w.List[i]
		word.From = uint32(len(w.IDs))
		w.IDs = m.segment(w.IDs, nil, w.Text[word.Start:word.End], l)
		word.To = uint32(len(w.IDs))
	}
}

// AppendTokens implements stage.Model.
func (m *Unigram) AppendTokens(ids []uint32, spans []stage.Span, word string, buf *stage.Buffer) ([]uint32, []stage.Span) {
	ids = m.segment(ids, &spans, word, stage.Scratch[lattice](buf))
	return ids, spans
}

// KeepsText reports whether the reference names a token with this id by the text that it
// stands for, rather than by its entry in the vocabulary.
func (m *Unigram) KeepsText(id uint32) bool { return id == m.Unknown }

// segment appends word's ids, and their spans unless spans is nil.
func (m *Unigram) segment(ids []uint32, spans *[]stage.Span, word string, l *lattice) []uint32 {
	best := m.search(word, l)
	first := len(ids)
	for end := len(word); end > 0; {
		id, start, from := best[end].id, end-int(best[end].length), len(ids)
		if id == m.Unknown {
			for start > 0 && best[start].id == m.Unknown {
				start -= int(best[start].length)
			}
			ids = m.appendUnknown(ids, word[start:end])
		} else {
			ids = append(ids, id)
		}
		for ; spans != nil && from < len(ids); from++ {
			*spans = append(*spans, stage.Span{Start: start, End: end})
		}
		end = start
	}
	slices.Reverse(ids[first:])
	if spans != nil {
		slices.Reverse((*spans)[len(*spans)-(len(ids)-first):])
	}
	return ids
}

// search finds the best path to every position. Sums are made in the reference's order
// and only a strictly better one wins, because ties and rounding decide real ids.
func (m *Unigram) search(word string, l *lattice) []step {
	l.best = slices.Grow(l.best[:0], len(word)+1)[:len(word)+1]
	best := l.best
	clear(best)
	nodes, scores := trie.Nodes(m.Trie.Bytes()), m.Scores.Bytes()
	root := nodes.Root()
	for start, width := 0, 0; start < len(word); start += width {
		if width = 1; word[start] >= utf8.RuneSelf {
			_, width = utf8.DecodeRuneInString(word[start:])
		}
		sofar, covered, node := best[start].score, false, root
		for end := start + 1; end <= len(word); end++ {
			var ok bool
			if node, ok = nodes.Next(node, word[end-1]); !ok {
				break
			}
			if id := node.ID(); id != layout.NoID {
				score := math.Float64frombits(binary.LittleEndian.Uint64(scores[8*id:]))
				best[end].offer(step{score + sofar, id, uint32(end - start)})
				covered = covered || end-start == width
			}
		}
		if !covered {
			best[start+width].offer(step{math.Float64frombits(m.UnknownScore) + sofar, m.Unknown, uint32(width)})
		}
	}
	return best
}

func (s *step) offer(other step) {
	if s.length == 0 || other.score > s.score {
		*s = other
	}
}

// appendUnknown appends, last first, the ids of a fused run of unknown text.
func (m *Unigram) appendUnknown(ids []uint32, run string) []uint32 {
	nodes := trie.Nodes(m.Trie.Bytes())
	if id, n := nodes.Longest(nodes.Root(), run); n == len(run) {
		return append(ids, id)
	}
	if m.Unknown == layout.NoID {
		return ids
	}
	fallback, first := m.Fallback.Bytes(), len(ids)
	if fallback == nil {
		return append(ids, m.Unknown)
	}
	for i := len(run) - 1; i >= 0; i-- {
		id := binary.LittleEndian.Uint32(fallback[4*int(run[i]):])
		if id == layout.NoID {
			return append(ids[:first], m.Unknown)
		}
		ids = append(ids, id)
	}
	return ids
}
