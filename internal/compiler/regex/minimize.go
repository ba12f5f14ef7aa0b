package regex

import (
	"cmp"
	"slices"

	"github.com/tokgen/tokgen/tables/ucd"
)

// A draft is a pair of automata on the way to their canonical form.
type draft struct {
	atoms   []ucd.Set
	earlier [][]int  // by future and atom; future zero is the end of the text
	symbol  []int    // by future, the column of next that it reads; the end reads column zero
	next    [][]Edge // by state and column
	starts  []int    // by the previous character's column; that of the end stands for no character
	retries []int    // likewise
}

// statesWhere returns the least set of states that is closed under rule.
func statesWhere(next [][]Edge, rule func(e Edge, in []bool) bool) []bool {
	in := make([]bool, len(next))
	for changed := true; changed; {
		changed = false
		for s, row := range slices.Backward(next) {
			if !in[s] && slices.ContainsFunc(row, func(e Edge) bool { return rule(e, in) }) {
				in[s] = true
				changed = true
			}
		}
	}
	return in
}

// mayFail returns the states from which some text leads to no further accepting edge.
func mayFail(next [][]Edge) []bool {
	return statesWhere(next, func(e Edge, in []bool) bool { return !e.Accept && (e.To == Dead || in[e.To]) })
}

// prune removes what cannot change a result: states that never accept, and an Accept that
// a later one is sure to replace.
func (d *draft) prune() {
	fails := mayFail(d.next)
	accepts := statesWhere(d.next, func(e Edge, in []bool) bool { return e.Accept || in[e.To] })
	for _, row := range d.next {
		for i, e := range row {
			row[i].Accept = e.Accept && fails[e.To]
			if !accepts[e.To] {
				row[i].To = Dead
			}
		}
	}
}

// refine groups states until the members of each group have equal keys. A key may use the
// groups found so far, in which all states start together.
func refine(n int, work *budget, key func(state int, groups []int) []int) (groups, firsts []int) {
	groups = make([]int, n)
	for count := 0; ; count = len(firsts) {
		old := groups
		groups, firsts = group(n, func(s int) []int {
			k := key(s, old)
			work.spend(len(k))
			return k
		})
		if len(firsts) == count || !work.spend(n) {
			return groups, firsts
		}
	}
}

func (e Edge) code() int { return e.To<<1 | bit(e.Accept) }

// mergeStates joins the forward states that behave alike.
func (d *draft) mergeStates(work *budget) {
	groups, firsts := refine(len(d.next), work, func(s int, groups []int) []int {
		return mapped(d.next[s], func(e Edge) int { return Edge{groups[e.To], e.Accept}.code() })
	})
	d.renumberStates(groups, firsts)
}

// renumberStates keeps the states in order, and redirects each edge to ids[state].
func (d *draft) renumberStates(ids, order []int) {
	d.next = mapped(pick(d.next, order), func(row []Edge) []Edge {
		return mapped(row, func(e Edge) Edge { return Edge{ids[e.To], e.Accept} })
	})
	d.starts, d.retries = pick(ids, d.starts), pick(ids, d.retries)
}

// mergeColumns joins the columns that are equal.
func (d *draft) mergeColumns() {
	groups, firsts := group(len(d.starts), func(c int) []int {
		return append(mapped(d.next, func(row []Edge) int { return row[c].code() }), d.starts[c], d.retries[c], bit(c == 0))
	})
	d.selectColumns(firsts)
	d.symbol = pick(groups, d.symbol)
}

// mergeFutures joins the futures that lead to the same columns.
func (d *draft) mergeFutures(work *budget) {
	groups, firsts := refine(len(d.earlier), work, func(f int, groups []int) []int {
		return append(pick(groups, d.earlier[f]), d.symbol[f])
	})
	d.symbol = pick(d.symbol, firsts)
	d.earlier = mapped(pick(d.earlier, firsts), func(row []int) []int { return pick(groups, row) })
}

