package regions

import (
	"bytes"
	"strings"

	"github.com/tokgen/tokgen/internal/format/responsefmt"
	"github.com/tokgen/tokgen/internal/reply"
)

// A lexer knows where strings are. It passes text on without spacers, and with a string in one of
// the template's own quotes spelt as in JSON.
type lexer struct {
	quotes [][2]string
	in     reply.Input // what has been passed on

	pending []byte // may be the start of such a quote
	closer  string // of the string that is open
	own     bool   // that is one of the template's, in which a backslash is itself
	escaped bool
}

func (l *lexer) inString() bool { return l.closer != "" }

func (l *lexer) lex(text []byte, last bool) {
	l.pending = append(l.pending, text...)
	rest := l.pending
	for len(rest) > 0 {
		if size := l.plainPart(rest); size > 0 {
			l.in.Add(rest[:size], reply.Unknown)
			rest = rest[size:]
			continue
		}
		size := l.quote(rest, last)
		if size < 0 {
			break
		}
		if size == 0 {
			l.pass(rest[:1])
		}
		rest = rest[max(size, 1):]
	}
	l.pending = append(l.pending[:0], rest...)
}

// plainPart returns how much of a text is more of a string, and is passed on as it is.
func (l *lexer) plainPart(text []byte) int {
	if !l.inString() || l.escaped {
		return 0
	}
	closer := l.closer[0]
	for i, b := range text {
		if b == closer || b == '\\' || b == '"' || b < ' ' || b == responsefmt.Spacer[0] {
			return i
		}
	}
	return len(text)
}

// A stringTranslator can tell what a token within a string gives, without reading it.
type stringTranslator interface {
	// restsInString reports whether all has been translated, and ends in a string.
	restsInString() bool
	// addToString adds what text would give, unless it may end the string or leave an escape open.
	addToString(out *reply.Text, text []byte) bool
}

// rests reports whether a reader has had all up to the same place in the same string.
func (l *lexer) rests(reader *reply.LiteralReader, at int) bool {
	if !l.inString() || l.escaped || len(l.pending) > 0 || at < len(l.in.Bytes) {
		return false
	}
	return l.own && reader.Quote() == '"' || !l.own && reader.Quote() == l.closer[0]
}

func (l *literal) restsInString() bool { return !l.failed && l.rests(&l.reader, l.at) }

func (c *callList) restsInString() bool { return c.place == inValue && c.rests(&c.reader, c.at) }

func (l *lexer) addToString(out *reply.Text, text []byte) bool {
	switch {
	case (l.own || l.closer != `"`) && bytes.IndexByte(text, l.closer[0]) >= 0:
		return false
	case l.own:
		out.AddEscaped(text)
	case reply.StaysInString(text):
		out.Add(text)
	default:
		return false
	}
	return true
}

// quote reads one of the template's quotes, and returns its length, or -1 if that takes more text.
func (l *lexer) quote(text []byte, last bool) int {
	for _, pair := range l.quotes {
		mark, closer := pair[0], pair[1]
		if l.inString() {
			mark, closer = l.closer, ""
		}
		switch {
		case l.inString() && !l.own:
			return 0
		case hasPrefix(text, mark):
			l.closer = closer
			l.own = closer != ""
			l.in.Add([]byte(`"`), reply.Unknown)
			return len(mark)
		case !last && len(text) < len(mark) && hasPrefix([]byte(mark), string(text)):
			return -1
		}
	}
	return 0
}

// pass reads a byte.
func (l *lexer) pass(one []byte) {
	switch b := one[0]; {
	case b == responsefmt.Spacer[0]:
		return
	case l.own:
		if b == '"' || b == '\\' || b < ' ' {
			escape := quoted(one)
			one = []byte(escape[1 : len(escape)-1])
		}
	case l.escaped:
		l.escaped = false
	case l.inString():
		l.escaped = b == '\\'
		if b == l.closer[0] {
			l.closer = ""
		}
	case b == '"' || b == '\'':
		l.closer = string(one)
	}
	l.in.Add(one, reply.Unknown)
}

// A literal translates the content "json". It takes Python's spellings too, where transformers fails.
type literal struct {
	lexer
	out    *reply.Text
	reader reply.LiteralReader
	at     int
	whole  bool // the value is
	failed bool
}

func (l *literal) inString() bool { return !l.failed && l.lexer.inString() }

func (l *literal) write(text []byte) {
	l.lex(text, false)
	l.read()
}

func (l *literal) read() {
	if !l.whole && !l.failed {
		var result reply.Result
		l.at, result = l.reader.Read(l.out, &l.in, l.at)
		l.whole = result == reply.Yes
		l.failed = result == reply.No
	}
	for ; l.whole && !l.failed && l.at < len(l.in.Bytes); l.at++ {
		l.failed = !reply.IsSpace(l.in.Bytes[l.at])
	}
}

func (l *literal) finish(bool) bool {
	l.lex(nil, true)
	if !l.lexer.inString() {
		l.in.Add([]byte("\n"), reply.Unknown) // ends a number
	}
	l.read()
	return l.whole && !l.failed
}

// A callList translates the content "python-call-list": [f(a=1), g()].
type callList struct {
	lexer
	out    *reply.Text
	reader reply.LiteralReader
	at     int
	place  place
	word   []byte // a name or a key so far
	comma  string // is due before it
}

type place uint8

const (
	beforeList place = iota
	inName
	inKey
	inValue
	afterValue
	afterCall
	afterList
	astray
)

func (c *callList) inString() bool { return c.place != astray && c.lexer.inString() }

func (c *callList) finish(bool) bool { return c.place == afterList }

func (c *callList) write(text []byte) {
	c.lex(text, false)
	for c.at < len(c.in.Bytes) && c.place != astray {
		if c.place != inValue {
			c.place = c.read(c.in.Bytes[c.at])
			c.at++
			continue
		}
		var result reply.Result
		switch c.at, result = c.reader.Read(c.out, &c.in, c.at); result {
		case reply.Yes:
			c.place = afterValue
		case reply.No:
			c.place = astray
		default:
			return
		}
	}
}

// read returns the place that a byte outside a value leads to.
func (c *callList) read(b byte) place {
	named := len(c.word) > 0
	switch at := c.place; {
	case (at == inName || at == inKey) && isNameByte(b):
		if named && !isNameByte(c.in.Bytes[c.at-1]) {
			return astray
		}
		c.word = append(c.word, b)
		return at
	case reply.IsSpace(b):
		return at
	case at == beforeList && b == '[':
		c.out.AddString("[")
		return inName
	case at == inName && named && b == '(':
		c.addWord(`{"name":`, `,"arguments":{`)
		return inKey
	case at == inKey && named && b == '=':
		c.addWord("", ":")
		c.reader = reply.LiteralReader{}
		return inValue
	case named:
		return astray
	}
	return c.readEnd(b)
}

func (c *callList) readEnd(b byte) place {
	switch at := c.place; {
	case at == afterValue && b == ',':
		c.comma = ","
		return inKey
	case at == afterCall && b == ',':
		c.comma = ","
		return inName
	case (at == afterValue || at == inKey) && b == ')':
		c.comma = ""
		c.out.AddString("}}")
		return afterCall
	case (at == afterCall || at == inName) && b == ']':
		c.out.AddString("]")
		return afterList
	}
	return astray
}

func (c *callList) addWord(before, after string) {
	c.out.AddString(c.comma + before + quoted(c.word) + after)
	c.word = c.word[:0]
	c.comma = ""
}

func isNameByte(b byte) bool {
	return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z' || b >= 0x80 || strings.IndexByte("_-.", b) >= 0
}
