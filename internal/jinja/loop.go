package jinja

// A loop is the state of a for statement. Its condition is tried on an item only when the loop
// needs to know, since it may read what the body has set.
type loop struct {
	object
	node           *Node
	items, untried []Value
	at             int
	trying         bool  // the condition is being evaluated
	changed        Value // the arguments of the last loop.changed
}

func (m *machine) runFor(n *Node) Op {
	l := &loop{object: object{kind: Loop}, node: n, items: m.iterate(m.eval(&n.Kids[1]))}
	l.loop = l
	m.step(6)
	if len(n.Kids) > 4 {
		l.untried = l.items
		l.items = nil
	}
	completed := false
	for ; m.has(l, l.at); l.at++ {
		m.assign(&n.Kids[0], l.items[l.at])
		if n.N > 0 {
			m.slots[n.N-1] = Value{o: &l.object}
		}
		var jump Op
		if m.follows {
			jump = m.runPass(&n.Kids[2], l.items[l.at])
		} else {
			jump = m.run(&n.Kids[2])
		}
		if jump == Break {
			break
		}
		if jump == Nothing {
			completed = true
		}
	}
	if completed {
		return Nothing
	}
	return m.run(&n.Kids[3])
}

// has reports whether the loop has an item i.
func (m *machine) has(l *loop, i int) bool {
	m.step(1)
	if i >= len(l.items) && (l.trying || len(l.untried) > 0) {
		m.try(l, i)
	}
	return i < len(l.items)
}

// try evaluates the condition until the loop has an item i. The condition may ask another loop
// for its length, whose condition asks the next, and so on.
func (m *machine) try(l *loop, i int) {
	if l.trying {
		fail("a loop's condition cannot ask what is left of that loop")
	}
	l.trying = true
	condition := &l.node.Kids[5]
	depth := m.enter(condition)
	for i >= len(l.items) && len(l.untried) > 0 {
		m.step(1)
		item := l.untried[0]
		l.untried = l.untried[1:]
		m.assign(&l.node.Kids[4], item)
		if m.holds(condition) {
			l.items = m.push(l.items, item)
		}
	}
	m.depth = depth
	l.trying = false
}

func (m *machine) loopLength(l *loop) int {
	m.has(l, len(l.items)+len(l.untried))
	return len(l.items)
}

func (m *machine) loopAttr(l *loop, name string) Value {
	switch name {
	case "index0":
		return integer(l.at)
	case "index":
		return integer(l.at + 1)
	case "first":
		return Boolean(l.at == 0)
	case "last":
		return Boolean(!m.has(l, l.at+1))
	case "length":
		return integer(m.loopLength(l))
	case "revindex":
		return integer(m.loopLength(l) - l.at)
	case "revindex0":
		return integer(m.loopLength(l) - l.at - 1)
	case "depth":
		return integer(1)
	case "depth0":
		return integer(0)
	case "previtem":
		if l.at > 0 && l.at <= len(l.items) {
			return l.items[l.at-1]
		}
	case "nextitem":
		if m.has(l, l.at+1) {
			return l.items[l.at+1]
		}
	}
	return undefined(name)
}
