package jinja

import (
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/jinja/chars"
)

const alphanumeric = chars.Letter | chars.Numeric

// caseMethod returns the methods of a str that change or ask about the kind of its characters.
func caseMethod(name string) function {
	if properties := propertiesAskedBy(name); properties != 0 {
		return func(m *machine, v Value, _ args) Value { return Boolean(v.s != "" && m.consistsOf(v.s, properties)) }
	}
	switch name {
	case "lower":
		return lower
	case "upper":
		return func(m *machine, v Value, _ args) Value { return m.recase(v, toUpper) }
	case "casefold":
		return func(m *machine, v Value, _ args) Value { return m.recase(v, toFolded) }
	case "capitalize":
		return func(m *machine, v Value, _ args) Value { return m.recase(v, toCapitalized) }
	case "title":
		return func(m *machine, v Value, _ args) Value { return m.recase(v, toTitle) }
	case "swapcase":
		return func(m *machine, v Value, _ args) Value { return m.recase(v, toSwapped) }
	case "isprintable":
		return func(m *machine, v Value, _ args) Value { return Boolean(m.consistsOf(v.s, chars.Printable)) }
	case "isascii":
		return func(m *machine, v Value, _ args) Value { return Boolean(m.consistsOf(v.s, chars.ASCII)) }
	case "isidentifier":
		return func(m *machine, v Value, _ args) Value {
			r, size := utf8.DecodeRuneInString(v.s)
			return Boolean(chars.Is(r, chars.StartsName) && m.consistsOf(v.s[size:], chars.ContinuesName))
		}
	case "islower":
		return func(m *machine, v Value, _ args) Value { return Boolean(m.casesIn(m.str(v).s) == chars.Lowercase) }
	case "isupper":
		return func(m *machine, v Value, _ args) Value { return Boolean(m.casesIn(m.str(v).s) == chars.Uppercase) }
	case "istitle":
		return isTitle
	}
	return nil
}

// propertiesAskedBy knows the predicates that want some characters, each with one of the properties.
func propertiesAskedBy(name string) chars.Property {
	switch name {
	case "isdecimal":
		return chars.Decimal
	case "isdigit":
		return chars.Digit
	case "isnumeric":
		return chars.Numeric
	case "isalpha":
		return chars.Letter
	case "isalnum":
		return alphanumeric
	case "isspace":
		return chars.Space
	}
	return 0
}

// IsSpace is Python's isspace.
func IsSpace(r rune) bool { return chars.Is(r, chars.Space) }

func (m *machine) consistsOf(s string, properties chars.Property) bool {
	m.step(len(s))
	return !strings.ContainsFunc(s, func(r rune) bool { return !chars.Is(r, properties) })
}

func (m *machine) casesIn(s string) (cases chars.Property) {
	m.step(len(s))
	for _, r := range s {
		cases |= chars.Of(r) & chars.Cased
	}
	return cases
}

func isTitle(m *machine, v Value, _ args) Value {
	inWord := false
	for _, r := range v.s {
		m.step(2)
		is := chars.Of(r) & chars.Cased
		if is != 0 && inWord != (is == chars.Lowercase) {
			return Boolean(false)
		}
		inWord = is != 0
	}
	return Boolean(m.casesIn(v.s) != 0)
}

// A casing picks the case of a character by the text before it.
type casing func(before string, r rune) chars.Case

func toLower(string, rune) chars.Case { return chars.Lower }

func toUpper(string, rune) chars.Case { return chars.Upper }

func toFolded(string, rune) chars.Case { return chars.Folded }

func toCapitalized(before string, _ rune) chars.Case {
	if before == "" {
		return chars.Title
	}
	return chars.Lower
}

func toTitle(before string, _ rune) chars.Case {
	if last, _ := utf8.DecodeLastRuneInString(before); chars.Is(last, chars.Cased) {
		return chars.Lower
	}
	return chars.Title
}

func toSwapped(_ string, r rune) chars.Case {
	switch chars.Of(r) & chars.Cased {
	case chars.Uppercase:
		return chars.Lower
	case chars.Lowercase:
		return chars.Upper
	}
	return chars.Same
}

func lower(m *machine, v Value, _ args) Value { return m.recase(v, toLower) }

func (m *machine) recase(v Value, to casing) Value {
	v = m.str(v)
	mark := m.mark()
	m.writeCased(v, to)
	return m.take(mark).markupIf(v.isMarkup())
}

func (m *machine) writeCased(v Value, to casing) {
	m.step(len(v.s)) // for the tables, on top of what rewrite charges
	m.rewrite(v, func(r rune, at int) (string, bool) {
		want := to(v.s[:at], r)
		if r == 'Σ' && want == chars.Lower && endsWord(v.s[:at], v.s[at+len("Σ"):]) {
			return "ς", true
		}
		return chars.To(want, r)
	})
}

// endsWord is Unicode's Final_Sigma, for the texts around a sigma.
func endsWord(before, after string) bool {
	ignorable := func(r rune) bool { return chars.Is(r, chars.CaseIgnorable) }
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(before, ignorable))
	next, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(after, ignorable))
	return chars.Is(last, chars.Cased) && !chars.Is(next, chars.Cased)
}

// titleFilter has its own idea of a word, and changes the first character apart from the others.
func titleFilter(m *machine, v Value, _ args) Value {
	parts := func(r rune) bool { return IsSpace(r) || strings.ContainsRune("-({[<", r) }
	v = m.str(v)
	mark := m.mark()
	for v.s != "" {
		m.step(4)
		first, size := utf8.DecodeRuneInString(v.s)
		end := size
		if !parts(first) {
			end = len(v.s) - len(strings.TrimLeftFunc(v.s, func(r rune) bool { return !parts(r) }))
		}
		m.writeCased(v.cut(0, size), toUpper)
		m.writeCased(v.cut(size, end), toLower)
		v = v.cut(end, len(v.s))
	}
	return m.take(mark)
}

func wordCount(m *machine, v Value, _ args) Value {
	v = m.str(v)
	m.step(len(v.s))
	words := 0
	for range strings.FieldsFuncSeq(v.s, func(r rune) bool { return r != '_' && !chars.Is(r, alphanumeric) }) {
		words++
	}
	return measure(words, v)
}
