package jinja

import "strconv"

// bounds are the arguments of a range, which it shows when it is printed.
type bounds struct{ start, stop, step int64 }

// newRange gives untrusted numbers for an untrusted argument, since range(n, n + 1) is n again.
func (m *machine) newRange(a args) Value {
	if len(a.list) == 0 || len(a.list) > 3 {
		fail("range takes one to three arguments")
	}
	untrusted := false
	for _, v := range a.list {
		if !v.isInt() {
			fail("an argument of range must be an int, not " + v.describe())
		}
		if v.n < -1<<61 || v.n > 1<<61 {
			failLimit("bits in an argument of range", 62)
		}
		untrusted = untrusted || v.isUntrusted()
	}
	b := bounds{stop: a.list[0].n, step: 1}
	if len(a.list) > 1 {
		b.start, b.stop = a.list[0].n, a.list[1].n
	}
	if len(a.list) > 2 {
		b.step = a.list[2].n
	}
	return m.rangeOf(b, untrusted)
}

func (m *machine) rangeOf(b bounds, untrusted bool) Value {
	n := stepsBetween(b.start, b.stop, b.step)
	if n > maxRange {
		failLimit("numbers in a range", maxRange)
	}
	m.buildItems(0)
	v := view("range", m.numbers(b, int(n), untrusted))
	v.o.bounds = &b
	v.o.untrusted = untrusted
	return v
}

// numbers returns the n numbers of a range. Templates count up to each message and down from it,
// which would build the square of a chat's length, so such ranges share one list.
func (m *machine) numbers(b bounds, n int, untrusted bool) []Value {
	least, most := min(b.start, b.stop+1), max(b.start, b.stop-1)
	if !untrusted && n > 0 && (b.step == 1 || b.step == -1) && least >= 0 && most < maxRange {
		m.countTo(int(most))
		if b.step == 1 {
			return m.upAndDown[b.start:][:n:n]
		}
		return m.upAndDown[len(m.upAndDown)-1-int(b.start):][:n:n]
	}
	m.addItems(n, 0)
	items := make([]Value, n)
	for i := range items {
		items[i] = integer(b.start + int64(i)*b.step).untrustedIf(untrusted)
	}
	return items
}

// countTo makes upAndDown reach a number. It doubles, and maxRange bounds it, so it is not charged.
func (m *machine) countTo(most int) {
	if most < len(m.upAndDown)/2 {
		return
	}
	n := min(2*most+1, maxRange)
	m.upAndDown = make([]Value, 2*n)
	for i := range n {
		m.upAndDown[i] = integer(i)
		m.upAndDown[2*n-1-i] = integer(i)
	}
}

// sliceRange returns the range of every step-th number of another, from one place up to another.
func (m *machine) sliceRange(v Value, from, to, step int, untrusted bool) Value {
	b := v.o.bounds
	at := func(i int) Value { return integer(intArith("+", b.start, intArith("*", int64(i), b.step))) }
	arguments := []Value{at(from), at(to), integer(intArith("*", int64(step), b.step))}
	arguments[0] = arguments[0].untrustedIf(untrusted || v.o.untrusted)
	return m.newRange(args{list: arguments})
}

func (b *bounds) repr() string {
	s := "range(" + strconv.FormatInt(b.start, 10) + ", " + strconv.FormatInt(b.stop, 10)
	if b.step != 1 {
		s += ", " + strconv.FormatInt(b.step, 10)
	}
	return s + ")"
}

func stepsBetween(start, stop, step int64) int64 {
	if step == 0 {
		fail("a step cannot be zero")
	}
	if step < 0 {
		start, stop = stop, start
		step = -step
	}
	return max((stop-start+step-1)/step, 0)
}
