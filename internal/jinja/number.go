package jinja

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/jinja/chars"
)

// maxDigits is Python's limit on the digits of an integer.
const maxDigits = 4300

// wholeNumber takes a minus sign or none, and decimal digits without leading zeros.
func wholeNumber(digits string) Value {
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return Value{s: digits, n: n, o: &scalars[Int][0]}
	}
	return integer(n)
}

// truncate is int(v) for a number.
func truncate(v Value) Value {
	if v.o.kind != Float {
		return Value{v.s, v.n, integer(0).untrustedIf(v.o.untrusted).o}
	}
	f := math.Trunc(v.float())
	if math.IsInf(f, 0) || math.IsNaN(f) {
		fail("cannot make an int of " + v.number())
	}
	return wholeNumber(strconv.FormatFloat(f, 'f', 0, 64)).untrustedIf(v.o.untrusted)
}

// numeral returns a number's text in lower-case ASCII, as far as it is one, with its sign apart.
func (m *machine) numeral(v Value) (sign, rest string) {
	m.step(16 + 2*len(v.s))
	rest = strings.Map(func(r rune) rune {
		switch {
		case r >= 'A' && r <= 'Z':
			return r - 'A' + 'a'
		case chars.Is(r, chars.Decimal):
			return '0' + chars.DecimalValue(r)
		}
		return r
	}, strings.TrimFunc(v.s, IsSpace))
	if unsigned, negative := strings.CutPrefix(rest, "-"); negative {
		return "-", unsigned
	}
	return "", strings.TrimPrefix(rest, "+")
}

// withoutUnderscores fails unless each stands between two digits.
func withoutUnderscores(s string, base int) (string, bool) {
	for i := range len(s) {
		if s[i] == '_' && (i == 0 || i == len(s)-1 || !isDigit(s[i-1], base) || !isDigit(s[i+1], base)) {
			return "", false
		}
	}
	return strings.ReplaceAll(s, "_", ""), true
}

func isDigit(c byte, base int) bool {
	return c >= '0' && c <= '9' && int(c-'0') < base || c >= 'a' && int(c-'a')+10 < base
}

// cutDigits splits off the leading digits.
func cutDigits(s string, base int) (digits, rest string) {
	i := 0
	for i < len(s) && isDigit(s[i], base) {
		i++
	}
	return s[:i], s[i:]
}

// prefixedBase returns zero for a numeral without a prefix.
func prefixedBase(s string) int {
	switch s[:min(len(s), 2)] {
	case "0x":
		return 16
	case "0o":
		return 8
	case "0b":
		return 2
	}
	return 0
}

// parseInt is Python's int(v, base).
func (m *machine) parseInt(v Value, base int) (Value, bool) {
	sign, s := m.numeral(v)
	switch prefixed := prefixedBase(s); {
	case prefixed != 0 && (base == 0 || base == prefixed):
		base = prefixed
		s = strings.TrimPrefix(s[2:], "_")
	case base == 0 && !strings.HasPrefix(s, "0"):
		base = 10
	}
	s, ok := withoutUnderscores(s, base)
	if _, rest := cutDigits(s, base); !ok || s == "" || rest != "" || base < 2 || base > 36 {
		return Value{}, false
	}
	n, err := strconv.ParseInt(sign+s, base, 64)
	if err == nil {
		return integer(n), true
	}
	if base != 10 {
		failLimit("bits in a number that is computed with", 64)
	}
	m.spend(len(s))
	return wholeNumber(sign + strings.TrimLeft(s, "0")), len(s) <= maxDigits
}

// parseFloat is Python's float(v).
func (m *machine) parseFloat(v Value) (Value, bool) {
	sign, s := m.numeral(v)
	s, ok := withoutUnderscores(s, 10)
	if s == "nan" {
		return float(math.NaN()), true
	}
	if !ok || strings.IndexAny(s, "+-") == 0 || prefixedBase(s) != 0 {
		return Value{}, false
	}
	f, err := strconv.ParseFloat(sign+s, 64)
	if isSlowToParse(s, f) {
		m.step(4096)
	}
	return float(f), err == nil || errors.Is(err, strconv.ErrRange)
}

// isSlowToParse reports whether strconv may have needed its exact arithmetic, which takes
// hundreds of times as long: for more digits than a float has, or at the ends of its range.
func isSlowToParse(s string, f float64) bool {
	size := math.Abs(f)
	return len(s) > 24 || size > 1e300 || size < 1e-300 && strings.ContainsAny(s, "eE")
}

func toInt(m *machine, v Value, a args) Value {
	if v.isNumber() && !math.IsNaN(m.float(v)) {
		return truncate(v)
	}
	if base := a.or(1, "base", integer(10)); v.Kind() == String && base.isInt() {
		if n, ok := m.parseInt(v, base.small()); ok {
			return n.untrustedIf(v.isUntrusted() || base.isUntrusted())
		}
	}
	v = toFloat(m, v, args{list: []Value{Null()}})
	if !v.isNumber() || math.IsNaN(m.float(v)) || math.IsInf(v.float(), 0) {
		return a.or(0, "default", integer(0))
	}
	return truncate(v)
}

func toFloat(m *machine, v Value, a args) Value {
	switch kind := v.Kind(); {
	case kind == Undefined:
		fail("cannot make a number of " + v.describe())
	case v.isNumber():
		return float(m.float(v)).untrustedIf(v.o.untrusted)
	case kind == String:
		if f, ok := m.parseFloat(v); ok {
			return f.untrustedIf(v.isUntrusted())
		}
	}
	return a.or(0, "default", float(0))
}

// float returns a number's value, and accounts for work on its digits.
func (s *meter) float(v Value) float64 {
	s.weigh(v)
	return v.float()
}

func round(m *machine, v Value, a args) Value {
	if !v.isNumber() {
		fail("cannot round " + v.describe())
	}
	digits := min(a.int(0, "precision", 0), 300)
	untrusted := v.o.untrusted || a.get(0, "precision").isUntrusted()
	f := m.float(v)
	scale := math.Pow10(digits)
	switch method := a.get(1, "method").s; {
	case method == "ceil":
		f = math.Ceil(f*scale) / scale
	case method == "floor":
		f = math.Floor(f*scale) / scale
	case digits < 0:
		f = math.RoundToEven(f*scale) * math.Pow10(-digits)
		if v.isInt() {
			return truncate(float(f).untrustedIf(untrusted))
		}
	case v.isInt():
		return v
	default:
		m.step(32 + digits)
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'f', digits, 64), 64) // its own output
	}
	return float(f).untrustedIf(untrusted)
}