func (d *draft) selectColumns(order []int) {
	d.next = mapped(d.next, func(row []Edge) []Edge { return pick(row, order) })
	d.starts, d.retries = pick(d.starts, order), pick(d.retries, order)
}

// mergeAtoms joins the atoms that both automata treat alike.
func (d *draft) mergeAtoms() {
	groups, firsts := group(len(d.atoms), func(a int) []int {
		return mapped(d.earlier, func(row []int) int { return row[a] })
	})
	for a, g := range groups {
		d.atoms[firsts[g]] = d.atoms[firsts[g]].Union(d.atoms[a])
	}
	d.selectAtoms(firsts)
}

func (d *draft) selectAtoms(order []int) {
	d.atoms = pick(d.atoms, order)
	d.earlier = mapped(d.earlier, func(row []int) []int { return pick(row, order) })
}

// looksFar reports whether some column depends on more than the next character.
func (d *draft) looksFar() bool {
	return slices.ContainsFunc(d.earlier, func(row []int) bool { return !slices.Equal(row, d.earlier[0]) })
}

// sortStates numbers the reachable states breadth first, from the start of the text.
func (d *draft) sortStates() {
	ids := make([]int, len(d.next))
	order := []int{Dead}
	visit := func(s int) {
		if s != Dead && ids[s] == 0 {
			ids[s] = len(order)
			order = append(order, s)
		}
	}
	for _, s := range slices.Backward(slices.Concat(d.retries, d.starts)) {
		visit(s)
	}
	for i := 0; i < len(order); i++ { //nolint:intrange // the list grows
		for _, e := range d.next[order[i]] {
			visit(e.To)
		}
	}
	d.renumberStates(ids, order)
}

// sortAtoms needs a column for each atom. It brings together the atoms on which a state
// loops, above all the loops over words, so that emitted code can test for a range.
func (d *draft) sortAtoms() {
	common := slices.IndexFunc(d.atoms, func(atom ucd.Set) bool { return atom.Contains('e') })
	var words, others [][]int
	for s, row := range d.next {
		if slices.Contains(d.starts, s) {
			s = Dead // a search loops over what cannot start a match
		}
		loop := mapped(row[:len(d.atoms)], func(e Edge) int { return bit(e.To == s) })
		if loop[common] == 1 {
			words = append(words, loop)
		} else {
			others = append(others, loop)
		}
	}
	loops := slices.Concat(words, others)
	order := upTo(len(d.atoms))
	slices.SortStableFunc(order, func(a, b int) int {
		// Reversing the order after each 1, as a Gray code does, joins neighbouring runs.
		sign := 1
		for _, loop := range loops {
			if c := cmp.Compare(loop[b], loop[a]); c != 0 {
				return sign * c
			}
			sign *= 1 - 2*loop[a]
		}
		return 0
	})
	d.selectColumns(append(slices.Clone(order), len(order)))
	d.selectAtoms(order)
}

func upTo(n int) []int {
	out := make([]int, n)
	for i := range out {
		out[i] = i
	}
	return out
}

// finish minimises the draft and numbers its parts in a way that depends on their
// behaviour alone.
func (d *draft) finish(work *budget) *Automaton {
	d.symbol = upTo(len(d.earlier))
	d.mergeColumns() // early too, to make the next steps cheap
	d.prune()
	d.mergeStates(work)
	d.sortStates()
	d.mergeColumns()
	d.mergeFutures(work)
	d.mergeAtoms()

	a := &Automaton{}
	if d.looksFar() {
		columns := len(d.next[Dead])
		d.selectColumns(append(upTo(columns)[1:], 0))
		d.sortStates()
		a.Earlier = d.earlier
		a.Symbol = mapped(d.symbol, func(c int) int { return (c + columns - 1) % columns })
	} else {
		d.selectColumns(append(pick(d.symbol, d.earlier[0]), 0))
		d.sortStates()
		d.sortAtoms()
	}
	a.Atoms = d.atoms
	a.Next = d.next
	a.Starts = d.starts
	a.Retries = d.retries
	return a
}
