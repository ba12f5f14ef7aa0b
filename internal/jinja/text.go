package jinja

import (
	"sort"
	"unsafe"
)

// Text is bytes, and which of them are untrusted.
type Text struct {
	Bytes     []byte
	Untrusted []int // the start and end of each untrusted range, in order
	labels
}

// String returns the bytes without a copy.
func (t *Text) String() string {
	// Safe because a string is dropped before the bytes that it covers are written again.
	return unsafe.String(unsafe.SliceData(t.Bytes), len(t.Bytes))
}

// Truncate keeps the first n bytes.
func (t *Text) Truncate(n int) {
	t.Bytes = t.Bytes[:n]
	t.cutLabels(n)
	t.cutUntrusted(n)
}

func (t *Text) cutUntrusted(n int) {
	for last := len(t.Untrusted) - 2; last >= 0 && t.Untrusted[last+1] > n; last -= 2 {
		t.Untrusted[last+1] = n
		if t.Untrusted[last] >= n {
			t.Untrusted = t.Untrusted[:last]
		}
	}
}

func (t *Text) add(s string, untrusted bool) {
	at := len(t.Bytes)
	t.Bytes = append(t.Bytes, s...)
	if untrusted {
		t.markUntrusted(at, at+len(s))
	}
}

func (t *Text) markUntrusted(from, to int) {
	if n := len(t.Untrusted); n > 0 && t.Untrusted[n-1] >= from {
		t.Untrusted[n-1] = to
	} else if from < to {
		t.Untrusted = append(t.Untrusted, from, to)
	}
}

// markUntrustedFrom makes everything from an offset on untrusted.
func (t *Text) markUntrustedFrom(from int) {
	t.cutUntrusted(from)
	t.markUntrusted(from, len(t.Bytes))
}

// rangesFrom returns the untrusted ranges that end after an offset.
func (t *Text) rangesFrom(offset int) []int {
	return t.Untrusted[2*sort.Search(len(t.Untrusted)/2, func(i int) bool { return t.Untrusted[2*i+1] > offset }):]
}

// addString appends a string and its trust. It returns how many ranges it copied.
func (t *Text) addString(v Value) (copied int) {
	if v.o.text == nil {
		t.add(v.s, v.o.untrusted)
		return 0
	}
	from, to := v.offset(), v.offset()+len(v.s)
	ranges := v.o.text.rangesFrom(from)
	shift := len(t.Bytes) - from
	t.Bytes = append(t.Bytes, v.s...)
	for ; len(ranges) > 0 && ranges[0] < to; ranges = ranges[2:] {
		t.markUntrusted(max(ranges[0], from)+shift, min(ranges[1], to)+shift)
		copied++
	}
	return copied
}

func (v Value) offset() int { return int(v.n &^ markup) }

func (v Value) isMarkup() bool { return v.n&markup != 0 && v.Kind() == String }

// markupIf returns a string that is markup, or else plain.
func (v Value) markupIf(is bool) Value {
	v.n &^= markup
	if is {
		v.n |= markup
	}
	return v
}

// cut returns a string's bytes from i up to j.
func (v Value) cut(i, j int) Value { return Value{v.s[i:j], v.n + int64(i), v.o} }

// A store is a Text in which strings lie. It is only added to.
type store struct {
	object
	Text
}

func newStore() *object {
	s := &store{object: object{kind: String}}
	s.text = &s.Text
	return &s.object
}

// Join returns strings as one, each part of which is as trusted as it was.
func Join(strings []Value) Value {
	size := 0
	for _, s := range strings {
		size += len(s.s)
	}
	o := newStore()
	o.text.Bytes = make([]byte, 0, size)
	for _, s := range strings {
		o.text.addString(s)
	}
	return Value{s: o.text.String(), o: o}
}

const (
	// arenaBytes is how much short strings fill of one store, which any of them keeps alive.
	arenaBytes = 64 << 10
	// ownStore is the length from which a string gets a store of its own, to grow in.
	ownStore = 1 << 10
)

// write appends a string to the output, whose end is also where other strings are built.
func (m *machine) write(v Value) {
	m.meter--
	m.build(len(v.s), len(m.out.Bytes))
	m.countRanges(m.out.addString(v))
	if m.follows {
		m.labelWritten(v)
	}
}

// countRanges accounts for untrusted ranges that were copied. The next build sees if they were too many.
func (m *machine) countRanges(n int) {
	m.meter -= meter(n)
	m.room -= rangeSize * n
}

func (m *machine) writeText(s string, untrusted bool) {
	m.meter--
	m.build(len(s), len(m.out.Bytes))
	m.out.add(s, untrusted)
}

func (m *machine) mark() int { return len(m.out.Bytes) }

// take moves what was written since mark out of the output, and returns it.
func (m *machine) take(mark int) Value {
	if m.follows {
		m.labelOutput()
		m.labelled = mark
	}
	v := m.keep(Value{m.out.String()[mark:], int64(mark), &m.outObject})
	m.out.Truncate(mark)
	return v
}

// keep returns a copy of a string, at the end of a store.
func (m *machine) keep(v Value) Value {
	o := m.arena
	if len(v.s) >= ownStore {
		o = newStore()
	} else if len(o.text.Bytes) > arenaBytes {
		m.arena = newStore()
		o = m.arena
	}
	m.meter--
	m.build(len(v.s), 0)
	at := len(o.text.Bytes)
	m.countRanges(o.text.addString(v))
	if m.follows && v.o.text == nil {
		m.labelCopy(o.text, v, m.turn)
	} else if m.follows { // it may be the prompt so far, which is being added to
		m.labelCopy(o.text, v, 0)
	}
	return Value{o.text.String()[at:], int64(at), o}
}

// join returns two strings as one. A string that ends its store grows in place, so that a
// template which adds to one in a loop takes linear time.
func (m *machine) join(a, b Value) Value {
	if a.o.text == nil || a.offset()+len(a.s) != len(a.o.text.Bytes) {
		a = m.keep(a)
	}
	m.build(len(b.s), len(a.s))
	m.countRanges(a.o.text.addString(b))
	if m.follows {
		m.labelCopy(a.o.text, b, m.turn)
	}
	return Value{a.o.text.String()[a.offset():], int64(a.offset()), a.o}
}
