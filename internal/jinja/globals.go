package jinja

import (
	"slices"
	"time"
)

// global returns what a name stands for if neither the template nor its caller sets it.
func global(name string) Value {
	switch name {
	case "range", "dict", "namespace", "raise_exception", "strftime_now", "joiner", "cycler", "lipsum":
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
		if m.now.IsZero() {
			m.now = time.Now()
		}
		return m.strftime(format)
	case "joiner", "cycler":
		return m.newHelper(name, a)
	case "lipsum": // templates only ask whether it is defined, to tell Jinja from its imitations
		fail("the function lipsum is not supported")
	}
	return m.newDict(name, a)
}

// newHelper makes a joiner or a cycler out of a namespace, which its methods update.
func (m *machine) newHelper(name string, a args) Value {
	m.buildItems(len(a.list) + 24)
	state := Value{o: &object{kind: Namespace}}
	if name == "joiner" {
		state.o.items = []Value{Trusted("current"), Trusted(""), Trusted("sep"), a.or(0, "sep", Trusted(", "))}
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
