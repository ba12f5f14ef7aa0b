package regex

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/tables/ucd"
)

const (
	octalDigits = "01234567"
	hexDigits   = "0123456789abcdefABCDEF"
)

// escape reads what follows a backslash outside brackets.
func (p *parser) escape(start int) *node {
	if set, ok := p.escapedSet(start, true); ok {
		return class(set)
	}
	switch {
	case p.eat("A"):
		return anchor(textStart())
	case p.eat("z"):
		return anchor(textEnd())
	case p.eat("Z"):
		return anchor(lastLineEnd())
	case p.eat("b"):
		return anchor(p.charged(start, wordBoundary()))
	case p.eat("B"):
		return anchor(p.charged(start, not(wordBoundary())))
	case p.eat("G"):
		p.origins = append(p.origins, start)
		return anchor(&node{op: opOrigin})
	case p.eat("R"):
		return lineBreak()
	case p.eat("N"):
		return class(notNewline())
	case p.eat("O"):
		return class(anyChar())
	case !p.seesOctal() && p.span("123456789kg", 1) != "":
		return p.fail(start, "back-references and calls are not supported")
	case p.span("KXyY", 1) != "":
		return p.fail(start, p.text[start:p.pos]+" is not supported")
	}
	return p.literal(start, p.escapedChar(start))
}

// seesOctal reports whether three digits follow that cannot be the number of a group.
func (p *parser) seesOctal() bool {
	defer func(start int) { p.pos = start }(p.pos)
	return len(p.span(octalDigits, 3)) == 3 && strings.Count(p.text, "(") < 100
}

// charged counts the work of looking up one Unicode property, and returns n.
func (p *parser) charged(at int, n *node) *node {
	if !p.work.spend(propertyCost) {
		return p.fail(at, errTooComplex.Error())
	}
	return n
}

// escapedSet reads a shorthand such as \s or a property, if one follows the backslash.
func (p *parser) escapedSet(start int, bare bool) (ucd.Set, bool) {
	var name string
	negated := p.more() && p.text[p.pos] < 'a'
	switch {
	case p.span("dD", 1) != "":
		name = "Digit"
	case p.span("sS", 1) != "":
		name = "Space"
	case p.span("wW", 1) != "":
		name = "Word"
	case p.span("hH", 1) != "":
		name = "XDigit"
	case p.eat("p{"), p.eat("P{"):
		negated = negated != p.eat("^")
		var closed bool
		if name, _, closed = strings.Cut(p.text[p.pos:], "}"); !closed {
			p.fail(start, "missing }")
			return nil, true
		}
		p.pos += len(name) + 1
	default:
		return nil, false
	}
	set := p.property(start, name, bare)
	if negated {
		return set.Complement(), true
	}
	return set, true
}

func (p *parser) property(start int, name string, bare bool) ucd.Set {
	p.charged(start, nil)
	if set, ok := p.named[name]; ok {
		return set()
	}
	set, ok := ucd.Lookup(name)
	switch {
	case !ok:
		p.fail(start, fmt.Sprintf("unknown property %.40q", name))
	case bare && slices.Equal(set, ucd.MustLookup("Word")):
		return ucd.BareWord()
	}
	return set
}

// escapedChar reads an escape that stands for one character.
func (p *parser) escapedChar(start int) rune {
	const names, controls = "abtnvfre", "\a\b\t\n\v\f\r\x1b"
	if name := p.span(names, 1); name != "" {
		return rune(controls[strings.Index(names, name)])
	}
	switch {
	case !p.more():
		p.fail(start, "the pattern ends with a backslash")
	case p.eat("x{"):
		return p.codePoint(start, p.span(hexDigits, 8), 16, p.eat("}"))
	case p.eat("o{"):
		return p.codePoint(start, p.span(octalDigits, 11), 8, p.eat("}"))
	case p.eat("u"):
		digits := p.span(hexDigits, 4)
		return p.codePoint(start, digits, 16, len(digits) == 4)
	case p.sees("x"):
		return p.encodedChar(start)
	case strings.Contains(octalDigits, p.text[p.pos:p.pos+1]):
		digits := p.span(octalDigits, 3)
		return p.codePoint(start, digits, 8, len(digits) < 3 || digits < "200")
	case p.span("cCM", 1) != "":
		p.fail(start, "control and meta escapes are not supported")
	}
	return p.next()
}

func (p *parser) codePoint(start int, digits string, base int, wellFormed bool) rune {
	n, err := strconv.ParseInt(digits, base, 32)
	if err != nil || !wellFormed || n > utf8.MaxRune {
		p.fail(start, "not a valid code point")
		return 0
	}
	return rune(n)
}

// encodedChar reads \xHH escapes, which are the bytes of one character's UTF-8.
func (p *parser) encodedChar(start int) rune {
	var encoded []byte
	for prefix := "x"; !utf8.FullRune(encoded) && p.eat(prefix); prefix = `\x` {
		encoded = append(encoded, byte(p.codePoint(start, p.span(hexDigits, 2), 16, true)))
	}
	if !utf8.Valid(encoded) {
		p.fail(start, `\xHH escapes must spell UTF-8; write a code point as \x{HH}`)
	}
	r, _ := utf8.DecodeRune(encoded)
	return r
}
