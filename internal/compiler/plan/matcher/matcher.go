// Package matcher plans the search for a literal or a regular expression.
package matcher

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/regex"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/match"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/tables"
	"github.com/tokgen/tokgen/tables/ucd"
)

// A Matcher is a planned search. It is not safe for concurrent use; its Stage is.
type Matcher struct {
	Stage      stage.Matcher
	Automaton  *regex.Automaton // nil for a literal
	Classifier *scan.Classifier // of the automaton's atoms

	literal string
	seams   *seams
}

// Build plans the search for a pattern. An error has no JSON path.
func Build(u *unit.Unit, p spec.Pattern) (*Matcher, error) {
	// Comparing bytes finds neither empty matches nor the bad bytes that count as U+FFFD.
	if !p.Regex && p.Text != "" && !strings.ContainsRune(p.Text, utf8.RuneError) {
		return &Matcher{Stage: &match.LiteralMatcher{Text: p.Text}, literal: p.Text}, nil
	}
	if !p.Regex {
		p.Text = escaped(p.Text, func(rune) bool { return false })
	}
	a, err := regex.Compile(p.Text)
	if err != nil {
		return nil, err
	}
	return FromAutomaton(u, a), nil
}

// FromAutomaton plans the search for a compiled pattern.
func FromAutomaton(u *unit.Unit, a *regex.Automaton) *Matcher {
	summary := fmt.Sprintf("%d states over %d atoms", a.States(), len(a.Atoms))
	if a.Earlier != nil {
		summary += fmt.Sprintf(", after a backward pass of %d states", len(a.Earlier))
	}
	if !unrollable(a) {
		summary += ", run from tables"
	}
	u.Note("regex", summary+": "+shown(a.Pattern, 60))
	c := tables.Classifier(a.Atoms)
	return &Matcher{Stage: Stage(u, a, c), Automaton: a, Classifier: c}
}

// Stage returns the step that runs an automaton over the atoms of c.
func Stage(u *unit.Unit, a *regex.Automaton, c *scan.Classifier) *match.RegexMatcher {
	var edges []int
	for _, e := range slices.Concat(a.Next...) {
		edge := e.To << 1
		if e.Accept {
			edge++
		}
		edges = append(edges, edge)
	}
	m := &match.RegexMatcher{Classifier: c, Width: a.End() + 1, Starts: states(a.Starts), Retries: states(a.Retries), Edges: states(edges)}
	if a.Earlier != nil {
		m.Lookahead = lookahead(a)
	}
	if u.Automata == nil {
		u.Automata = map[*match.RegexMatcher]*regex.Automaton{}
	}
	if unrollable(a) {
		u.Automata[m] = a
	}
	return m
}

func states(values []int) format.Table {
	narrow := make([]uint16, len(values))
	for i, v := range values {
		narrow[i] = uint16(v)
	}
	return tables.Numbers(narrow)
}

func lookahead(a *regex.Automaton) *match.Lookahead {
	symbols := make([]byte, len(a.Symbol))
	for state, symbol := range a.Symbol {
		symbols[state] = byte(symbol)
	}
	return &match.Lookahead{
		Width:   len(a.Atoms),
		Edges:   states(slices.Concat(a.Earlier...)),
		Symbols: format.NewTable(symbols),
	}
}

// escaped spells as escapes the characters of s that plain does not accept.
func escaped(s string, plain func(rune) bool) string {
	var b strings.Builder
	for _, r := range s {
		switch i := strings.IndexRune("\t\n\r", r); {
		case plain(r):
			b.WriteRune(r)
		case i >= 0:
			b.WriteString(`\` + "tnr"[i:i+1])
		default:
			fmt.Fprintf(&b, `\x{%X}`, r)
		}
	}
	return b.String()
}

// shown returns a pattern as one line of ASCII, cut short after most bytes.
func shown(pattern string, most int) string {
	s := escaped(pattern, ucd.Range(' ', '~').Contains)
	if len(s) > most {
		return s[:most] + "..."
	}
	return s
}
