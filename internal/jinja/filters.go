package jinja

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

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
		return func(m *machine, v Value, _ args) Value { return integer(m.length(v)) }
	case "attr":
		return func(m *machine, v Value, a args) Value {
			name := a.text(0, "name").s
			if kinds := kindsWith(name); v.Kind() != Dict || kinds>>Dict&1 != 0 {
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
		return func(m *machine, v Value, _ args) Value {
			return m.recase(v, func(before rune) int {
				return caseIf(before < 0 || IsSpace(before) || strings.ContainsRune("-({[<", before), unicode.UpperCase)
			})
		}
	case "string":
		return func(m *machine, v Value, _ args) Value { return m.str(v) }
	case "safe":
		return func(m *machine, v Value, _ args) Value { return asMarkup(m.str(v)) }
	case "escape", "e":
		return func(m *machine, v Value, _ args) Value { return m.escape(v) }
	case "forceescape":
		return func(m *machine, v Value, _ args) Value { return m.escape(m.join(Trusted(""), m.str(v))) }
	case "trim":
		return func(m *machine, v Value, a args) Value { return m.strip(m.str(v), a, true, true) }
	case "center":
		return func(m *machine, v Value, a args) Value { return m.justify(m.str(v), a, 'c') }
	case "replace":
		return func(m *machine, v Value, a args) Value {
			return replace(m, m.str(v), args{list: []Value{m.str(a.get(0, "old")), m.str(a.get(1, "new")), a.get(2, "count")}})
		}
	case "format":
		return func(m *machine, v Value, a args) Value {
			if len(a.named) > 0 {
				return m.percent(m.str(v), NewDict(a.named))
			}
			return m.percent(m.str(v), tuple(a.list...))
		}
	case "indent":
		return indent
	case "truncate":
		return shorten
	case "wordcount":
		return func(m *machine, v Value, _ args) Value {
			s := m.str(v).s
			m.step(len(s))
			return integer(len(strings.FieldsFunc(s, func(r rune) bool { return r != '_' && !isAlphanumeric(r) })))
		}
	}
	return nil
}

func indent(m *machine, v Value, a args) Value {
	by := a.or(0, "width", integer(4))
	blank := a.get(2, "blank").Truth()
	if by.Kind() != String {
		by = m.repeat(Trusted(" "), a.int(0, "width", 4))
	}
	lines := m.lines(m.add(v, Trusted("\n")), false)
	mark := m.mark()
	for i, line := range lines {
		if i > 0 {
			m.writeText("\n", v.isUntrusted())
		}
		if i == 0 && a.get(1, "first").Truth() || i > 0 && (blank || line.s != "") {
			m.write(by)
		}
		m.write(line)
	}
	return m.take(mark)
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
	return m.join(v, end)
}

// truncate is int(v) for a number.
func truncate(v Value) Value {
	if v.o.kind != Float {
		return Value{v.s, v.n, integer(0).untrustedIf(v.o.untrusted).o}
	}
	if f := v.float(); math.Abs(f) < 1<<63 {
		return integer(int64(f)).untrustedIf(v.o.untrusted)
	}
	failLimit("bits in a number that is computed with", 64)
	return Value{}
}

func (m *machine) numeral(v Value) string {
	m.step(len(v.s))
	return strings.ReplaceAll(strings.TrimFunc(v.s, IsSpace), "_", "")
}

func toInt(m *machine, v Value, a args) Value {
	if v.Kind() == String {
		if n, err := strconv.ParseInt(m.numeral(v), a.int(1, "base", 10), 64); err == nil {
			return integer(n).untrustedIf(v.isUntrusted())
		}
	}
	if !v.isNumber() {
		v = toFloat(m, v, args{list: []Value{Null()}})
	}
	if !v.isNumber() || math.IsNaN(v.float()) {
		return a.or(0, "default", integer(0))
	}
	return truncate(v)
}

func toFloat(m *machine, v Value, a args) Value {
	switch kind := v.Kind(); {
	case kind == Undefined:
		fail("cannot make a number of " + v.describe())
	case v.isNumber():
		return float(v.float()).untrustedIf(v.o.untrusted)
	case kind == String:
		if f, err := strconv.ParseFloat(m.numeral(v), 64); err == nil {
			return float(f).untrustedIf(v.isUntrusted())
		}
	}
	return a.or(0, "default", float(0))
}

func round(_ *machine, v Value, a args) Value {
	if !v.isNumber() {
		fail("cannot round " + v.describe())
	}
	digits := min(a.int(0, "precision", 0), 300)
	f := v.float()
	scale := math.Pow10(digits)
	switch method := a.get(1, "method").s; {
	case method == "ceil":
		f = math.Ceil(f*scale) / scale
	case method == "floor":
		f = math.Floor(f*scale) / scale
	case digits < 0:
		f = math.RoundToEven(f*scale) * math.Pow10(-digits)
		if v.isInt() {
			return truncate(float(f).untrustedIf(v.o.untrusted))
		}
	case v.isInt():
		return v
	default:
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'f', digits, 64), 64) // its own output
	}
	return float(f).untrustedIf(v.o.untrusted)
}
