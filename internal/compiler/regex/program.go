package regex

import (
	"fmt"
	"slices"

	"github.com/tokgen/tokgen/tables/ucd"
)

type opcode uint8

const (
	instMatch  opcode = iota
	instChar          // take a character of set, then go to next
	instFork          // try next, then other
	instAhead         // go to next if the probe at other matches here, or fails if negated
	instOrigin        // go to next if the search began here
	instBehind        // go to next if the previous character is in set
)

// An inst is one node of a nondeterministic automaton. No cycle is free of instChar.
type inst struct {
	op          opcode
	negated     bool
	probe       bool // part of a lookahead, which only has to match somehow
	set         int  // index into program.sets
	next, other int
	// unless, if not zero, is a probe that rules out a fork's second branch. Inside an
	// atomic group it is the first branch, run as far as the end of the group.
	unless int
}

// A program is a pattern as instructions. Instruction zero is the only instMatch.
type program struct {
	insts []inst
	sets  []ucd.Set
	start int

	probing bool
	work    *budget
	err     error
}

func newProgram(n *node, work *budget) (*program, error) {
	p := &program{insts: []inst{{op: instMatch}}, work: work}
	p.start = p.compile(n, 0)
	return p, p.err
}

func (p *program) add(in inst) int {
	in.probe = p.probing
	p.insts = append(p.insts, in)
	return len(p.insts) - 1
}

func (p *program) intern(set ucd.Set) int {
	p.work.spend(len(p.sets) + len(set))
	i := slices.IndexFunc(p.sets, func(s ucd.Set) bool { return slices.Equal(s, set) })
	if i < 0 {
		i = len(p.sets)
		p.sets = append(p.sets, set)
	}
	return i
}

// compile returns the entry of code that matches n and then goes to next.
func (p *program) compile(n *node, next int) int {
	if len(p.insts) > maxInsts {
		p.err = fmt.Errorf("the pattern has more than %d parts once its counts are written out", maxInsts)
	} else if !p.work.spend(1) {
		p.err = errTooComplex
	}
	if p.err != nil {
		return next
	}
	switch n.op {
	case opClass:
		return p.add(inst{op: instChar, set: p.intern(n.set), next: next})
	case opBehind:
		return p.add(inst{op: instBehind, set: p.intern(n.set), next: next})
	case opOrigin:
		return p.add(inst{op: instOrigin, next: next})
	case opAhead:
		return p.add(inst{op: instAhead, negated: n.negated, other: p.probe(n.subs[0]), next: next})
	case opAtomic:
		return p.atomic(n.subs[0], next)
	case opRepeat:
		return p.repeat(n, next)
	case opAlternate:
		entry := p.compile(n.subs[len(n.subs)-1], next)
		for _, sub := range slices.Backward(n.subs[:len(n.subs)-1]) {
			entry = p.add(fork(p.compile(sub, next), entry, false))
		}
		return entry
	}
	for _, sub := range slices.Backward(n.subs) {
		next = p.compile(sub, next)
	}
	return next
}

func fork(first, second int, swapped bool) inst {
	if swapped {
		first, second = second, first
	}
	return inst{op: instFork, next: first, other: second}
}

// probe compiles n on its own. It ends at a fork with two equal branches, so that no
// branch within it is instruction zero, which inst.unless could not name.
func (p *program) probe(n *node) int {
	defer func(outer bool) { p.probing = outer }(p.probing)
	p.probing = true
	return p.compile(n, p.add(fork(0, 0, false)))
}

// atomic compiles n twice, to the same layout: the probe tells each fork of the real copy
// whether its first branch reaches the end of the group, and so whether to commit to it.
func (p *program) atomic(n *node, next int) int {
	twin := len(p.insts) + 1
	p.probe(n)
	first := len(p.insts)
	entry := p.compile(n, next)
	for i := first; i < len(p.insts) && p.err == nil; i++ {
		if in := &p.insts[i]; in.op == instFork && in.unless == 0 {
			in.unless = p.insts[twin+i-first].next
		}
	}
	return entry
}

func (p *program) repeat(n *node, next int) int {
	body := n.subs[0]
	entry := next
	required := n.min
	if n.max == unbounded {
		loop := p.add(inst{})
		again := p.compile(body, loop)
		p.insts[loop] = fork(again, next, n.lazy)
		entry = loop
		if required > 0 {
			entry = again
			required--
		}
	}
	for i := n.min; i < n.max && p.err == nil; i++ {
		entry = p.add(fork(p.compile(body, entry), next, n.lazy))
	}
	for i := 0; i < required && p.err == nil; i++ {
		entry = p.compile(body, entry)
	}
	return entry
}
