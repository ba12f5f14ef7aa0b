package jinja

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
)

func (s *meter) equal(a, b Value, depth int) bool {
	s.step(1)
	switch kind := a.Kind(); {
	case kind == String:
		if len(a.s) != len(b.s) {
			return false
		}
		s.scan(a.s)
		return b.Kind() == String && a.s == b.s
	case a.isNumber() && b.isNumber():
		s.step(8 * (len(a.s) + len(b.s))) // the digits of large integers
		if a.isInt() && b.isInt() {
			return a.n == b.n && a.s == b.s
		}
		return a.float() == b.float()
	case kind != b.Kind(), kind == List && a.s != b.s: // a range or a view equals no list
		return false
	case kind == List || kind == Tuple:
		checkDepth(depth)
		return slices.EqualFunc(a.Items(), b.Items(), func(x, y Value) bool { return s.equal(x, y, depth+1) })
	case kind == Dict && a.o != b.o:
		checkDepth(depth)
		same := len(a.o.items) == len(b.o.items)
		for i := 0; same && i < len(a.o.items); i += 2 {
			j := s.findKey(b.o, a.o.items[i], depth+1)
			same = j >= 0 && s.equal(a.o.items[i+1], b.o.items[j+1], depth+1)
		}
		return same
	}
	return a.Kind() <= None || a.o == b.o
}

func (m *machine) order(a, b Value, depth int) int {
	m.step(1)
	switch kind := a.Kind(); {
	case a.isInt() && b.isInt() && a.s == "" && b.s == "":
		return cmp.Compare(a.n, b.n)
	case a.isNumber() && b.isNumber():
		m.step(8 * (len(a.s) + len(b.s)))
		return cmp.Compare(a.float(), b.float())
	case kind == String && b.Kind() == String:
		m.scan(a.s)
		return strings.Compare(a.s, b.s)
	case kind == b.Kind() && (kind == List || kind == Tuple):
		checkDepth(depth)
		return slices.CompareFunc(a.Items(), b.Items(), func(x, y Value) int {
			if m.equal(x, y, depth) {
				return 0
			}
			return m.order(x, y, depth+1)
		})
	}
	fail("cannot order " + a.describe() + " and " + b.describe())
	return 0
}

func (m *machine) compare(op string, a, b Value) bool {
	switch op {
	case "==":
		return m.equal(a, b, 0)
	case "!=":
		return !m.equal(a, b, 0)
	case "in":
		return m.contains(b, a)
	case "not in":
		return !m.contains(b, a)
	}
	order := m.order(a, b, 0)
	return order < 0 && op[0] == '<' || order > 0 && op[0] == '>' || order == 0 && len(op) == 2
}

func (m *machine) contains(all, one Value) bool {
	switch all.Kind() {
	case String:
		m.searchAll(all.s, one.s)
		if one.Kind() != String {
			fail("cannot look for " + one.describe() + " in a str")
		}
		return Contains(all.s, one.s)
	case Dict:
		return m.findKey(all.o, one, 0) >= 0
	}
	return slices.ContainsFunc(m.iterate(all), func(item Value) bool { return m.equal(item, one, 0) })
}

func (m *machine) add(a, b Value) Value {
	switch kind := a.Kind(); {
	case kind != b.Kind():
	case kind == String && (a.isMarkup() || b.isMarkup()):
		return m.join(m.escape(a), m.escape(b)).markupIf(true)
	case kind == String:
		return m.join(a, b)
	case kind == List || kind == Tuple:
		// As with strings, a list that ends its storage grows in place.
		m.addItems(int(b.n), int(a.n))
		if !a.o.grows || int(a.n) != len(a.o.items) {
			a = sequence(kind, m.clone(a.Items()))
		}
		a.o.items = append(a.o.items, b.Items()...)
		a.o.grows = true
		return Value{n: a.n + b.n, o: a.o}
	}
	return m.arith("+", a, b)
}

func (m *machine) negate(v Value) Value {
	if v.Kind() == Float {
		return float(-v.float()).untrustedIf(v.isUntrusted())
	}
	return m.arith("-", integer(0), v)
}

func (m *machine) arith(op string, a, b Value) Value {
	switch kind := a.Kind(); {
	case a.isInt() && b.isInt() && op != "/" && (op != "**" || b.n >= 0):
		if a.s != "" || b.s != "" {
			failLimit("bits in a number that is computed with", 64)
		}
		if op == "**" {
			m.step(32)
		}
		return integer(intArith(op, a.n, b.n)).untrustedIf(a.o.untrusted || b.o.untrusted)
	case a.isNumber() && b.isNumber():
		return float(floatArith(op, m.float(a), m.float(b))).untrustedIf(a.o.untrusted || b.o.untrusted)
	case op == "%" && kind == String:
		return m.percent(a, b)
	case op == "*" && a.isInt():
		return m.repeat(b, a.small())
	case op == "*" && b.isInt():
		return m.repeat(a, b.small())
	}
	fail("cannot apply " + op + " to " + a.describe() + " and " + b.describe())
	return Value{}
}

func (m *machine) repeat(v Value, n int) Value {
	n = max(n, 0)
	switch kind := v.Kind(); kind {
	case String:
		mark := m.mark()
		for i := 0; i < n && v.s != ""; i++ {
			m.write(v)
			m.step(1)
		}
		return m.take(mark).markupIf(v.isMarkup())
	case List, Tuple:
		m.buildItems(int(min(v.n*int64(n), maxItems+1)))
		return sequence(kind, slices.Repeat(v.Items(), n*min(int(v.n), 1)))
	}
	fail("cannot repeat " + v.describe())
	return Value{}
}

func intArith(op string, a, b int64) int64 {
	switch op {
	case "+", "-":
		if r := floatArith(op, float64(a), float64(b)); math.Abs(r) < 1<<63 {
			if op == "-" {
				b = -b
			}
			return a + b
		}
	case "*":
		if hi, lo := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b))); hi == 0 && lo < 1<<63 {
			return a * b
		}
	case "**":
		r := int64(1)
		for range min(b, 64+b&1) {
			r = intArith("*", r, a)
		}
		return r
	default:
		if b == 0 {
			fail("division by zero")
		}
		quotient, rest := a/b, a%b
		if rest != 0 && rest < 0 != (b < 0) {
			quotient, rest = quotient-1, rest+b
		}
		if op == "%" {
			return rest
		}
		return quotient
	}
	failLimit("bits in a number that is computed with", 64)
	return 0
}

func floatArith(op string, a, b float64) float64 {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "**":
		return math.Pow(a, b)
	}
	if b == 0 {
		fail("division by zero")
	}
	if op == "/" {
		return a / b
	}
	rest := math.Mod(a, b)
	if rest != 0 && rest < 0 != (b < 0) {
		rest += b
	}
	if op == "%" {
		return rest
	}
	return math.Round((a - rest) / b)
}
