package jinja

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/jinja/chars"
)

// print writes Python's str(v).
func (m *machine) print(v Value) {
	if kind := v.Kind(); kind == String {
		m.write(v)
	} else if kind != Undefined {
		m.repr(v, 0)
	}
}

func (m *machine) str(v Value) Value {
	if v.Kind() == String {
		return v
	}
	mark := m.mark()
	m.print(v)
	return m.take(mark)
}

// repr writes Python's repr(v).
func (m *machine) repr(v Value, depth int) {
	checkDepth(depth)
	m.step(1)
	mark := m.mark()
	switch v.Kind() {
	case Undefined:
		m.writeText("Undefined", false)
		return
	case None:
		m.writeText("None", false)
	case Bool:
		m.writeText([]string{"False", "True"}[v.n], false)
	case Int, Float:
		m.spell(v)
		m.writeText(v.number(), false)
	case String:
		if v.isMarkup() {
			m.reprAll("Markup(", []Value{v.markupIf(false)}, "", ")", depth)
		} else {
			m.quote(v)
		}
	case List:
		switch {
		case v.o.bounds != nil:
			m.step(16)
			m.writeText(v.o.bounds.repr(), false)
		case v.s != "":
			m.reprAll(v.s+"([", v.Items(), ", ", "])", depth)
		default:
			m.reprAll("[", v.Items(), ", ", "]", depth)
		}
	case Tuple:
		closer := ")"
		if v.n == 1 {
			closer = ",)"
		}
		m.reprAll("(", v.Items(), ", ", closer, depth)
	case Dict:
		m.reprAll("{", v.o.items, ": ", "}", depth)
	case Namespace:
		m.reprAll("<Namespace {", v.o.items, ": ", "}>", depth)
	default:
		m.step(8)
		m.writeText(m.reprObject(v), false)
	}
	if v.o.untrusted {
		m.out.markUntrustedFrom(mark)
	}
}

// reprObject has only the kind for what Python shows with an address in memory.
func (m *machine) reprObject(v Value) string {
	switch {
	case v.Kind() == Loop:
		return "<LoopContext " + strconv.Itoa(v.o.loop.at+1) + "/" + strconv.Itoa(m.length(v)) + ">"
	case v.o.macro != nil && v.s == "caller":
		return "<Macro anonymous>"
	case v.o.macro != nil:
		return "<Macro '" + v.s + "'>"
	case v.o != &builtin:
	case v.s == "cycler":
		return "<class 'jinja2.utils.Cycler'>"
	case v.s == "joiner":
		return "<class 'jinja2.utils.Joiner'>"
	}
	return "<" + v.describe() + ">"
}

// spell accounts for the shortest spelling of a scalar.
func (s *meter) spell(v Value) {
	if v.Kind() == Float {
		s.step(8)
	}
	s.step(2)
}

// reprAll puts afterOdd after the first item, the third and so on.
func (m *machine) reprAll(opener string, items []Value, afterOdd, closer string, depth int) {
	m.writeText(opener, false)
	for i, item := range items {
		if i > 0 {
			m.writeText([]string{", ", afterOdd}[i%2], false)
		}
		m.repr(item, depth+1)
	}
	m.writeText(closer, false)
}

// number spells an Int or a Float as Python does.
func (v Value) number() string {
	if v.o.kind != Float {
		if v.s != "" {
			return v.s
		}
		return strconv.FormatInt(v.n, 10)
	}
	switch f := v.float(); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 0):
		return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(f, 'f', 0, 64)), "+")
	case f != 0 && (math.Abs(f) < 1e-4 || math.Abs(f) >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	default:
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
}

// rewrite writes a string with each character for which change says so replaced. What takes a
// character's place has its trust.
func (m *machine) rewrite(v Value, change func(r rune, at int) (string, bool)) {
	m.step(len(v.s))
	done := 0
	for i, r := range v.s {
		if s, ok := change(r, i); ok {
			m.step(2)
			_, size := utf8.DecodeRuneInString(v.s[i:])
			m.write(v.cut(done, i))
			m.writeText(s, v.cut(i, i+size).isUntrusted())
			done = i + size
		}
	}
	m.write(v.cut(done, len(v.s)))
}

func (m *machine) rewritten(v Value, change func(r rune, at int) (string, bool)) Value {
	mark := m.mark()
	m.rewrite(v, change)
	return m.take(mark)
}

func hex(prefix string, r rune, digits int) string {
	s := strconv.FormatInt(int64(r), 16)
	return prefix + strings.Repeat("0", digits-len(s)) + s
}

func (m *machine) quote(v Value) {
	quote := "'"
	if strings.Contains(v.s, "'") && !strings.Contains(v.s, `"`) {
		quote = `"`
	}
	m.writeText(quote, false)
	m.rewrite(v, func(r rune, _ int) (string, bool) {
		switch i := strings.IndexRune("\\\n\r\t", r); {
		case i >= 0:
			return `\` + `\nrt`[i:i+1], true
		case r == rune(quote[0]):
			return `\` + quote, true
		case chars.Is(r, chars.Printable):
			return "", false
		case r < 1<<8:
			return hex(`\x`, r, 2), true
		case r < 1<<16:
			return hex(`\u`, r, 4), true
		}
		return hex(`\U`, r, 8), true
	})
	m.writeText(quote, false)
}

// escape makes HTML of a value, unless it is markup already.
func (m *machine) escape(v Value) Value {
	if v.isMarkup() {
		return v
	}
	return m.rewritten(m.str(v), func(r rune, _ int) (string, bool) {
		i := strings.IndexRune(`&<>'"`, r)
		return []string{"", "&amp;", "&lt;", "&gt;", "&#39;", "&#34;"}[i+1], i >= 0
	}).markupIf(true)
}

// escapeFor returns an argument as a method of v takes it, which escapes it if v is markup.
func (m *machine) escapeFor(v, argument Value) Value {
	if v.isMarkup() {
		return m.escape(argument)
	}
	return argument
}
