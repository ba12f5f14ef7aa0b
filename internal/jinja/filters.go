package jinja

import "strings"

// filterNamed returns nil for a name that it does not know.
func filterNamed(name string) function {
	switch name {
	case "tojson":
		return toJSON
	case "default", "d":
		return func(_ *machine, v Value, a args) Value {
			if v.o == nil || a.get(1, "boolean").Truth() && !v.Truth() {
				return a.or(0, "default_value", Trusted(""))
			}
			return v
		}
	case "length", "count":
		return func(m *machine, v Value, _ args) Value {
			if v.Kind() == String {
				return measure(m.length(v), v)
			}
			return integer(m.length(v))
		}
	case "attr":
		return func(m *machine, v Value, a args) Value {
			name := a.text(0, "name").s
			m.scan(name)
			if kinds := m.kindsWith(v, name); v.Kind() != Dict || kinds>>Dict&1 != 0 {
				return m.attr(v, name, kinds)
			}
			return undefined(name)
		}
	case "int":
		return toInt
	case "float":
		return toFloat
	case "round":
		return round
	case "abs":
		return func(m *machine, v Value, _ args) Value {
			if m.order(v, integer(0), 0) < 0 {
				return m.negate(v)
			}
			return v
		}
	}
	if f := textFilter(name); f != nil {
		return f
	}
	return listFilter(name)
}

func textFilter(name string) function {
	switch name {
	case "upper", "lower", "capitalize":
		return caseMethod(name)
	case "title":
		return titleFilter
	case "string":
		return func(m *machine, v Value, _ args) Value { return m.str(v) }
	case "safe":
		return func(m *machine, v Value, _ args) Value { return m.str(v).markupIf(true) }
	case "escape", "e":
		return func(m *machine, v Value, _ args) Value { return m.escape(v) }
	case "forceescape":
		return func(m *machine, v Value, _ args) Value { return m.escape(m.str(v).markupIf(false)) }
	case "trim":
		return func(m *machine, v Value, a args) Value { return m.strip(m.str(v), a, true, true) }
	case "center":
		return func(m *machine, v Value, a args) Value { return m.justify(m.str(v), a, 'c') }
	case "replace":
		return func(m *machine, v Value, a args) Value {
			return replace(m, m.str(v).markupIf(false), args{list: []Value{m.str(a.get(0, "old")), m.str(a.get(1, "new")), a.get(2, "count")}})
		}
	case "format":
		return func(m *machine, v Value, a args) Value {
			if len(a.named) > 0 {
				return m.percent(m.str(v), m.dict(m.clone(a.named)))
			}
			return m.percent(m.str(v), tuple(a.list...))
		}
	case "indent":
		return indent
	case "truncate":
		return shorten
	case "wordcount":
		return wordCount
	}
	return nil
}

func indent(m *machine, v Value, a args) Value {
	by := a.or(0, "width", integer(4))
	blank := a.get(2, "blank").Truth()
	first := a.get(1, "first").Truth()
	if by.Kind() != String {
		by = m.repeat(Trusted(" "), a.int(0, "width", 4))
	}
	lines := m.lines(m.add(v, Trusted("\n")), false)
	mark := m.mark()
	for i, line := range lines {
		if i > 0 {
			m.writeText("\n", v.isUntrusted())
		}
		if i == 0 && first || i > 0 && (blank || line.s != "") {
			m.write(by)
		}
		m.write(line)
	}
	return m.take(mark).markupIf(v.isMarkup())
}

func shorten(m *machine, v Value, a args) Value {
	length := a.int(0, "length", 255)
	end := m.str(a.or(2, "end", Trusted("...")))
	if m.length(v) <= length+a.int(3, "leeway", 5) {
		return v
	}
	v = m.substring(m.str(v), Value{}, integer(length-m.length(end)))
	if i := strings.LastIndexByte(v.s, ' '); i >= 0 && !a.get(1, "killwords").Truth() {
		v = v.cut(0, i)
	}
	return m.add(v, end)
}
