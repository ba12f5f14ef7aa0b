package regex

import (
	"fmt"
	"slices"

	"github.com/tokgen/tokgen/tables/ucd"
)

// A future is all that the probes can tell about the text from some position on.
type future struct {
	atom int   // of the first character, or none at the end of the text
	live []int // the probes' instChars that lead to a match from here, in order
}

const none = -1

// A builder makes the two deterministic automata of a program. One reads the text
// backwards and finds each position's future. The other reads futures forwards, so it can
// decide every lookahead on the spot.
type builder struct {
	*program
	member  [][]bool // by set and atom
	context []int    // for each atom, the first that no lookbehind tells from it, or none
	futures []future // the first is the end of the text

	// The position under study.
	before int // a context
	after  future
	origin bool // the search began here
	epoch  int
	known  []int // by instruction, the epoch in which holds was set
	holds  []bool
	seen   []int // by instruction, the epoch in which follow reached it
}

func newBuilder(p *program, atoms []ucd.Set) *builder {
	n := len(p.insts)
	b := &builder{program: p, known: make([]int, n), holds: make([]bool, n), seen: make([]int, n)}
	b.member = mapped(p.sets, func(set ucd.Set) []bool {
		return mapped(atoms, func(atom ucd.Set) bool { return set.Contains(sampleOf(atom)) })
	})
	behinds := slices.DeleteFunc(slices.Clone(p.insts), func(in inst) bool { return in.op != instBehind })
	// Item zero is the start of the text, which is in no set.
	groups, firsts := group(len(atoms)+1, func(item int) []int {
		return mapped(behinds, func(in inst) int { return bit(b.has(in.set, item-1)) })
	})
	b.context = mapped(groups[1:], func(g int) int { return firsts[g] - 1 })
	return b
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (b *builder) has(set, atom int) bool { return atom != none && b.member[set][atom] }

// contextOf returns what lookbehinds see once the first character of f is taken.
func (b *builder) contextOf(f future) int {
	if f.atom == none {
		return none
	}
	return b.context[f.atom]
}

func (b *builder) moveTo(before int, after future) {
	b.before, b.after = before, after
	b.epoch++
}

// matches reports whether the probe instruction pc leads to a match from the position.
func (b *builder) matches(pc int) bool {
	if b.known[pc] == b.epoch {
		return b.holds[pc]
	}
	b.work.spend(1)
	in := &b.insts[pc]
	ok := true
	switch in.op {
	case instChar:
		_, ok = slices.BinarySearch(b.after.live, pc)
	case instFork:
		ok = b.matches(in.next) || b.passes(in) && b.matches(in.other)
	case instAhead, instBehind:
		ok = b.passes(in) && b.matches(in.next)
	}
	b.known[pc] = b.epoch
	b.holds[pc] = ok
	return ok
}

// passes decides an assertion, or whether a fork may take its second branch.
func (b *builder) passes(in *inst) bool {
	switch in.op {
	case instAhead:
		return b.matches(in.other) != in.negated
	case instOrigin:
		return b.origin
	case instBehind:
		return b.has(in.set, b.before)
	}
	return in.unless == 0 || !b.matches(in.unless)
}

// backward finds the futures. It returns, by future and atom, the future one character earlier.
func (b *builder) backward() ([][]int, error) {
	var chars []int
	for pc, in := range b.insts {
		if in.op == instChar && in.probe {
			chars = append(chars, pc)
		}
	}
	var ids numbering
	var earlier [][]int
	ids.of([]int{none})
	b.futures = []future{{atom: none}}
	for f := 0; f < len(b.futures); f++ {
		row := make([]int, len(b.context))
		for atom := range row {
			b.moveTo(b.context[atom], b.futures[f])
			key := []int{atom}
			for _, pc := range chars {
				if in := &b.insts[pc]; b.has(in.set, atom) && b.matches(in.next) {
					key = append(key, pc)
				}
			}
			var fresh bool
			if row[atom], fresh = ids.of(key); fresh {
				b.futures = append(b.futures, future{atom, key[1:]})
			}
			if err := b.check(len(b.futures), len(chars)); err != nil {
				return nil, err
			}
		}
		earlier = append(earlier, row)
	}
	return earlier, nil
}

// check counts the work of one transition and enforces the limits.
func (b *builder) check(states, steps int) error {
	if states > MaxStates {
		return fmt.Errorf("the pattern needs more than %d automaton states", MaxStates)
	}
	if !b.work.spend(steps + transitionCost) {
		return errTooComplex
	}
	return nil
}

// follow appends the threads that go on from pc past the next character, best first. It
// stops at a match, which drops the threads ranked below: that is leftmost-first.
func (b *builder) follow(threads []int, pc int) (_ []int, matched bool) {
	if b.seen[pc] == b.epoch {
		return threads, false
	}
	b.seen[pc] = b.epoch
	b.work.spend(1)
	in := &b.insts[pc]
	switch in.op {
	case instMatch:
		return threads, true
	case instChar:
		if b.has(in.set, b.after.atom) && !slices.Contains(threads, in.next) {
			threads = append(threads, in.next)
		}
		b.work.spend(len(threads) / 8)
	case instFork:
		if threads, matched = b.follow(threads, in.next); !matched && b.passes(in) {
			return b.follow(threads, in.other)
		}
	default:
		if b.passes(in) {
			return b.follow(threads, in.next)
		}
	}
	return threads, matched
}

// A state of the forward automaton is what its threads need to go on.
type state struct {
	before  int
	origin  bool
	threads []int
}

// forward fills in the draft's edges and start states, with a column for each future.
func (b *builder) forward(d *draft) error {
	var ids numbering
	ids.of(nil)
	states := []state{Dead: {}}
	idOf := func(s state) int {
		if len(s.threads) == 0 {
			return Dead
		}
		id, fresh := ids.of(append([]int{s.before, bit(s.origin)}, s.threads...))
		if fresh {
			states = append(states, s)
		}
		return id
	}
	for _, f := range b.futures {
		before := b.contextOf(f)
		threads := []int{b.start}
		d.starts = append(d.starts, idOf(state{before, true, threads}))
		d.retries = append(d.retries, idOf(state{before, f.atom == none, threads}))
	}
	for id := 0; id < len(states); id++ { //nolint:intrange // the list grows
		s := states[id]
		row := make([]Edge, len(b.futures))
		b.origin = s.origin
		for f, after := range b.futures {
			b.moveTo(s.before, after)
			next := state{before: b.contextOf(after)}
			for _, pc := range s.threads {
				if next.threads, row[f].Accept = b.follow(next.threads, pc); row[f].Accept {
					break
				}
			}
			row[f].To = idOf(next)
			if err := b.check(len(states), len(s.threads)); err != nil {
				return err
			}
		}
		d.next = append(d.next, row)
	}
	return nil
}
