package jinja

// holds evaluates a condition.
func (m *machine) holds(n *Node) bool {
	switch n.Op {
	case Not:
		m.meter-- // a chain of these evaluates only one value
		return !m.holds(&n.Kids[0])
	case And:
		m.meter--
		return m.holds(&n.Kids[0]) && m.holds(&n.Kids[1])
	case Or:
		m.meter--
		return m.holds(&n.Kids[0]) || m.holds(&n.Kids[1])
	case Compare:
		left := m.eval(&n.Kids[0])
		for i := range n.Kids[1:] {
			op := &n.Kids[1+i]
			right := m.eval(&op.Kids[0])
			if !m.compare(op.Text, left, right) {
				return false
			}
			left = right
		}
		return true
	}
	return m.eval(n).Truth()
}

func (m *machine) eval(n *Node) Value {
	m.meter--
	switch n.Op {
	case Var:
		return m.slots[n.N]
	case StringConst, IntConst, FloatConst, BoolConst, NoneConst:
		return n.constant
	case Attr:
		return m.attr(m.eval(&n.Kids[0]), n.Text, n.methodOf)
	case Index:
		if m.awaits {
			return m.evalAwaited(n)
		}
		return m.index(m.eval(&n.Kids[0]), m.eval(&n.Kids[1]))
	case Not, Compare:
		return Boolean(m.holds(n))
	case Call, Method, Filter, Test:
		return m.evalCall(n)
	}
	return m.evalRare(n)
}

func (m *machine) evalRare(n *Node) Value {
	kids := n.Kids
	switch n.Op {
	case And, Or:
		if left := m.eval(&kids[0]); left.Truth() == (n.Op == Or) {
			return left
		}
		return m.eval(&kids[1])
	case If:
		if m.holds(&kids[0]) {
			return m.eval(&kids[1])
		}
		return m.eval(&kids[2])
	case Add:
		return m.sum(m.eval(&kids[0]), kids[1:])
	case Concat:
		v := m.str(m.eval(&kids[0]))
		for i := range kids[1:] {
			v = m.join(v, m.str(m.eval(&kids[1+i])))
		}
		return v
	case Arith:
		return m.arith(n.Text, m.eval(&kids[0]), m.eval(&kids[1]))
	case Negate:
		return m.negate(m.eval(&kids[0]))
	case Slice:
		return m.slice(m.eval(&kids[0]), m.eval(&kids[1]), m.eval(&kids[2]), m.eval(&kids[3]))
	case ListOf, TupleOf:
		if n.constant.o != nil {
			return n.constant
		}
		return n.sequenceOf(m.evalAll(kids))
	case DictOf:
		return m.dict(m.evalAll(kids))
	case Macro:
		m.buildItems(0)
		return Value{s: n.Text, o: &object{kind: Func, macro: n}}
	case Capture:
		mark := m.mark()
		m.holding++
		m.run(&kids[0])
		m.holding--
		return m.take(mark)
	}
	return Value{}
}

func (m *machine) evalAll(nodes []Node) []Value {
	m.buildItems(len(nodes))
	values := make([]Value, len(nodes))
	for i := range nodes {
		values[i] = m.eval(&nodes[i])
	}
	return values
}

func (m *machine) sum(v Value, more []Node) Value {
	for i := range more {
		v = m.add(v, m.eval(&more[i]))
	}
	return v
}
