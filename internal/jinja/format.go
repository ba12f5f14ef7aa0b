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
	escapes          bool // the value, since the format is markup
	width, precision int  // precision is -1 if there is none
}

// cutNumber splits off leading digits.
func cutNumber(s string) (n int, rest string) {
	digits, rest := cutDigits(s, 10)
	for i := range len(digits) {
		n = min(10*n+int(digits[i]-'0'), 1<<27) // beyond any limit, and far from overflow
	}
	return n, rest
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

func (f field) escape(m *machine, v Value) Value {
	if f.escapes {
		return m.escape(v)
	}
	return v
}

func (m *machine) writeField(v Value, f field) {
	align := byte('>')
	switch {
	case f.verb == 'r':
		v = f.escape(m, m.reprOf(v))
		align = '<'
	case f.verb == 's' || f.verb == 0 && (!v.isNumber() || v.Kind() == Bool):
		v = f.escape(m, m.str(v))
		align = '<'
		if f.precision >= 0 {
			v = m.substring(v, Value{}, integer(f.precision))
		}
	case !v.isNumber():
		fail("cannot format " + v.describe() + " as a number")
	default:
		m.build(max(f.precision, 0), 0)
		m.weigh(v)
		m.step(16 + f.precision)
		v = Trusted(f.number(v)).untrustedIf(v.o.untrusted)
	}
	if f.width > 0 {
		v = m.pad(v.markupIf(false), f.width, Trusted(cmp.Or(f.fill, " ")), cmp.Or(f.align, align))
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
	if f.thousands {
		digits = withCommas(digits)
	}
	if f.plus {
		sign = cmp.Or(sign, "+")
	}
	return sign + digits
}

func withCommas(number string) string {
	whole, rest := cutDigits(number, 10)
	var grouped []byte
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%3 == 0 {
			grouped = append(grouped, ',')
		}
		grouped = append(grouped, whole[i])
	}
	return string(grouped) + rest
}

// percent is format % operand.
func (m *machine) percent(format, operand Value) Value {
	m.step(len(format.s))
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
		f := field{align: '>', plus: strings.Contains(flags, "+"), escapes: format.isMarkup()}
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
		m.step(8)
	}
	m.write(format)
	return m.take(mark).markupIf(format.isMarkup())
}

// braces is str.format.
func braces(m *machine, format Value, a args) Value {
	m.step(len(format.s))
	mark := m.mark()
	next := 0
	for i := strings.IndexAny(format.s, "{}"); i >= 0; i = strings.IndexAny(format.s, "{}") {
		m.step(16)
		if rest := format.s[i+1:]; rest != "" && rest[0] == format.s[i] {
			m.write(format.cut(0, i+1))
			format = format.cut(i+2, len(format.s))
			continue
		}
		m.write(format.cut(0, i))
		inner, rest, closed := strings.Cut(format.s[i+1:], "}")
		name, spec, _ := strings.Cut(inner, ":")
		name, conversion, _ := strings.Cut(name, "!")
		name, path, _ := strings.Cut(strings.ReplaceAll(strings.ReplaceAll(name, "[", "."), "]", ""), ".")
		place, after := cutNumber(name)
		if name == "" {
			place = next
			next++
		} else if after != "" {
			place = -1
		}
		for i := 0; i < len(a.named); i += 2 {
			m.step(1 + len(name)/8)
		}
		v, given := a.lookUp(place, name)
		if !closed || format.s[i] == '}' || !given {
			fail("the format and its arguments do not match")
		}
		if path != "" {
			v = m.follow(v, Trusted(path), Null())
		}
		switch conversion {
		case "r":
			v = m.reprOf(v)
		case "s":
			v = m.str(v).markupIf(false)
		}
		at := m.mark()
		m.writeField(v, parseSpec(spec))
		if spec != "" && format.isUntrusted() {
			m.out.markUntrustedFrom(at) // the fill is its text
		}
		if format.isMarkup() && !v.isMarkup() {
			m.write(m.escape(m.take(at)))
		}
		format = format.cut(len(format.s)-len(rest), len(format.s))
	}
	m.write(format)
	return m.take(mark).markupIf(format.isMarkup())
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
