package jinja

// testNamed returns nil for a name that it does not know.
func testNamed(name string) function {
	if kinds := kindsThatAre(name); kinds != 0 {
		return func(_ *machine, v Value, _ args) Value { return Boolean(kinds>>v.Kind()&1 != 0) }
	}
	if op := operatorNamed(name); op != "" {
		return func(m *machine, v Value, a args) Value { return Boolean(m.compare(op, v, a.get(0, "other"))) }
	}
	switch name {
	case "true", "false":
		return func(_ *machine, v Value, _ args) Value {
			return Boolean(v.Kind() == Bool && v.Truth() == (name == "true"))
		}
	case "odd", "even":
		return func(m *machine, v Value, _ args) Value {
			return Boolean(m.arith("%", v, integer(2)).Truth() == (name == "odd"))
		}
	case "divisibleby":
		return func(m *machine, v Value, a args) Value { return Boolean(!m.arith("%", v, a.get(0, "num")).Truth()) }
	case "lower", "upper":
		return caseMethod("is" + name)
	case "escaped":
		return func(_ *machine, v Value, _ args) Value { return Boolean(v.isMarkup()) }
	case "sameas":
		return func(m *machine, v Value, a args) Value {
			other := a.get(0, "other")
			return Boolean(v.Kind() == other.Kind() && (v.o == other.o || v.Kind() <= String) && m.equal(v, other, 0))
		}
	case "filter":
		return func(m *machine, v Value, _ args) Value { return m.knows(filterNamed, v) }
	case "test":
		return func(m *machine, v Value, _ args) Value { return m.knows(testNamed, v) }
	}
	return nil
}

func (m *machine) knows(find func(string) function, name Value) Value {
	m.step(8)
	return Boolean(find(name.s) != nil)
}

// kindsThatAre returns a bit for each kind that passes a test of types. Jinja's undefined value
// can be called, indexed and looped over, as far as these tests can tell.
func kindsThatAre(name string) uint16 {
	const sequences = 1<<Undefined | 1<<String | 1<<List | 1<<Tuple | 1<<Dict
	switch name {
	case "defined":
		return ^uint16(1 << Undefined)
	case "undefined":
		return 1 << Undefined
	case "none":
		return 1 << None
	case "boolean":
		return 1 << Bool
	case "integer":
		return 1 << Int
	case "float":
		return 1 << Float
	case "number":
		return 1<<Bool | 1<<Int | 1<<Float
	case "string":
		return 1 << String
	case "mapping":
		return 1 << Dict
	case "sequence":
		return sequences
	case "iterable":
		return sequences | 1<<Iterator | 1<<Loop
	case "callable":
		return 1<<Undefined | 1<<Func | 1<<Loop
	}
	return 0
}

func operatorNamed(name string) string {
	switch name {
	case "==", "eq", "equalto":
		return "=="
	case "!=", "ne":
		return "!="
	case "<", "lt", "lessthan":
		return "<"
	case "<=", "le":
		return "<="
	case ">", "gt", "greaterthan":
		return ">"
	case ">=", "ge":
		return ">="
	case "in":
		return name
	}
	return ""
}
