package pattern

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/tokgen/tokgen/tables/ucd"
)

var (
	words  = sync.OnceValue(ucd.RustWord)
	spaces = sync.OnceValue(func() ucd.Set { return ucd.MustLookup("White_Space") })
	digits = sync.OnceValue(func() ucd.Set { return ucd.MustLookup("Nd") })

	groupNumber = regexp.MustCompile(`^[1-9]\d*`)
	codePoint   = regexp.MustCompile(`^(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)
	category    = regexp.MustCompile(`^([pP])(?:([A-Z])|\{([A-Z][a-z]?)\})`)
)

// escape reads what follows a backslash outside brackets.
func (p *parser) escape() *node {
	switch {
	case p.take("A"):
		return join(start)
	case p.take("Z"), p.take("z"):
		return join(end)
	case p.take("b"):
		return &node{kind: edge, set: words()}
	case p.take("B"):
		return &node{kind: edge, set: words(), negated: true}
	}
	if m := p.takeMatch(groupNumber); m != nil {
		return p.reference(p.count(m[0], 0) - 1)
	}
	return &node{kind: oneOf, set: p.escapedSet()}
}

func (p *parser) escapedSet() ucd.Set {
	if m := p.takeMatch(codePoint); m != nil {
		code, _ := strconv.ParseUint(m[0][1:], 16, 32) // the expression has checked the digits
		if code > unicode.MaxRune {
			p.failf(`\%s is no character`, m[0])
		}
		return ucd.Of(rune(code))
	}
	if m := p.takeMatch(category); m != nil {
		set, ok := ucd.Lookup(m[2] + m[3])
		if !ok {
			p.failf(`\%s is no category`, m[0])
		}
		return complementIf(m[1] == "P", set)
	}
	r := p.next()
	if i := strings.IndexRune("wsdWSD", r); i >= 0 {
		return complementIf(i >= 3, []func() ucd.Set{words, spaces, digits}[i%3]())
	}
	if i := strings.IndexRune("abfnrtv", r); i >= 0 {
		return ucd.Of(rune("\a\b\f\n\r\t\v"[i]))
	}
	if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		p.failf(`\%c is not supported`, r)
	}
	return ucd.Of(r)
}

func complementIf(negated bool, set ucd.Set) ucd.Set {
	if negated {
		return set.Complement()
	}
	return set
}

// bracket reads what follows a [.
func (p *parser) bracket() (set ucd.Set) {
	negated := p.take("^")
	for first := true; first || !p.take("]"); first = false {
		item := p.bracketItem()
		if low, ok := single(item); ok && !strings.HasPrefix(p.rest, "-]") && p.take("-") {
			high, ok := single(p.bracketItem())
			if !ok || high < low {
				p.failf("a range is wrong")
			}
			item = ucd.Range(low, high)
		}
		set = set.Union(item)
	}
	return complementIf(negated, set)
}

func (p *parser) bracketItem() ucd.Set {
	if strings.HasPrefix(p.rest, "[:") {
		p.failf("a POSIX class is not supported")
	}
	if p.take(`\`) {
		return p.escapedSet()
	}
	return ucd.Of(p.next())
}

// single returns the character of a set that has but one.
func single(set ucd.Set) (rune, bool) {
	if len(set) != 2 || set[1] != set[0]+1 {
		return 0, false
	}
	return set[0], true
}
