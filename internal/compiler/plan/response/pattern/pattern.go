// Package pattern compiles the regular expressions of a response_template. Their syntax is that of
// Python's regex module, with a dot that takes line feeds.
package pattern

import (
	"cmp"
	"fmt"
	"slices"
	"unicode"

	"github.com/tokgen/tokgen/internal/format/responsefmt"
	"github.com/tokgen/tokgen/tables/ucd"
)

// The limits, which docs/replies.md states.
const (
	maxLength = 4096 // bytes
	maxSteps  = 8192
	maxMemos  = 64 // each is a bit for every byte that a search looks at
	maxDepth  = 64
)

// markerLength is how many characters in a row, other than spaces, make a marker.
const markerLength = 3

// A Compiled is a pattern, and its tree.
type Compiled struct {
	*responsefmt.Pattern
	tree *node
}

// Compile compiles a regular expression.
func Compile(source string) (*Compiled, error) {
	p := &parser{pattern: source, rest: source}
	return build(len(source), p, p.whole)
}

// Literals compiles a choice of texts, of which the longest wins.
func Literals(texts []string) (*Compiled, error) {
	length := 0
	for _, text := range texts {
		length += len(text)
	}
	return build(length, new(parser), func() *node {
		all := join(choice)
		for _, text := range slices.SortedStableFunc(slices.Values(texts), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			one := join(sequence)
			for _, r := range text {
				one.subs = append(one.subs, char(r))
			}
			all.subs = append(all.subs, one)
		}
		return all
	})
}

func build(length int, p *parser, parse func() *node) (c *Compiled, err error) {
	if length > maxLength {
		return nil, fmt.Errorf("it is longer than the limit of %d bytes", maxLength)
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case fault:
			err = r
		default:
			panic(r)
		}
	}()
	tree := parse()
	e := emitter{Pattern: &responsefmt.Pattern{Groups: p.groups}, memoless: p.referred}
	e.emit(tree)
	e.add(responsefmt.Step{Op: responsefmt.OpMatch})
	e.First, e.Second = findStarts(e.Pattern, 0)
	return &Compiled{e.Pattern, tree}, nil
}

// OpenEnded reports whether the pattern has the groups before, and later a group that takes any
// text up to what follows it. A match that has come to that group is then given up only when the
// text ends, so what the group has taken so far can be passed on.
func (c *Compiled) OpenEnded(name string, before ...string) bool {
	open := func(n *node) bool {
		if n.kind != group || c.Groups[n.n] != name {
			return false
		}
		loop := n.subs[0]
		return loop.kind == repeat && loop.lazy && loop.max == unbounded && slices.Equal(loop.subs[0].set, anyChar())
	}
	at := slices.IndexFunc(c.tree.subs, open)
	if c.tree.kind != sequence || at < 0 {
		return false
	}
	return !c.hasGroup(join(sequence, c.tree.subs[at+1:]...), append(slices.Clone(before), name))
}

func (c *Compiled) hasGroup(n *node, names []string) bool {
	if n.kind == group && slices.Contains(names, c.Groups[n.n]) {
		return true
	}
	return slices.ContainsFunc(n.subs, func(sub *node) bool { return c.hasGroup(sub, names) })
}

type emitter struct {
	*responsefmt.Pattern
	memoless bool // a fork's outcome depends on what a group took
	looking  int  // the depth of assertions
}

func (e *emitter) here() uint32 { return uint32(len(e.Steps)) }

func (e *emitter) add(s responsefmt.Step) uint32 {
	if len(e.Steps) == maxSteps {
		panic(fault(fmt.Sprintf("it takes more than the limit of %d steps", maxSteps)))
	}
	e.Steps = append(e.Steps, s)
	return e.here() - 1
}

// fork adds a step that tries the next one first. Its other way is for the caller to set.
func (e *emitter) fork() uint32 {
	s := responsefmt.Step{Op: responsefmt.OpFork, X: e.here() + 1}
	if !e.memoless && e.Memos < maxMemos {
		e.Memos++
		s.Memo = uint32(e.Memos)
	}
	return e.add(s)
}

