package jinja

import "slices"

// A function is a filter, a test or a method, and v is what it is applied to.
type function func(m *machine, v Value, a args) Value

// args are the arguments of a call. They last until it returns.
type args struct {
	list  []Value
	named []Value // names and values in turn
}

// lookUp returns an argument by its place or its name.
func (a args) lookUp(i int, name string) (Value, bool) {
	if i >= 0 && i < len(a.list) {
		return a.list[i], true
	}
	for j := 0; j < len(a.named); j += 2 {
		if a.named[j].s == name {
			return a.named[j+1], true
		}
	}
	return Value{}, false
}

// or returns an argument, or fallback if there is none.
func (a args) or(i int, name string, fallback Value) Value {
	if v, ok := a.lookUp(i, name); ok {
		return v
	}
	return fallback
}

// get returns an argument that is none by default.
func (a args) get(i int, name string) Value { return a.or(i, name, Null()) }

func (a args) text(i int, name string) Value {
	v := a.get(i, name)
	if v.Kind() != String {
		fail(name + " must be a str, not " + v.describe())
	}
	return v
}

func (a args) int(i int, name string, fallback int) int {
	v := a.get(i, name)
	if v.Kind() == None {
		return fallback
	}
	if !v.isInt() {
		fail(name + " must be an int, not " + v.describe())
	}
	return v.small()
}

// small returns an integer, held to a range in which sums of lengths cannot overflow.
func (v Value) small() int { return int(min(max(v.n, -1<<30), 1<<30)) }

// rest returns the arguments after the first.
func (a args) rest() args { return args{a.list[min(1, len(a.list)):], a.named} }

func (m *machine) evalCall(n *Node) Value {
	v := m.eval(&n.Kids[0])
	base := len(m.stack)
	var a args
	if len(n.Kids) > 1 {
		a = m.pushArgs(n.Kids[1:])
		m.step(1 + len(a.named))
	}
	m.line = n.Line
	switch {
	case n.apply != nil:
		v = n.apply(m, v, a)
	case n.Op == Call:
		v = m.call(v, a)
	case n.Op != Method:
		fail("there is no filter or test named " + brief(n.Text))
	case v.Kind() == List && m.isQueue(n):
		v = m.changeQueue(n, v, a)
	case n.methodOf>>v.Kind()&1 != 0:
		v = m.callMethod(v, n.Text, a)
	default:
		v = m.call(m.attr(v, n.Text, 0), a)
	}
	m.stack = m.stack[:base]
	return v
}

// pushArgs takes nodes with the positional arguments first.
func (m *machine) pushArgs(nodes []Node) args {
	base := len(m.stack)
	named := 0
	for i := range nodes {
		switch n := &nodes[i]; n.Op {
		case Keyword:
			v := m.eval(&n.Kids[0])
			m.stack = append(m.stack, Trusted(n.Text), v)
			named += 2
		case Spread:
			items := m.iterate(m.eval(&n.Kids[0]))
			m.addItems(len(items), len(m.stack))
			m.stack = append(m.stack, items...)
		case Keywords:
			pairs := m.mapping(m.eval(&n.Kids[0]))
			m.addItems(len(pairs), len(m.stack))
			m.stack = append(m.stack, pairs...)
			named += len(pairs)
		default:
			v := m.eval(n)
			m.stack = append(m.stack, v)
		}
	}
	end := len(m.stack)
	return args{m.stack[base : end-named : end-named], m.stack[end-named : end : end]}
}

func (m *machine) call(f Value, a args) Value {
	switch {
	case f.Kind() != Func:
		fail("cannot call " + f.describe())
	case f.o.macro != nil:
		return m.callMacro(f.o.macro, a)
	case f.o != &builtin:
		return m.callMethod(f.o.items[0], f.s, a)
	}
	return m.callGlobal(f.s, a)
}

// callMacro puts the slots of the macro aside, since it may be running already.
func (m *machine) callMacro(n *Node, a args) Value {
	depth := m.enter(n)
	checkItems(int(n.M-n.N), len(m.stack))
	m.step(4 + int(n.M-n.N))
	base := len(m.stack)
	mark := m.mark()
	slots := m.slots[n.N:n.M]
	m.stack = append(m.stack, slots...)
	m.bind(n, a)
	m.holding++
	m.run(&n.Kids[0])
	m.holding--
	copy(slots, m.stack[base:])
	m.stack = m.stack[:base]
	m.depth = depth
	return m.take(mark)
}

func (m *machine) bind(macro *Node, a args) {
	params := macro.Kids[1:]
	surplus := a.list
	named := len(a.named)
	for i := range params {
		m.step(len(a.named)) // each is compared with this parameter
		switch p := &params[i]; {
		case p.Op == Spread:
			m.slots[p.Kids[0].N] = tuple(m.clone(surplus)...)
			surplus = nil
		case p.Op == Keywords:
			var rest []Value
			for pair := range slices.Chunk(a.named, 2) {
				if !slices.ContainsFunc(params, func(p Node) bool { return p.Text == pair[0].s }) {
					rest = append(rest, pair...)
				}
			}
			m.buildItems(len(rest))
			m.slots[p.Kids[0].N] = m.dict(rest)
			named -= len(rest)
		case len(surplus) > 0:
			m.slots[p.N] = surplus[0]
			surplus = surplus[1:]
		default:
			v, given := a.lookUp(-1, p.Text)
			switch {
			case given:
				named -= 2
			case len(p.Kids) > 0:
				v = m.eval(&p.Kids[0])
			default:
				v = undefined(p.Text)
			}
			m.slots[p.N] = v
		}
	}
	if len(surplus) > 0 || named > 0 {
		fail("the macro " + brief(macro.Text) + " has no place for an argument")
	}
}
