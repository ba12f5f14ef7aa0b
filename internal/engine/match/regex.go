package match

import (
	"encoding/binary"
	"slices"

	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// A RegexMatcher runs a deterministic automaton over one symbol for each character. A
// symbol is the character's atom, unless Lookahead refines it.
type RegexMatcher struct {
	Classifier *scan.Classifier
	Lookahead  *Lookahead

	// Unrolled, if not nil, is the automaton as code. It appends the matches that start
	// before the offset it returns. That is the end of the text, unless it has had to read
	// too much twice; the tables then take over.
	Unrolled func(dst []uint32, symbols []byte) ([]uint32, int) `blob:"-"`

	Width  int          // the number of symbols, of which the last is the end of the text
	Starts format.Table // a uint16 state by the previous symbol; the last is for offset zero
	// Retries replaces Starts after a run that found no match.
	Retries format.Table
	// Edges has a uint16 by state and symbol: twice the next state, plus one if a match
	// ends before the symbol. State zero ends a run.
	Edges format.Table
}

// AppendMatches implements stage.Matcher.
func (m *RegexMatcher) AppendMatches(dst []uint32, text string, buf *stage.Buffer) []uint32 {
	if text == "" {
		return dst
	}
	buf.Atoms = m.Classifier.Classify(buf.Atoms, text)
	if m.Lookahead != nil {
		m.Lookahead.refine(buf.Atoms[:len(text)])
	}
	from := 0
	if m.Unrolled != nil {
		if dst, from = m.Unrolled(dst, buf.Atoms); from == len(text) {
			return dst
		}
	}
	return m.interpret(dst, from, len(text), buf)
}

// interpret appends the matches from start on. An empty match right after another match
// is left out.
func (m *RegexMatcher) interpret(dst []uint32, start, size int, buf *stage.Buffer) []uint32 {
	s := m.newSearch(buf)
	starts, retries := m.Starts, m.Retries
	first := starts
	lastEnd := -1
	for start <= size {
		previous := s.width - 1
		if start > 0 {
			previous = int(s.symbols[start-1] &^ scan.Tail)
		}
		end := -1
		if state := entry(first, previous); s.edge(state, s.symbols[start]) != 0 {
			end = s.run(state, start)
		}
		if end > lastEnd {
			dst = append(dst, uint32(start), uint32(end))
			lastEnd = end
		}
		if end > start {
			start, first = end, starts
		} else {
			start, first = scan.NextChar(s.symbols, start), retries
		}
	}
	return dst
}

// A search remembers which states have been at every stride'th offset. Runs start at or
// after the end of the last match, so a run that meets an earlier one has no match ahead
// of it, and stops. That keeps the search linear.
type search struct {
	symbols, edges []byte
	width          int
	stride         int    // a power of two, with a bit for each state in as many bytes
	visited        []byte // the bits for an offset start at that offset
}

func (m *RegexMatcher) newSearch(buf *stage.Buffer) search {
	stride := 16
	for stride*8 < len(m.Edges)/2/m.Width {
		stride *= 2
	}
	n := len(buf.Atoms)
	buf.Atoms = slices.Grow(buf.Atoms, n+stride)
	visited := buf.Atoms[n : 2*n+stride]
	clear(visited)
	return search{buf.Atoms, m.Edges, m.Width, stride, visited}
}

// run returns the end of the match that starts at start, or -1.
func (s *search) run(state, start int) int {
	end := -1
	for i := start; state != 0; i++ {
		if i&(s.stride-1) == 0 {
			bits, bit := &s.visited[i+state/8], byte(1)<<(state%8)
			if *bits&bit != 0 {
				break
			}
			*bits |= bit
		}
		if symbol := s.symbols[i]; symbol < scan.Tail {
			edge := s.edge(state, symbol)
			state = edge >> 1
			if edge&1 != 0 {
				end = i
			}
		}
	}
	return end
}

func (s *search) edge(state int, symbol byte) int {
	return entry(s.edges, state*s.width+min(int(symbol), s.width-1))
}

func entry(table []byte, i int) int { return int(binary.LittleEndian.Uint16(table[2*i:])) }

// Lookahead is an automaton that reads atoms backwards, and so learns what a pattern needs
// to know about all the text that follows each character.
type Lookahead struct {
	Width   int          // the number of atoms
	Edges   format.Table // a uint16 state by state and atom; state zero is at the end of the text
	Symbols format.Table // a byte by state
}

// refine replaces each atom with its symbol.
func (l *Lookahead) refine(atoms []byte) {
	edges := l.Edges
	symbols := l.Symbols
	state := 0
	for i, atom := range slices.Backward(atoms) {
		next := entry(edges, state*l.Width+int(atom&^scan.Tail))
		atoms[i] = symbols[next] | atom&scan.Tail
		if atom < scan.Tail {
			state = next
		}
	}
}
