// Package unit holds what the planning passes accumulate for one tokenizer.
//
// A pass builds the engine's own values, so the planner can run them, and the blob
// describes them. Only functions cannot be stored: a step then interprets its tables.
package unit

import (
	"strconv"

	"github.com/tokgen/tokgen/internal/compiler/regex"
	"github.com/tokgen/tokgen/internal/engine/match"
)

// Unit is one compilation.
type Unit struct {
	Small    bool // least bytes rather than most speed
	Facts    []Fact
	Warnings []string // of what the user may have expected, and does not get
	ChatErr  error    // why the source's own chat template cannot be used
	// Automata has the automaton of each matcher that can be printed as code.
	Automata map[*match.RegexMatcher]*regex.Automaton
}

// Fact is a line of `tokgen inspect`, such as a shortcut that was proven or left out.
type Fact struct{ Topic, Text string }

// Note records a fact.
func (u *Unit) Note(topic, text string) { u.Facts = append(u.Facts, Fact{topic, text}) }

// Names hands out identifiers.
type Names map[string]int

// Next returns an unused identifier: base, then base2, base3 and so on.
func (n Names) Next(base string) string {
	if n[base]++; n[base] > 1 {
		return base + strconv.Itoa(n[base])
	}
	return base
}
