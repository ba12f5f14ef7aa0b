// Package regex compiles a pattern in Oniguruma's syntax to a minimal deterministic
// automaton over atoms: the classes of characters that the pattern cannot tell apart.
package regex

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tokgen/tokgen/tables/ucd"
)

// The limits, which docs/internals/regex.md states.
const (
	MaxStates = 4096 // of either automaton, before it is minimised
	MaxAtoms  = 127  // and as many symbols

	maxPattern = 1 << 16 // bytes
	maxDepth   = 64
	maxRepeat  = 1000
	maxInsts   = 1 << 14

	// The unit of work is a few nanoseconds.
	maxWork        = 1 << 27
	propertyCost   = 1 << 16
	transitionCost = 32
)

var errTooComplex = errors.New("the pattern is too complex to compile")

// A budget bounds the time and memory that one pattern can take.
type budget struct{ spent int64 }

func (b *budget) spend(work int) bool {
	b.spent += int64(work)
	return b.spent <= maxWork
}

// Dead is the state in which a run is over.
const Dead = 0

// An Edge is what a state does on seeing the next symbol.
type Edge struct {
	To int
	// Accept says that a match ends before the symbol. The last one of a run counts.
	Accept bool
}

// An Automaton finds the match that starts at a given position, by reading a symbol for
// each character and then one for the end of the text. Unless the pattern looks more than
// one character ahead, a character's symbol is its atom.
type Automaton struct {
	Pattern string
	// Atoms partition the code points. Surrogates go with U+FFFD.
	Atoms []ucd.Set
	// Starts has the first state after each symbol, and then that at the start of the text.
	Starts []int
	// Retries replaces Starts after a run that found no match. Only \G makes them differ.
	Retries []int
	// Next has the edges by state and symbol. The last symbol is the end of the text.
	Next [][]Edge

	// Earlier, if not nil, is a second automaton, by state and atom, that reads the text
	// backwards from state zero. Symbol gives a character's symbol by the state after it.
	Earlier [][]int
	Symbol  []int
}

// Compile returns the automaton of a pattern. A fault at some place in the pattern is a
// *SyntaxError.
func Compile(pattern string) (*Automaton, error) { return CompileWith(pattern, nil) }

// MustCompile is Compile for a pattern that is known to be good.
func MustCompile(pattern string) *Automaton {
	a, err := Compile(pattern)
	if err != nil {
		panic("regex: " + err.Error())
	}
	return a
}

// CompileWith is Compile with further sets, which the pattern names as \p{name}.
func CompileWith(pattern string, sets map[string]func() ucd.Set) (*Automaton, error) {
	work := &budget{}
	tree, err := parse(pattern, sets, work)
	if err != nil {
		return nil, err
	}
	d, err := determinize(tree, work)
	if err != nil {
		return nil, err
	}
	a := d.finish(work)
	if !work.spend(0) {
		return nil, errTooComplex
	}
	if n := max(len(a.Atoms), a.End()); n > MaxAtoms {
		return nil, fmt.Errorf("the pattern tells %d classes of characters apart; the limit is %d", n, MaxAtoms)
	}
	a.Pattern = pattern
	return a, nil
}

func determinize(tree *node, work *budget) (*draft, error) {
	p, err := newProgram(tree, work)
	if err != nil {
		return nil, err
	}
	d := &draft{}
	if d.atoms, err = partition(p.sets, work); err != nil {
		return nil, err
	}
	if !work.spend(len(d.atoms) * len(p.insts)) {
		return nil, errTooComplex
	}
	b := newBuilder(p, d.atoms)
	if d.earlier, err = b.backward(); err != nil {
		return nil, err
	}
	return d, b.forward(d)
}

// Equal reports whether two automata are the same, in which case they find the same
// matches. Patterns that look at most one character ahead and match alike at every
// position have equal automata, however they are spelled.
func (a *Automaton) Equal(b *Automaton) bool {
	x, y := *a, *b
	x.Pattern, y.Pattern = "", ""
	return reflect.DeepEqual(x, y)
}

// States returns the number of states besides Dead.
func (a *Automaton) States() int { return len(a.Next) - 1 }

// End returns the symbol for the end of the text.
func (a *Automaton) End() int { return len(a.Next[Dead]) - 1 }

// First returns the state at the start of the text.
func (a *Automaton) First() int { return a.Starts[a.End()] }

// AtomOf returns the atom of a code point.
func (a *Automaton) AtomOf(r rune) int {
	return slices.IndexFunc(a.Atoms, func(atom ucd.Set) bool { return atom.Contains(r) })
}

// MayFail returns, by state, whether some text leads to no further accepting edge.
func (a *Automaton) MayFail() []bool { return mayFail(a.Next) }

// MatchesEmpty reports whether a match may be empty.
func (a *Automaton) MatchesEmpty() bool {
	return slices.ContainsFunc(slices.Concat(a.Starts, a.Retries), func(s int) bool {
		return slices.ContainsFunc(a.Next[s], func(e Edge) bool { return e.Accept })
	})
}

// Tiles reports whether the matches are never empty and cover every text.
func (a *Automaton) Tiles() bool {
	fails := a.MayFail()
	return !a.MatchesEmpty() && !slices.ContainsFunc(slices.Concat(a.Starts, a.Retries), func(s int) bool {
		return slices.ContainsFunc(a.Next[s][:a.End()], func(e Edge) bool { return fails[e.To] })
	})
}