func (e *emitter) set(set ucd.Set) uint32 {
	bounds := make([]uint32, len(set))
	for i, r := range set {
		bounds[i] = uint32(r)
	}
	i := slices.IndexFunc(e.Sets, func(s []uint32) bool { return slices.Equal(s, bounds) })
	if i < 0 {
		i = len(e.Sets)
		e.Sets = append(e.Sets, bounds)
	}
	return uint32(i)
}

func (e *emitter) emit(n *node) {
	switch n.kind {
	case oneOf:
		if r, ok := single(n.set); ok {
			e.add(responsefmt.Step{Op: responsefmt.OpChar, X: uint32(r)})
		} else {
			e.add(responsefmt.Step{Op: responsefmt.OpSet, X: e.set(n.set)})
		}
	case sequence:
		e.sequence(n.subs)
	case choice:
		e.choice(n.subs)
	case repeat:
		e.repeat(n)
	case group:
		e.add(responsefmt.Step{Op: responsefmt.OpSave, X: uint32(2 * n.n)})
		e.emit(n.subs[0])
		e.add(responsefmt.Step{Op: responsefmt.OpSave, X: uint32(2*n.n + 1)})
	case sameAs:
		e.add(responsefmt.Step{Op: responsefmt.OpSame, X: uint32(n.n)})
	case ahead, behind, atomic:
		e.nested(n)
	case edge:
		s := responsefmt.Step{Op: responsefmt.OpEdge, X: e.set(n.set)}
		if n.negated {
			s.Y = 1
		}
		e.add(s)
	case start:
		e.add(responsefmt.Step{Op: responsefmt.OpStart})
	case end:
		e.add(responsefmt.Step{Op: responsefmt.OpEnd})
	}
}

func (e *emitter) sequence(subs []*node) {
	spelt := 0
	endMarker := func() {
		if spelt >= markerLength && e.looking == 0 {
			e.add(responsefmt.Step{Op: responsefmt.OpBegun})
		}
		spelt = 0
	}
	for _, sub := range subs {
		r, literal := single(sub.set)
		switch {
		case sub.kind == edge:
		case !literal:
			endMarker()
		case !unicode.IsSpace(r):
			spelt++
		}
		e.emit(sub)
	}
	endMarker()
}

func (e *emitter) choice(subs []*node) {
	var jumps []uint32
	for _, sub := range subs[:len(subs)-1] {
		fork := e.fork()
		e.emit(sub)
		jumps = append(jumps, e.add(responsefmt.Step{Op: responsefmt.OpJump}))
		e.Steps[fork].Y = e.here()
	}
	e.emit(subs[len(subs)-1])
	for _, jump := range jumps {
		e.Steps[jump].X = e.here()
	}
}

func (e *emitter) repeat(n *node) {
	for range n.min {
		e.emit(n.subs[0])
	}
	var forks []uint32
	if n.max == unbounded {
		forks = append(forks, e.fork())
		e.emit(n.subs[0])
		e.add(responsefmt.Step{Op: responsefmt.OpJump, X: forks[0]})
	}
	for range n.max - n.min {
		forks = append(forks, e.fork())
		e.emit(n.subs[0])
	}
	for _, fork := range forks {
		s := &e.Steps[fork]
		s.Y = e.here()
		if n.lazy {
			s.X, s.Y = s.Y, s.X
		}
	}
}

func (e *emitter) nested(n *node) {
	op := responsefmt.OpAhead
	switch {
	case n.kind == atomic:
		op = responsefmt.OpAtomic
	case n.negated:
		op = responsefmt.OpNotAhead
	}
	first := e.add(responsefmt.Step{Op: op})
	memos := e.Memos
	if n.kind == behind {
		width, fixed := n.subs[0].width()
		if !fixed {
			panic(fault("a look behind of varying length is not supported"))
		}
		e.add(responsefmt.Step{Op: responsefmt.OpBack, X: uint32(width)})
		// Its positions lie before those that have memos.
		defer func(was bool) { e.memoless = was }(e.memoless)
		e.memoless = true
	}
	e.looking++
	e.emit(n.subs[0])
	e.looking--
	e.add(responsefmt.Step{Op: responsefmt.OpReturn, X: uint32(memos), Y: uint32(e.Memos)})
	e.Steps[first].X = e.here()
}
