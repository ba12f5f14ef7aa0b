// Package unigram implements the Unigram model: the most probable segmentation of a word.
package unigram

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/trie"
	"github.com/tokgen/tokgen/internal/format"
)

// Unigram is a vocabulary with scores.
type Unigram struct {
	Trie         format.Table
	Scores       format.Table // float64: minus infinity, for what is no token, and then one for each id
	Unknown      uint32       // format.NoID if only invalid UTF-8 can be unknown; it is dropped
	UnknownScore uint64       // float64 bits
	Fallback     format.Table // the uint32 id of each <0xNN>; empty without byte fallback
	Narrow       bool         // sums are made as in SentencePiece (narrow.go)
}

// A piece may be cut where no token spans, since every path passes there. But a path's score
// is rounded as it grows, so what precedes a fragment can decide a near tie within it. With
// these limits, all the rounding in a piece adds up to less than margin, and a fragment
// whose every choice is clearer than that has the same best path wherever it stands.
const (
	MaxCutPiece = 4096 // bytes
	MaxCutScore = 1000 // the magnitude of a token's score
	margin      = 1e-5
)

// step is the last token of the best path to a position.
type step struct {
	score, second uint64 // float64 bits: the best path's, and the next best's
	token         uint64 // length<<32 | id
}

func (s *step) id() uint32  { return uint32(s.token) }
func (s *step) length() int { return int(s.token >> 32) }

// isClear reports whether the best path beats all others by more than margin.
func (s *step) isClear() bool {
	return math.Float64frombits(s.score)-math.Float64frombits(s.second) > margin
}

// A lattice is a search in progress.
type lattice struct {
	best  []step // for each position
	reach int    // no path goes further, and the steps beyond are stale
}

// begin starts a search whose paths end within size bytes.
func (l *lattice) begin(size int) {
	l.best = slices.Grow(l.best[:0], size+1)[:size+1]
	l.best[0] = step{second: math.Float64bits(math.Inf(-1))}
	l.reach = 0
}

// Encode implements stage.Model.
func (m *Unigram) Encode(w *stage.Words, buf *stage.Buffer) {
	l := stage.Scratch[lattice](buf)
	for i := range w.List {
		word := &w.List[i]
		word.From = uint32(len(w.IDs))
		if text := w.Text[word.Start:word.End]; len(text) > hugeWord {
			w.IDs = m.appendHuge(w.IDs, text, strideBytes)
			word.Fragile = true
		} else {
			w.IDs, word.Fragile = m.segment(w.IDs, nil, text, l)
		}
		word.To = uint32(len(w.IDs))
	}
}

// AppendTokens implements stage.Model.
func (m *Unigram) AppendTokens(ids []uint32, spans []stage.Span, word string, buf *stage.Buffer) ([]uint32, []stage.Span) {
	ids, _ = m.segment(ids, &spans, word, stage.Scratch[lattice](buf))
	return ids, spans
}

// Letters implements stage.Model.
func (m *Unigram) Letters() stage.Letters { return stage.Letters{Unknown: m.Unknown, Known: m} }

// Without implements stage.Restrictable.
func (m *Unigram) Without(barred func(id uint32) bool) stage.Model {
	rest := *m
	rest.Trie = trie.Nodes(m.Trie).Without(barred)
	return &rest
}

// Knows reports whether a character is a token.
func (m *Unigram) Knows(letter string) bool {
	nodes := trie.Nodes(m.Trie)
	_, n := nodes.Longest(nodes.Root(), letter)
	return n == len(letter)
}

// KeepsText reports whether the reference names a token with this id by the text that it
// stands for, rather than by its entry in the vocabulary.
func (m *Unigram) KeepsText(id uint32) bool { return id == m.Unknown }

