package jinja

import (
	"cmp"
	"strconv"
	"strings"
)

// A field says how to format one value, for the % operator and str.format alike.
type field struct {
	fill             string
	align, verb      byte
	plus, thousands  bool
	width, precision int // precision is -1 if there is none
}

// cutNumber splits off leading digits.
func cutNumber(s string) (n int, rest string) {
	rest = strings.TrimLeft(s, "0123456789")
	n64, _ := strconv.ParseInt(s[:len(s)-len(rest)], 10, 30) // zero for none, and the most for too many
	return int(n64), rest
}

// sizes reads a width and a precision.
func (f *field) sizes(s string) (rest string) {
	f.width, rest = cutNumber(s)
	rest, f.thousands = strings.CutPrefix(rest, ",")
	f.precision = -1
	if strings.HasPrefix(rest, ".") {
		f.precision, rest = cutNumber(rest[1:])
	}
	return rest
}

func (m *machine) writeField(v Value, f field) {
	align := byte('>')
	switch {
	case f.verb == 'r':
		v = m.reprOf(v)
		align = '<'
	case f.verb == 's' || f.verb == 0 && (!v.isNumber() || v.Kind() == Bool):
		v = m.str(v)
		align = '<'
		if f.precision >= 0 {
			v = m.substring(v, Value{}, integer(f.precision))
		}
	case !v.isNumber():
		fail("cannot format " + v.describe() + " as a number")
	default:
		m.build(max(f.precision, 0), 0)
		v = Trusted(f.number(v)).untrustedIf(v.o.untrusted)
	}
	if f.width > 0 {
		v = m.pad(v, f.width, Trusted(cmp.Or(f.fill, " ")), cmp.Or(f.align, align))
	}
	m.write(v)
}

func (m *machine) reprOf(v Value) Value {
	mark := m.mark()
	m.repr(v, 0)
	return m.take(mark)
}

func (f field) number(v Value) (s string) {
	precision := f.precision
	if precision < 0 {
		precision = 6
	}
	switch f.verb {
	case 0:
		if f.precision >= 0 {
			s = strconv.FormatFloat(v.float(), 'g', precision, 64)
		} else {
			s = v.number()
		}
	case 'd', 'i':
		s = truncate(v).number()
	case 'x':
		s = strconv.FormatInt(v.n, 16)
	case 'X':
		s = strings.ToUpper(strconv.FormatInt(v.n, 16))
	case 'o':
		s = strconv.FormatInt(v.n, 8)
	case 'b':
		s = strconv.FormatInt(v.n, 2)
	case 'f', 'e', 'E', 'g', 'G':
		s = strconv.FormatFloat(v.float(), f.verb, precision, 64)
	case '%':
		s = strconv.FormatFloat(100*v.float(), 'f', precision, 64) + "%"
	default:
		fail("the format " + strconv.QuoteRune(rune(f.verb)) + " is not supported")
	}
	digits := strings.TrimPrefix(s, "-")
	sign := s[:len(s)-len(digits)]
	for i := len(digits) - len(strings.TrimLeft(digits, "0123456789")) - 3; f.thousands && i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if f.plus {
		sign = cmp.Or(sign, "+")
	}
	return sign + digits
}

// percent is format % operand.
func (m *machine) percent(format, operand Value) Value {
	values := []Value{operand}
	mark := m.mark()
	if operand.Kind() == Tuple {
		values = operand.Items()
	}
	for i := strings.IndexByte(format.s, '%'); i >= 0; i = strings.IndexByte(format.s, '%') {
		m.write(format.cut(0, i))
		rest := format.s[i+1:]
		name, named := "", false
		if strings.HasPrefix(rest, "(") {
			name, rest, named = strings.Cut(rest[1:], ")")
		}
		flags := rest[:len(rest)-len(strings.TrimLeft(rest, "-+0"))]
		f := field{align: '>', plus: strings.Contains(flags, "+")}
		if strings.Contains(flags, "-") {
			f.align = '<'
		} else if strings.Contains(flags, "0") {
			f.fill, f.align = "0", '='
		}
		rest = f.sizes(rest[len(flags):])
		switch {
		case rest == "" || rest[0] != '%' && !named && len(values) == 0:
			fail("the format and its arguments do not match")
		case rest[0] == '%':
			m.write(format.cut(i, i+1))
		case named:
			f.verb = rest[0]
			m.writeField(operand.Get(name), f)
		default:
			f.verb = rest[0]
			m.writeField(values[0], f)
			values = values[1:]
		}
		format = format.cut(len(format.s)-len(rest)+1, len(format.s))
		m.step(1)
	}
	m.write(format)
	return m.take(mark)
}

// braces is str.format.
func braces(m *machine, format Value, a args) Value {
	mark := m.mark()
	next := 0
	for i := strings.IndexAny(format.s, "{}"); i >= 0; i = strings.IndexAny(format.s, "{}") {
		m.step(1)
		if rest := format.s[i+1:]; rest != "" && rest[0] == format.s[i] {
			m.write(format.cut(0, i+1))
			format = format.cut(i+2, len(format.s))
			continue
		}
		m.write(format.cut(0, i))
		inner, rest, closed := strings.Cut(format.s[i+1:], "}")
		name, spec, _ := strings.Cut(inner, ":")
		name, conversion, _ := strings.Cut(name, "!")
		name, path, _ := strings.Cut(strings.NewReplacer("[", ".", "]", "").Replace(name), ".")
		place, err := strconv.Atoi(name)
		if name == "" {
			place = next
			next++
		} else if err != nil {
			place = -1
		}
		v, given := a.lookUp(place, name)
		if !closed || format.s[i] == '}' || !given {
			fail("the format and its arguments do not match")
		}
		if path != "" {
			v = m.follow(v, Trusted(path))
		}
		if conversion == "r" {
			v = m.reprOf(v)
		}
		at := m.mark()
		m.writeField(v, parseSpec(spec))
		if spec != "" && format.isUntrusted() {
			m.out.markUntrustedFrom(at) // the fill is its text
		}
		format = format.cut(len(format.s)-len(rest), len(format.s))
	}
	m.write(format)
	return m.take(mark)
}

func parseSpec(spec string) (f field) {
	if i := strings.LastIndexAny(spec, "<>^="); i >= 0 {
		f.fill = spec[:i]
		f.align = spec[i]
		spec = spec[i+1:]
	}
	spec, f.plus = strings.CutPrefix(spec, "+")
	if strings.HasPrefix(spec, "0") && f.align == 0 {
		f.fill, f.align = "0", '='
	}
	spec = f.sizes(spec)
	if spec != "" {
		f.verb = spec[0]
	}
	return f
}
