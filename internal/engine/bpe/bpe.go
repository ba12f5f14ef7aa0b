// Package bpe implements byte-pair encoding: the lowest-ranked pair of neighbours merges
// first, the leftmost on a tie, until no pair has a rank.
//
// Words of up to laneSymbols symbols are merged many at a time (lanes.go), longer ones
// with a heap (heap.go), and huge ones a window at a time (windows.go).
package bpe

import (
	"sync/atomic"

	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// BPE is a merge list and the rules that turn a word into its starting symbols.
type BPE struct {
	Alphabet Alphabet
	Pairs    PairTable
	// Grid has the uint32 rank of each pair of ASCII characters, at left<<7 | right. It is
	// empty unless each of them is one symbol wherever it stands.
	Grid format.Table

	resolved atomic.Pointer[resolved]
}

// resolved is a BPE in the form that look-ups want.
type resolved struct {
	alphabet alphabet
	pairs    pairs
	grid     []byte
}

func (m *BPE) resolve() *resolved {
	r := m.resolved.Load()
	if r == nil {
		r = &resolved{m.Alphabet.resolve(), m.Pairs.resolve(), m.Grid}
		m.resolved.Store(r)
	}
	return r
}

// scratch is one worker's memory.
type scratch struct {
	wave    *wave
	symbols []uint32
	heap    merger
	widths  []uint32
}

// Encode implements stage.Model.
func (m *BPE) Encode(w *stage.Words, buf *stage.Buffer) {
	s := stage.Scratch[scratch](buf)
	r := m.resolve()
	if s.wave == nil {
		s.wave = new(wave)
	}
	for i := range w.List {
		word := &w.List[i]
		text := w.Text[word.Start:word.End]
		switch {
		case s.wave.loadASCII(r, i, text):
		case len(text) > hugeWord:
			word.From = uint32(len(w.IDs))
			w.IDs = s.appendHuge(r, w.IDs, text, strideBytes, keptTokens)
			word.To = uint32(len(w.IDs))
		default:
			s.symbols = r.alphabet.appendSymbols(s.symbols[:0], text)
			if n := len(s.symbols); n > 1 && n <= laneSymbols {
				s.wave.load(&r.pairs, i, s.symbols)
			} else {
				word.From = uint32(len(w.IDs))
				w.IDs = s.appendLong(&r.pairs, w.IDs, s.symbols)
				word.To = uint32(len(w.IDs))
			}
		}
		if s.wave.n == waveLanes {
			s.wave.finish(&r.pairs, w)
		}
	}
	s.wave.finish(&r.pairs, w)
}

// AppendTokens implements stage.Model. It takes no shortcut, so it also checks Encode.
func (m *BPE) AppendTokens(ids []uint32, spans []stage.Span, word string, buf *stage.Buffer) ([]uint32, []stage.Span) {
	s := stage.Scratch[scratch](buf)
	r := m.resolve()
	sizes := buf.Ends[:0]
	s.symbols = r.alphabet.appendPlain(s.symbols[:0], &sizes, word)
	buf.Ends = sizes
	ids = s.appendLong(&r.pairs, ids, s.symbols)
	end := 0
	for _, width := range s.widths {
		start := end
		for _, size := range sizes[:width] {
			end += int(size)
		}
		sizes = sizes[width:]
		spans = append(spans, stage.Span{Start: start, End: end})
	}
	return ids, spans
}

// Letters implements stage.Model.
func (m *BPE) Letters() stage.Letters {
	a := &m.Alphabet
	l := stage.Letters{Prefix: a.Prefix, Suffix: a.Suffix, Unknown: a.Unknown, Bytes: a.Bytewise, Known: a}
	if a.Prefix == "" && a.Suffix == "" {
		l.Fallback = a.Fallback
	}
	return l
}
