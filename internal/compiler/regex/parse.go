package regex

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/tables/ucd"
)

// A SyntaxError says what is wrong or unsupported, and where.
type SyntaxError struct {
	Position int    // in characters, from 1
	Near     string // the pattern from there on, shortened
	Problem  string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("at character %d of the pattern (%q): %s", e.Position, e.Near, e.Problem)
}

type flags struct{ ignoreCase, dotAll, extended bool }

// parser reads Oniguruma's syntax. The first error sticks and ends the input.
type parser struct {
	text  string
	pos   int
	depth int
	flags flags
	named map[string]func() ucd.Set
	work  *budget
	// origins has the position of each \G so far.
	origins []int
	err     error
}

func parse(pattern string, named map[string]func() ucd.Set, work *budget) (*node, error) {
	p := &parser{text: pattern, named: named, work: work}
	if len(pattern) > maxPattern {
		return nil, fmt.Errorf("the pattern has %d bytes; the limit is %d", len(pattern), maxPattern)
	}
	if !utf8.ValidString(pattern) {
		return nil, errors.New("the pattern is not valid UTF-8")
	}
	n := p.alternatives()
	if p.more() {
		p.fail(p.pos, "unmatched )")
	}
	if len(p.origins) > 0 && n.nullable() {
		p.fail(p.origins[0], `\G is not supported in a pattern that can be empty`)
	}
	n = p.foldLiterals(n)
	return n, p.err
}

func (p *parser) fail(at int, problem string) *node {
	if p.err == nil {
		p.err = &SyntaxError{utf8.RuneCountInString(p.text[:at]) + 1, fmt.Sprintf("%.16s", p.text[at:]), problem}
	}
	p.pos = len(p.text)
	return concat()
}

func (p *parser) more() bool         { return p.pos < len(p.text) }
func (p *parser) sees(s string) bool { return strings.HasPrefix(p.text[p.pos:], s) }

func (p *parser) eat(s string) bool {
	ok := p.sees(s)
	if ok {
		p.pos += len(s)
	}
	return ok
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.text[p.pos:])
	p.pos += size
	return r
}

// span takes up to most bytes that are all in chars.
func (p *parser) span(chars string, most int) string {
	start := p.pos
	for p.more() && p.pos-start < most && strings.IndexByte(chars, p.text[p.pos]) >= 0 {
		p.pos++
	}
	return p.text[start:p.pos]
}

// descend counts one more level of nesting, until the function that it returns is called.
func (p *parser) descend(at int) func() {
	if p.depth++; p.depth > maxDepth {
		p.fail(at, fmt.Sprintf("nested more than %d deep", maxDepth))
	}
	return func() { p.depth-- }
}

// skipIgnored passes over comments and, in extended mode, white space.
func (p *parser) skipIgnored() {
	for p.more() {
		start := p.pos
		switch {
		case p.eat("(?#"):
			for !p.eat(")") {
				if !p.more() {
					p.fail(start, "missing )")
					return
				}
				p.eat(`\`)
				p.next()
			}
		case p.flags.extended && p.eat("#"):
			for p.more() && !p.eat("\n") {
				p.next()
			}
		case !p.flags.extended || p.span(" \t\n\r\f", 1) == "":
			return
		}
	}
}

func (p *parser) alternatives() *node {
	subs := []*node{p.sequence()}
	for p.eat("|") {
		subs = append(subs, p.sequence())
	}
	if len(subs) == 1 {
		return subs[0]
	}
	return alternate(subs...)
}

func (p *parser) sequence() *node {
	var subs []*node
	p.skipIgnored()
	for p.more() && !p.sees("|") && !p.sees(")") {
		origins := len(p.origins)
		item := p.primary()
		subs = append(subs, p.quantified(item))
		if subs[len(subs)-1] != item {
			p.forbidOrigins(origins)
		}
		p.skipIgnored()
	}
	if len(subs) == 1 {
		return subs[0]
	}
	return concat(subs...)
}

func (p *parser) primary() *node {
	start := p.pos
	if q, _ := p.quantifier(); q != nil {
		return p.fail(start, "nothing to repeat")
	}
	switch {
	case !p.more():
		return concat()
	case p.eat("("):
		return p.group(start)
	case p.eat("["):
		return p.bracket(start)
	case p.eat(`\`):
		return p.escape(start)
	case p.eat("^"):
		return anchor(lineStart())
	case p.eat("$"):
		return anchor(lineEnd())
	case p.flags.dotAll && p.eat("."):
		return class(anyChar())
	case p.eat("."):
		return class(notNewline())
	}
	return p.literal(start, p.next())
}

func anchor(n *node) *node {
	n.anchor = true
	return n
}

func (p *parser) literal(start int, r rune) *node {
	if p.flags.ignoreCase {
		return &node{op: opFolded, char: r, from: start, to: p.pos}
	}
	return class(ucd.Of(r))
}

// quantified applies the quantifiers that follow n. Each one repeats all that precedes it.
func (p *parser) quantified(n *node) *node {
	p.skipIgnored()
	start := p.pos
	q, possessive := p.quantifier()
	switch {
	case q == nil:
		return n
	case n.anchor || n.op == opAlternate && slices.ContainsFunc(n.subs, func(sub *node) bool { return sub.anchor }):
		return p.fail(start, "an assertion cannot be repeated")
	case (q.max > 1 || q.max == unbounded) && n.nullable():
		return p.fail(start, "repeating what can be empty is not supported")
	}
	defer p.descend(start)()
	if q.min == 1 && q.max == 1 {
		return p.quantified(n)
	}
	q.subs = []*node{n}
	if possessive {
		q = atomic(q)
	}
	return p.quantified(q)
}

// quantifier returns a repeat without its body, or nil if none stands here.
func (p *parser) quantifier() (q *node, possessive bool) {
	q = &node{op: opRepeat, max: unbounded}
	switch {
	case p.eat("?"):
		q.max = 1
	case p.eat("+"):
		q.min = 1
	case !p.eat("*"):
		return p.interval()
	}
	q.lazy = p.eat("?")
	return q, !q.lazy && p.eat("+")
}

// interval reads {n}, {n,}, {,m} or {n,m}. Any other brace is a literal.
func (p *parser) interval() (q *node, possessive bool) {
	const digits = "0123456789"
	start := p.pos
	if !p.eat("{") {
		return nil, false
	}
	low := p.span(digits, maxPattern)
	high := low
	ranged := p.eat(",")
	if ranged {
		high = p.span(digits, maxPattern)
	}
	if low+high == "" || !p.eat("}") {
		p.pos = start
		return nil, false
	}
	q = &node{op: opRepeat, min: p.count(start, "0"+low), max: unbounded}
	if high != "" {
		q.max = p.count(start, high)
	}
	if high != "" && q.min > q.max {
		q.min, q.max = q.max, q.min
		return q, true
	}
	// After {n} a question mark is a second quantifier, as a plus is after any interval.
	q.lazy = ranged && p.eat("?")
	return q, false
}

func (p *parser) count(at int, digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil || n > maxRepeat {
		p.fail(at, fmt.Sprintf("a count above %d is not supported", maxRepeat))
		return 0
	}
	return n
}
