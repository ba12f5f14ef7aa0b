// Package bpe implements byte-pair encoding: the lowest-ranked pair of neighbours merges
// first, the leftmost on a tie, until no pair has a rank.
//
// Words of up to laneSymbols symbols are merged many at a time (lanes.go), longer ones
// with a heap (heap.go), and huge ones a window at a time (windows.go).
package bpe

import (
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
}

// scratch is one worker's memory.
type scratch struct {
	owner    *BPE
	alphabet alphabet
	pairs    pairs
	grid     []byte

	wave    *wave
	symbols []uint32
	heap    merger
	widths  []uint32
}

func (m *BPE) scratch(buf *stage.Buffer) *scratch {
	s := stage.Scratch[scratch](buf)
	if s.owner != m {
		s.owner, s.alphabet, s.pairs, s.grid = m, m.Alphabet.resolve(), m.Pairs.resolve(), m.Grid
		s.wave = new(wave)
	}
	return s
}

// Encode implements stage.Model.
func (m *BPE) Encode(w *stage.Words, buf *stage.Buffer) {
	s := m.scratch(buf)
	for i := range w.List {
		word := &w.List[i]
		text := w.Text[word.Start:word.End]
		if !s.wave.loadASCII(s, i, text) {
			s.symbols = s.alphabet.appendSymbols(s.symbols[:0], text)
			if n := len(s.symbols); n > 1 && n <= laneSymbols {
				s.wave.load(&s.pairs, i, s.symbols)
			} else {
				word.From = uint32(len(w.IDs))
				w.IDs = s.appendLong(w.IDs, s.symbols)
				word.To = uint32(len(w.IDs))
			}
		}
		if s.wave.n == waveLanes {
			s.wave.finish(&s.pairs, w)
		}
	}
	s.wave.finish(&s.pairs, w)
}

// AppendTokens implements stage.Model. It takes no shortcut, so it also checks Encode.
func (m *BPE) AppendTokens(ids []uint32, spans []stage.Span, word string, buf *stage.Buffer) ([]uint32, []stage.Span) {
	s := m.scratch(buf)
	sizes := buf.Ends[:0]
	s.symbols = s.alphabet.appendPlain(s.symbols[:0], &sizes, word)
	buf.Ends = sizes
	ids = s.appendLong(ids, s.symbols)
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
