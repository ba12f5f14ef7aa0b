package jinja

import (
	"slices"
	"time"
)

// global returns what a name stands for if neither the template nor its caller sets it.
func global(name string) Value {
	switch name {
	case "range", "dict", "namespace", "raise_exception", "strftime_now", "joiner", "cycler":
		return Value{s: name, o: &builtin}
	}
	return undefined(name)
}

func (m *machine) callGlobal(name string, a args) Value {
	switch name {
	case "range":
		return m.newRange(a)
	case "raise_exception":
		panic(&Error{Message: m.str(a.get(0, "message")).s, Raised: true})
	case "strftime_now":
		format := a.text(0, "format")
		m.build(8*len(format.s), 0)
		if m.now.IsZero() {
			m.now = time.Now()
		}
		return Trusted(string(strftime(nil, format.s, m.now))).untrustedIf(format.isUntrusted())
	case "joiner", "cycler":
		return m.newHelper(name, a)
	}
	var pairs []Value
	if len(a.list) > 0 && a.list[0].Kind() == Dict {
		pairs = a.list[0].Items()
	} else if len(a.list) > 0 {
		for _, item := range m.iterate(a.list[0]) {
			pair := m.iterate(item)
			if len(pair) != 2 {
				fail(name + " takes pairs of a key and a value")
			}
			pairs = append(pairs, pair...)
		}
	}
	m.buildItems(len(pairs) + len(a.named))
	v := NewDict(slices.Concat(pairs, a.named))
	if name == "namespace" {
		v.o.kind = Namespace
	}
	return v
}

func (m *machine) newRange(a args) Value {
	start := 0
	stop := a.int(0, "stop", 0)
	step := a.int(2, "step", 1)
	if len(a.list) > 1 {
		start = stop
		stop = a.int(1, "stop", 0)
	}
	n := sliceLength(start, stop, step)
	if n > maxRange {
		failLimit("numbers in a range", maxRange)
	}
	m.buildItems(n)
	items := make([]Value, n)
	for i := range items {
		items[i] = integer(start + i*step)
	}
	return view("range", items)
}

// newHelper makes a joiner or a cycler out of a namespace, which its methods update.
func (m *machine) newHelper(name string, a args) Value {
	m.buildItems(len(a.list) + 8)
	state := Value{o: &object{kind: Namespace}}
	if name == "joiner" {
		state.o.set(Trusted("current"), Trusted(""))
		state.o.set(Trusted("sep"), a.or(0, "sep", Trusted(", ")))
		return bound(state, "join")
	}
	if len(a.list) == 0 {
		fail("a cycler needs an item")
	}
	state.o.items = []Value{
		Trusted("current"), a.list[0], Trusted("items"), tuple(slices.Clone(a.list)...), Trusted("pos"), integer(0),
		Trusted("next"), bound(state, "next"), Trusted("reset"), bound(state, "reset"),
	}
	return state
}

func (m *machine) helperMethod(state *object, name string) Value {
	current := state.items[1]
	if name == "join" {
		state.items[1] = state.items[3]
		return current
	}
	items := m.iterate(state.items[3])
	at := state.items[5].small() + 1
	if name == "reset" {
		at = 0
		current = Null()
	}
	if at < 0 || at >= len(items) {
		at = 0
	}
	state.items[1] = m.index(state.items[3], integer(at))
	state.items[5] = integer(at)
	return current
}
