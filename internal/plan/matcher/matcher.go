// Package matcher plans the search for a literal or a regular expression.
package matcher

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/plan/classifier"
	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/internal/regex"
	"github.com/tokgen/tokgen/internal/spec"
	"github.com/tokgen/tokgen/runtime/tokimpl"
	"github.com/tokgen/tokgen/tables/ucd"
)

// A Matcher is a planned search. It is not safe for concurrent use; its Stage is.
type Matcher struct {
	Stage      tokimpl.Matcher
	Automaton  *regex.Automaton    // nil for a literal
	Classifier *tokimpl.Classifier // of the automaton's atoms

	literal string
	seams   *seams
}

// Build plans the search for a pattern. An error has no JSON path.
func Build(u *unit.Unit, p spec.Pattern) (*Matcher, error) {
	// Comparing bytes finds neither empty matches nor the bad bytes that count as U+FFFD.
	if !p.Regex && p.Text != "" && !strings.ContainsRune(p.Text, utf8.RuneError) {
		return &Matcher{Stage: &tokimpl.LiteralMatcher{Text: p.Text}, literal: p.Text}, nil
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
	var edges []int
	for _, e := range slices.Concat(a.Next...) {
		edge := e.To << 1
		if e.Accept {
			edge++
		}
		edges = append(edges, edge)
	}
	stage := &tokimpl.RegexMatcher{
		Classifier: classifier.Build(u, a.Atoms),
		Width:      a.End() + 1,
		Starts:     addUint16(u, "regex starts", a.Starts),
		Retries:    addUint16(u, "regex starts", a.Retries),
		Edges:      addUint16(u, "regex edges", edges),
	}
	summary := fmt.Sprintf("%d states over %d atoms", a.States(), len(a.Atoms))
	if a.Earlier != nil {
		stage.Lookahead = lookahead(u, a)
		summary += fmt.Sprintf(", after a backward pass of %d states", len(a.Earlier))
	}
	if unrollable(a) {
		u.Bind(&stage.Unrolled, machineFor(u, a).Name)
	} else {
		summary += ", run from tables"
	}
	u.Note("regex", summary+": "+shown(a.Pattern, 60))
	return &Matcher{Stage: stage, Automaton: a, Classifier: stage.Classifier}
}

func lookahead(u *unit.Unit, a *regex.Automaton) *tokimpl.Lookahead {
	symbols := make([]byte, len(a.Symbol))
	for state, symbol := range a.Symbol {
		symbols[state] = byte(symbol)
	}
	return &tokimpl.Lookahead{
		Width:   len(a.Atoms),
		Edges:   addUint16(u, "lookahead edges", slices.Concat(a.Earlier...)),
		Symbols: u.Blob.Add("lookahead symbols", symbols),
	}
}

func addUint16(u *unit.Unit, name string, values []int) tokimpl.Table {
	var data []byte
	for _, v := range values {
		data = binary.LittleEndian.AppendUint16(data, uint16(v))
	}
	return u.Blob.Add(name, data)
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
