package jinja

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// ParseJSON reads a value as Python's json.loads does: members keep their order, and integers
// all their digits. All of it is untrusted. It keeps parts of text.
//
// A library would do, but every program with a chat model would link it.
func ParseJSON(text string) (Value, error) {
	p := jsonParser{text: text}
	v := p.value(0)
	p.peek() // passes white space
	if p.fault == "" && p.at < len(text) {
		p.fault = "more text follows the value"
	}
	if p.fault != "" {
		return Value{}, errors.New("not valid JSON at byte " + strconv.Itoa(p.at) + ": " + p.fault)
	}
	return v, nil
}

type jsonParser struct {
	text  string
	at    int
	fault string
	stack []Value
}

// peek returns the next byte that is not white space, or zero.
func (p *jsonParser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (p *jsonParser) skip(c byte) bool {
	found := p.peek() == c
	if found {
		p.at++
	}
	return found
}

func (p *jsonParser) want(what string, found bool) {
	if !found && p.fault == "" {
		p.fault = "want " + what
	}
}

func (p *jsonParser) value(depth int) Value {
	switch c := p.peek(); {
	case c == '"':
		return p.string()
	case c != '[' && c != '{':
		return p.scalar().untrustedIf(true)
	case depth == MaxDepth:
		p.fault = "nested deeper than the limit of " + strconv.Itoa(MaxDepth) + " levels"
		return Value{}
	default:
		return p.container(c, depth)
	}
}

func (p *jsonParser) container(opener byte, depth int) Value {
	p.at++
	base := len(p.stack)
	closer := opener + 2 // in ASCII, for both kinds of bracket
	for more := !p.skip(closer); more && p.fault == ""; {
		if opener == '{' {
			p.want("a name", p.peek() == '"')
			if p.fault == "" {
				p.stack = append(p.stack, p.string())
			}
			p.want("a colon", p.skip(':'))
		}
		if p.fault == "" {
			v := p.value(depth + 1)
			p.stack = append(p.stack, v)
		}
		more = p.skip(',')
		p.want("a comma or the end of an array or object", more || p.skip(closer))
	}
	if p.fault != "" {
		return Value{}
	}
	var v Value
	items := slices.Clone(p.stack[base:])
	p.stack = p.stack[:base]
	if opener == '{' {
		v = NewDict(items)
	} else {
		v = NewList(items)
	}
	v.o.untrusted = true
	return v
}

func (p *jsonParser) scalar() Value {
	rest := p.text[p.at:]
	word := rest[:len(rest)-len(strings.TrimLeft(rest, "+-.0123456789EINaefilnrstuy"))]
	p.at += len(word)
	switch word {
	case "null":
		return Null()
	case "true", "false":
		return Boolean(word == "true")
	case "NaN", "Infinity", "-Infinity":
	default:
		digits := strings.TrimPrefix(word, "-")
		after := strings.TrimLeft(digits, "0123456789")
		whole := len(digits) - len(after)
		p.want("a value", whole == 1 || whole > 1 && digits[0] != '0')
		p.want("a digit", !strings.HasPrefix(after, ".") || len(after) > 1 && after[1]-'0' < 10)
		n, err := strconv.ParseInt(word, 10, 64)
		if err == nil {
			return integer(n)
		}
		if after == "" {
			return Value{s: word, n: n, o: &scalars[Int][0]}
		}
	}
	f, err := strconv.ParseFloat(word, 64)
	p.want("a number", err == nil || math.IsInf(f, 0))
	return float(f)
}

func (p *jsonParser) string() Value {
	var built []byte
	p.at++
	from := p.at
	for p.fault == "" {
		switch {
		case p.at == len(p.text) || p.text[p.at] < ' ':
			p.want("the end of the string", false)
		case p.text[p.at] == '"':
			s := p.text[from:p.at]
			p.at++
			if built != nil {
				s = string(append(built, s...))
			}
			return Untrusted(s)
		case p.text[p.at] == '\\':
			built = append(built, p.text[from:p.at]...)
			built = utf8.AppendRune(built, p.escape())
			from = p.at
		default:
			p.at++
		}
	}
	return Untrusted("")
}

// escape gives U+FFFD for half of a surrogate pair.
func (p *jsonParser) escape() rune {
	unit := func(s string) rune {
		if len(s) < 6 || s[:2] != `\u` {
			return -1
		}
		n, err := strconv.ParseUint(s[2:6], 16, 16)
		if err != nil {
			return -1
		}
		return rune(n)
	}
	rest := p.text[p.at:]
	if r := unit(rest); r >= 0 {
		if pair := utf16.DecodeRune(r, unit(rest[6:])); pair != utf8.RuneError {
			r = pair
			p.at += 6
		}
		p.at += 6
		return r
	}
	if i := strings.Index(`"\/nrtbf`, rest[1:min(2, len(rest))]); i >= 0 && len(rest) > 1 {
		p.at += 2
		return rune("\"\\/\n\r\t\b\f"[i])
	}
	p.want("an escape", false)
	return 0
}
