package jinja

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// caseMethod returns the methods of a str that change or ask about the kind of its characters.
func caseMethod(name string) function {
	switch name {
	case "lower", "casefold":
		return lower
	case "upper":
		return func(m *machine, v Value, _ args) Value {
			return m.recase(v, func(rune) int { return unicode.UpperCase })
		}
	case "capitalize":
		return func(m *machine, v Value, _ args) Value {
			return m.recase(v, func(before rune) int { return caseIf(before < 0, unicode.TitleCase) })
		}
	case "title":
		return func(m *machine, v Value, _ args) Value {
			return m.recase(v, func(before rune) int { return caseIf(!isCased(before), unicode.TitleCase) })
		}
	case "isdigit", "isdecimal":
		return func(m *machine, v Value, _ args) Value { return m.consistsOf(v, unicode.IsDigit) }
	case "isnumeric":
		return func(m *machine, v Value, _ args) Value { return m.consistsOf(v, unicode.IsNumber) }
	case "isalpha":
		return func(m *machine, v Value, _ args) Value { return m.consistsOf(v, unicode.IsLetter) }
	case "isalnum":
		return func(m *machine, v Value, _ args) Value { return m.consistsOf(v, isAlphanumeric) }
	case "isspace":
		return func(m *machine, v Value, _ args) Value { return m.consistsOf(v, IsSpace) }
	case "isascii":
		return func(m *machine, v Value, _ args) Value {
			return Boolean(v.s == "" || m.consistsOf(v, func(r rune) bool { return r < utf8.RuneSelf }).Truth())
		}
	case "islower":
		return func(m *machine, v Value, _ args) Value { return m.hasOnlyCase(m.str(v), unicode.IsLower) }
	case "isupper":
		return func(m *machine, v Value, _ args) Value { return m.hasOnlyCase(m.str(v), unicode.IsUpper) }
	}
	return nil
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsTitle(r) }

func caseIf(starts bool, to int) int {
	if starts {
		return to
	}
	return unicode.LowerCase
}

func (m *machine) consistsOf(v Value, is func(rune) bool) Value {
	m.step(len(v.s))
	return Boolean(v.s != "" && strings.TrimLeftFunc(v.s, is) == "")
}

func (m *machine) hasOnlyCase(v Value, is func(rune) bool) Value {
	return Boolean(m.consistsOf(v, func(r rune) bool { return is(r) || !isCased(r) }).Truth() && strings.ContainsFunc(v.s, is))
}

func lower(m *machine, v Value, _ args) Value {
	return m.recase(v, func(rune) int { return unicode.LowerCase })
}

// recase gives each character the case that to picks by the one before it, or by -1. Of the
// characters that become several, it knows the Latin ones in common use.
func (m *machine) recase(v Value, to func(before rune) int) Value {
	v = m.str(v)
	last := rune(-1)
	changed := m.rewritten(v, func(r rune, at int) (string, bool) {
		before := last
		want := to(before)
		last = r
		switch {
		case want == unicode.LowerCase && r == 'İ':
			return "i\u0307", true
		case want == unicode.LowerCase && r == 'Σ' && isCased(before):
			if next, _ := utf8.DecodeRuneInString(v.s[at+len("Σ"):]); !isCased(next) {
				return "ς", true
			}
		case want != unicode.LowerCase && (r == 'ß' || r >= 'ﬀ' && r <= 'ﬆ'):
			s := []string{"Ss", "Ff", "Fi", "Fl", "Ffi", "Ffl", "St", "St"}[max(r-'ﬀ'+1, 0)]
			if want == unicode.UpperCase {
				s = strings.ToUpper(s)
			}
			return s, true
		}
		if mapped := unicode.To(want, r); mapped != r {
			return string(mapped), true
		}
		return "", false
	})
	changed.n |= v.n & markup
	return changed
}