// segment appends word's ids, and their spans unless spans is nil. It also reports
// whether they rest on a near tie.
func (m *Unigram) segment(ids []uint32, spans *[]stage.Span, word string, l *lattice) (_ []uint32, fragile bool) {
	l.begin(len(word))
	m.advance(l, word, len(word))
	best := l.best
	first := len(ids)
	for end := len(word); end > 0; {
		id := best[end].id()
		start := end - best[end].length()
		from := len(ids)
		fragile = fragile || !best[end].isClear()
		if id == m.Unknown {
			for start > 0 && best[start].id() == m.Unknown {
				fragile = fragile || !best[start].isClear()
				start -= best[start].length()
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
	return ids, fragile
}

// advance extends the paths of l with the tokens that start before stop. It returns where the next
// character starts: up to there, every position has its best path.
func (m *Unigram) advance(l *lattice, word string, stop int) int {
	if m.Narrow {
		return m.searchNarrow(l, word, stop)
	}
	return m.search(l, word, stop)
}

// search is advance with the sums of the reference. They are made in its order and only a
// strictly better one wins, because ties and rounding decide real ids.
func (m *Unigram) search(l *lattice, word string, stop int) int {
	best := l.best
	never := math.Float64bits(math.Inf(-1))
	nodes := trie.Nodes(m.Trie)
	scores := m.Scores
	root := nodes.Root()
	reach := l.reach
	start := 0
	for start < stop {
		width := 1
		if word[start] >= utf8.RuneSelf {
			if start == reach {
				if end, score := m.unknownRun(word[:stop], start, best[start].score); end > start {
					best[end] = step{score: score, second: never, token: uint64(end-start)<<32 | uint64(m.Unknown)}
					start = end
					reach = end
					continue
				}
			}
			_, width = utf8.DecodeRuneInString(word[start:])
		}
		for reach < start+width {
			reach++
			best[reach].score, best[reach].second = never, never
		}
		sofar := math.Float64frombits(best[start].score)
		covered := false
		node := root
		for end := start + 1; end <= len(word); end++ {
			var ok bool
			if node, ok = nodes.Next(node, word[end-1]); !ok {
				break
			}
			if end > reach {
				reach = end
				best[end].score, best[end].second = never, never
			}
			score := math.Float64frombits(binary.LittleEndian.Uint64(scores[8*((node.ID()+1)&format.NoID):]))
			best[end].offer(score+sofar, node.ID(), end-start)
			if end-start == width {
				covered = node.ID() != format.NoID
			}
		}
		if !covered {
			best[start+width].offer(math.Float64frombits(m.UnknownScore)+sofar, m.Unknown, width)
		}
		start += width
	}
	l.reach = reach
	return start
}

// unknownRun passes over three-byte characters that begin no token, as Chinese is for a
// model of English. It returns where they end, and the path's score there.
func (m *Unigram) unknownRun(word string, at int, scoreBits uint64) (int, uint64) {
	nodes := trie.Nodes(m.Trie)
	score := math.Float64frombits(scoreBits)
	for ; at+2 < len(word) && word[at]-0xE1 < 0xED-0xE1 && word[at+1]&0xC0 == 0x80 && word[at+2]&0xC0 == 0x80; at += 3 {
		node, ok := nodes.Next(nodes.Root(), word[at])
		for i := 1; i < 3 && ok; i++ {
			node, ok = nodes.Next(node, word[at+i])
		}
		if ok {
			break
		}
		score += math.Float64frombits(m.UnknownScore)
	}
	return at, math.Float64bits(score)
}

// offer keeps the better of two paths, without a branch: which one wins is hard to guess.
func (s *step) offer(score float64, id uint32, length int) {
	best := s.score
	second := s.second
	token := s.token
	bits := math.Float64bits(score)
	offered := uint64(length)<<32 | uint64(id)
	if score > math.Float64frombits(second) {
		second = bits
	}
	if score > math.Float64frombits(best) {
		second = best
		best, token = bits, offered
	}
	s.score = best
	s.second = second
	s.token = token
}

// appendUnknown appends, last first, the ids of a fused run of unknown text.
func (m *Unigram) appendUnknown(ids []uint32, run string) []uint32 {
	nodes := trie.Nodes(m.Trie)
	if id, n := nodes.Longest(nodes.Root(), run); n == len(run) {
		return append(ids, id)
	}
	if m.Unknown == format.NoID {
		return ids
	}
	fallback := m.Fallback
	first := len(ids)
	if fallback == nil {
		return append(ids, m.Unknown)
	}
	for i := len(run) - 1; i >= 0; i-- {
		id := binary.LittleEndian.Uint32(fallback[4*int(run[i]):])
		if id == format.NoID {
			return append(ids[:first], m.Unknown)
		}
		ids = append(ids, id)
	}
	return ids
}
