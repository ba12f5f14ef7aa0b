package grammar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// A state is one of the grammar that is being built.
type state struct {
	chatfmt.State
	number int
}

// A machine is a grammar that is being built.
type machine struct {
	*lexer
	grammar chatfmt.Grammar
	states  []*state

	opening, content, reasoning *state
}

func newMachine(l *lexer) *machine {
	m := &machine{lexer: l}
	m.opening = m.add(chatfmt.Gap)
	m.content = m.add(chatfmt.Content)
	m.reasoning = m.add(chatfmt.Reasoning)
	return m
}

// What a field cannot have. A slip in a marker must not pass as part of one.
const (
	barredInName      = " \"'`<>()[]{},=\\"
	barredInTaggedKey = "<"
	barredInBareKey   = "<\"'(){},"
)

func (m *machine) add(reads chatfmt.Reads) *state {
	s := &state{State: chatfmt.State{Reads: reads}, number: len(m.states)}
	if reads == chatfmt.Name || reads == chatfmt.ID || reads == chatfmt.NamedID {
		s.Barred = barredInName
	}
	m.states = append(m.states, s)
	return s
}

// addRest adds a gap in which the reply may end.
func (m *machine) addRest() *state {
	s := m.add(chatfmt.Gap)
	s.Rests = true
	return s
}

// What an edge does.
var (
	passes  = chatfmt.Edge{}
	settles = chatfmt.Edge{Settles: true}
	commits = chatfmt.Edge{Commits: true}
	opens   = chatfmt.Edge{Opens: true}
)

// ahead returns an edge that also needs some atoms to follow its marker.
func ahead(e chatfmt.Edge, atoms ...chatfmt.Atom) chatfmt.Edge {
	e.Ahead = atoms
	return e
}

var (
	anyWord = chatfmt.Atom{Kind: chatfmt.Word}
	sameKey = chatfmt.Atom{Kind: chatfmt.SameKey}
)

// on adds an edge with the effects of e, unless the state has one with that marker.
func (s *state) on(marker phrase, to *state, e chatfmt.Edge) {
	e.Atoms = marker.atoms()
	e.Before, e.After = marker.before(), marker.after
	if !marker.isEmpty() && marker.after != "" && len(e.Ahead) == 0 && isWord(marker.last().text) && to.Reads != chatfmt.Gap {
		e.Ahead = []chatfmt.Atom{{Kind: chatfmt.Space}} // or it would match the start of a longer word
	}
	s.onAtoms(to, e)
}

func (s *state) onAtoms(to *state, e chatfmt.Edge) {
	e.To = to.number
	known := slices.ContainsFunc(s.Edges, func(other chatfmt.Edge) bool {
		return slices.Equal(e.Atoms, other.Atoms) && slices.Equal(e.Ahead, other.Ahead)
	})
	if !known && len(e.Atoms)+len(e.Ahead) > 0 {
		s.Edges = append(s.Edges, e)
	}
}

// inherit gives s the edges that another state has by now.
func (m *machine) inherit(s, other *state) {
	for _, e := range other.Edges {
		s.onAtoms(m.states[e.To], e)
	}
}

func isWord(text string) bool {
	last := text[len(text)-1] | 0x20
	return 'a' <= last && last <= 'z'
}

// finish returns the grammar.
func (m *machine) finish() chatfmt.Grammar {
	g := m.grammar
	for _, s := range m.states {
		slices.SortStableFunc(s.Edges, func(a, b chatfmt.Edge) int {
			return cmp.Or(spelled(b.Atoms)-spelled(a.Atoms), len(b.Atoms)-len(a.Atoms), len(b.Ahead)-len(a.Ahead))
		})
		s.Hold = len(s.Trail)
		for i := range s.Edges {
			e := &s.Edges[i]
			if !s.readsText() {
				e.Before = ""
			}
			s.Hold = max(s.Hold, len(e.Before))
			s.markStart(slices.Concat(e.Atoms, e.Ahead)[0])
		}
		g.States = append(g.States, s.State)
	}
	return g
}

func (s *state) readsText() bool {
	return slices.Contains([]chatfmt.Reads{chatfmt.Content, chatfmt.Reasoning, chatfmt.Raw}, s.Reads)
}

// spelled returns the length of a marker's fixed text.
func spelled(atoms []chatfmt.Atom) (n int) {
	for _, a := range atoms {
		n += len(a.Text)
	}
	return n
}

func (s *state) markStart(first chatfmt.Atom) {
	var starts string
	switch first.Kind {
	case chatfmt.Ordinary, chatfmt.Control:
		starts = first.Text[:1]
	case chatfmt.Digits:
		starts = "0123456789"
	case chatfmt.Tag:
		starts = "<"
	}
	for _, b := range []byte(starts) {
		s.Starts[b>>6] |= 1 << (b & 63)
	}
}

// brief returns a marker for a line of `tokgen inspect`.
func brief(p phrase) string { return strings.Join(strings.Fields(p.String()), " ") }
