package matcher

import (
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/regex"
	"github.com/tokgen/tokgen/tables/ucd"
)

const (
	maxUnrolled   = 256 // states; larger functions compile slowly and gain little
	maxRunClasses = 3
	maxShown      = 2000 // bytes of a pattern in a comment
)

// The labels of the blocks that a Machine has besides its own.
const (
	Search  = "search"  // start a run
	Matched = "matched" // a match ends here
	Back    = "back"    // go back to the last place marked, or else try one character on
	Done    = "done"    // the text is over
)

// A Machine is an automaton as code.
type Machine struct {
	Pattern string // in ASCII, on one line
	Symbols []Symbol
	// Openings choose the first block by the previous symbol; the last is the default, and
	// serves offset zero. With only one, that block is the first of Blocks.
	Openings []Case
	Blocks   []Block
}

// A Symbol is an input of the automaton. The last one is the end of the text. One that no
// character has is left without a name.
type Symbol struct {
	Name, Members string
	set           ucd.Set
}

// A Block is one state.
type Block struct {
	Label string
	Opens bool // a run starts here, after Run
	// Run has the symbols to pass over first, eight bytes at a time.
	Run   []Class
	Cases []Case // the last is the default
}

// A Case is what a block does on some symbols.
type Case struct {
	Symbols []int
	Mark    bool // a match may end here
	Step    Step
	Goto    string
}

// A Step says how far a case moves on.
type Step int

// One byte is enough for ASCII, and before a Run that passes over the rest of the character.
const (
	Stay Step = iota
	OneByte
	OneChar
)

func unrollable(a *regex.Automaton) bool {
	return a.States() > 0 && a.States() <= maxUnrolled && !a.MatchesEmpty() && slices.Equal(a.Starts, a.Retries)
}

// Unroll lays an automaton out as code.
func Unroll(a *regex.Automaton) *Machine {
	m := &Machine{Pattern: shown(a.Pattern, maxShown), Symbols: nameSymbols(a)}
	l := &layout{Machine: m, a: a, labels: map[place]string{}, names: unit.Names{}}
	for symbol, state := range a.Starts {
		if !l.occurs(symbol) {
			continue
		}
		l.Openings = addCase(l.Openings, symbol, Case{Goto: l.label(place{state, true}, symbol)})
	}
	for i := 0; i < len(l.places); i++ { //nolint:intrange // the list grows
		m.Blocks = append(m.Blocks, l.block(l.places[i]))
	}
	return m
}

// A place is a state. The start of a run is a place of its own, because failing there
// needs no going back.
type place struct {
	state int
	opens bool
}

// layout turns the places into blocks as it finds them.
type layout struct {
	*Machine
	a      *regex.Automaton
	labels map[place]string
	places []place
	names  unit.Names
}

// label returns the label of a place, which symbol leads to.
func (l *layout) label(p place, symbol int) string {
	if label, ok := l.labels[p]; ok {
		return label
	}
	if !slices.ContainsFunc(l.a.Next[p.state], func(e regex.Edge) bool { return e != regex.Edge{Accept: true} }) {
		return Matched
	}
	name := "open"
	if loop := l.symbolsTo(p.state, p.state); !p.opens && len(loop) > 0 {
		name = "in" + describe(l.union(loop)) + "s"
	} else if !p.opens {
		name = "after" + describe(l.Symbols[symbol].set)
	}
	l.labels[p] = l.names.Next(name)
	l.places = append(l.places, p)
	return l.labels[p]
}

func (l *layout) symbolsTo(from, to int) []int {
	var symbols []int
	for symbol, e := range l.a.Next[from][:l.a.End()] {
		if e.To == to && l.occurs(symbol) {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}

func (l *layout) union(symbols []int) ucd.Set {
	var set ucd.Set
	for _, symbol := range symbols {
		set = set.Union(l.Symbols[symbol].set)
	}
	return set
}

// run returns the symbols that a place passes over in bulk. That spares the mispredicted
// branch at the end of a word, but would only slow the loops that seldom go round.
func (l *layout) run(p place) []int {
	to := p.state
	if p.opens {
		to = regex.Dead
		if len(l.Openings) > 1 {
			return nil
		}
	}
	symbols := slices.DeleteFunc(l.symbolsTo(p.state, to), func(symbol int) bool { return l.a.Next[p.state][symbol].Accept })
	if len(l.classes(symbols)) > maxRunClasses || len(l.union(symbols).Intersect(ucd.Of('e', 'я', '中'))) == 0 {
		return nil
	}
	return symbols
}

func (l *layout) block(p place) Block {
	run := l.run(p)
	b := Block{Label: l.labels[p], Opens: p.opens, Run: l.classes(run)}
	for symbol, e := range l.a.Next[p.state] {
		if l.occurs(symbol) && !slices.Contains(run, symbol) {
			b.Cases = addCase(b.Cases, symbol, l.caseOf(p, symbol, e))
		}
	}
	return b
}

func (l *layout) caseOf(p place, symbol int, e regex.Edge) Case {
	step := OneByte
	if set := l.Symbols[symbol].set; len(set) > 0 && set[len(set)-1] > utf8.RuneSelf {
		step = OneChar
	}
	switch {
	case e.To != regex.Dead:
		to := place{state: e.To}
		if slices.Contains(l.run(to), symbol) {
			step = OneByte
		}
		return Case{Mark: e.Accept, Step: step, Goto: l.label(to, symbol)}
	case e.Accept:
		return Case{Goto: Matched}
	case !p.opens:
		return Case{Goto: Back}
	case symbol == l.a.End():
		return Case{Goto: Done}
	}
	return Case{Step: step, Goto: Search}
}

// addCase joins c to the case that does the same, which it moves to the end. So the case
// of the last symbol, the end of the text, becomes the default.
func addCase(cases []Case, symbol int, c Case) []Case {
	same := func(old Case) bool {
		return old.Goto == c.Goto && old.Mark == c.Mark && (old.Step == Stay) == (c.Step == Stay)
	}
	if i := slices.IndexFunc(cases, same); i >= 0 {
		c.Symbols = cases[i].Symbols
		c.Step = max(c.Step, cases[i].Step)
		cases = slices.Delete(cases, i, i+1)
	}
	c.Symbols = append(c.Symbols, symbol)
	return append(cases, c)
}

func (m *Machine) occurs(symbol int) bool { return m.Symbols[symbol].Name != "" }
