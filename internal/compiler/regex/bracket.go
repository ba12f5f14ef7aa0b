package regex

import (
	"slices"
	"strings"

	"github.com/tokgen/tokgen/tables/ucd"
)

// bracket reads a class whose [ is at start. Case is folded before the class is negated.
func (p *parser) bracket(start int) *node {
	set, negated := p.bracketBody(start)
	switch {
	case p.flags.ignoreCase && negated:
		return p.charged(start, class(foldings().closure(set).Complement()))
	case p.flags.ignoreCase:
		return p.charged(start, foldings().class(set))
	case negated:
		return class(set.Complement())
	}
	return class(set)
}

func (p *parser) bracketBody(start int) (set ucd.Set, negated bool) {
	defer p.descend(start)()
	negated = p.eat("^")
	set = p.members(true)
	for p.eat("&&") {
		set = set.Intersect(p.members(false))
	}
	if !p.eat("]") {
		p.fail(start, "missing ]")
	}
	return set, negated
}

func (p *parser) endsMembers() bool { return !p.more() || p.sees("]") || p.sees("&&") }

// members reads up to && or the closing bracket. A bracket that comes first is a member.
func (p *parser) members(first bool) ucd.Set {
	var set ucd.Set
	for ; !p.endsMembers() || first && p.sees("]"); first = false {
		start := p.pos
		if set = set.Union(p.member()); !p.work.spend(len(set)) {
			p.fail(start, errTooComplex.Error())
		}
	}
	return set
}

// member reads a character, a range, a named set or a nested class.
func (p *parser) member() ucd.Set {
	start := p.pos
	if set, ok := p.namedSet(); ok {
		if p.rangeFollows() {
			p.fail(start, "a range cannot start with a set")
		}
		return set
	}
	if p.eat("[") {
		set, negated := p.bracketBody(start)
		if negated {
			return set.Complement()
		}
		return set
	}
	lo := p.memberChar()
	if !p.rangeFollows() {
		return ucd.Of(lo)
	}
	if _, ok := p.namedSet(); ok || p.sees("[") {
		p.fail(start, "a range cannot end with a set")
	}
	hi := p.memberChar()
	if hi < lo {
		p.fail(start, "the range is backwards")
		return nil
	}
	return ucd.Range(lo, hi)
}

// rangeFollows takes a hyphen, unless it is the last member and so stands for itself.
func (p *parser) rangeFollows() bool {
	start := p.pos
	if p.eat("-") && !p.endsMembers() {
		return true
	}
	p.pos = start
	return false
}

func (p *parser) memberChar() rune {
	start := p.pos
	if p.eat(`\`) {
		return p.escapedChar(start)
	}
	return p.next()
}

// namedSet reads a shorthand, a property or a POSIX bracket, if one stands here.
func (p *parser) namedSet() (ucd.Set, bool) {
	start := p.pos
	if p.eat(`\`) {
		if set, ok := p.escapedSet(start, false); ok {
			return set, true
		}
	} else if p.eat("[:") {
		negated := p.eat("^")
		rest := strings.TrimLeftFunc(p.text[p.pos:], func(r rune) bool { return r >= 0x80 || r|0x20 >= 'a' && r|0x20 <= 'z' })
		name := p.text[p.pos : len(p.text)-len(rest)]
		if (name != "" || negated) && p.eat(name+":]") {
			return p.posix(start, name, negated), true
		}
	}
	p.pos = start
	return nil, false
}

func (p *parser) posix(start int, name string, negated bool) ucd.Set {
	known := strings.Fields("alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit")
	if !slices.Contains(known, name) {
		p.fail(start, "unknown POSIX class")
		return nil
	}
	if name == "punct" {
		name = "PosixPunct"
	}
	if negated {
		return p.property(start, name, false).Complement()
	}
	return p.property(start, name, false)
}
