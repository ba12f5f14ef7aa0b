package pattern

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/tables/ucd"
)

type kind uint8

const (
	oneOf kind = iota // a character of set
	sequence
	choice
	repeat
	group
	sameAs // the text of group n
	ahead
	behind
	atomic
	edge
	start
	end
)

const unbounded = -1

type node struct {
	kind          kind
	subs          []*node
	set           ucd.Set
	n             int // of a group, from zero
	min, max      int
	lazy, negated bool
}

func anyChar() ucd.Set { return ucd.Set{}.Complement() }

func char(r rune) *node { return &node{kind: oneOf, set: ucd.Of(r)} }

func join(k kind, subs ...*node) *node { return &node{kind: k, subs: subs} }

// A fault ends a compilation.
type fault string

func (f fault) Error() string { return string(f) }

type parser struct {
	pattern, rest string
	groups        []string
	referred      bool // the pattern reads a group's text again
	depth         int
	flags
}

type flags struct{ multiline, dotStopsAtLine bool }

func (p *parser) failf(format string, args ...any) {
	at := utf8.RuneCountInString(p.pattern[:len(p.pattern)-len(p.rest)])
	panic(fault(fmt.Sprintf(format, args...) + ", at character " + strconv.Itoa(at)))
}

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

// takeMatch returns the groups of an anchored expression, or nil.
func (p *parser) takeMatch(re *regexp.Regexp) []string {
	groups := re.FindStringSubmatch(p.rest)
	if groups != nil {
		p.rest = p.rest[len(groups[0]):]
	}
	return groups
}

func (p *parser) next() rune {
	if p.rest == "" {
		p.failf("the pattern ends too soon")
	}
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) whole() *node {
	n := p.choice()
	if p.rest != "" {
		p.failf("a ) has no (")
	}
	return n
}

func (p *parser) choice() *node {
	n := join(choice, p.sequence())
	for p.take("|") {
		n.subs = append(n.subs, p.sequence())
	}
	if len(n.subs) == 1 {
		return n.subs[0]
	}
	return n
}

func (p *parser) sequence() *node {
	n := join(sequence)
	for p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')' {
		n.subs = append(n.subs, p.quantified(p.atom()))
	}
	if len(n.subs) == 1 {
		return n.subs[0]
	}
	return n
}

var (
	counts     = regexp.MustCompile(`^\{(?:(\d+)|(\d*),(\d*))\}`)
	fuzzy      = regexp.MustCompile(`^\{(?:\d+<=?|\d*)[deis](?:[<+,:][^}]*)?\}`)
	groupName  = regexp.MustCompile(`^\?P?<([\pL_][\pL\d_]*)>`)
	groupAgain = regexp.MustCompile(`^\?P=([\pL_][\pL\d_]*)\)`)
	setFlags   = regexp.MustCompile(`^\?([msu]*)(?:-([ms]+))?([:)])`)
)

func (p *parser) quantified(sub *node) *node {
	n := &node{kind: repeat, subs: []*node{sub}, max: unbounded}
	switch {
	case p.take("*"):
	case p.take("+"):
		n.min = 1
	case p.take("?"):
		n.max = 1
	default:
		m := p.takeMatch(counts)
		if m == nil {
			return sub
		}
		n.min = p.count(m[1]+m[2], 0)
		n.max = p.count(m[1]+m[3], unbounded)
	}
	if n.max != unbounded && n.max < n.min {
		p.failf("a repeat's counts are in the wrong order")
	}
	if least, _ := sub.width(); least == 0 && n.max != 1 {
		p.failf("a repeat of what may be empty is not supported")
	}
	if p.take("+") {
		return join(atomic, n)
	}
	n.lazy = p.take("?")
	return n
}

func (p *parser) count(digits string, otherwise int) int {
	if digits == "" {
		return otherwise
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n > maxSteps {
		p.failf("a repeat of more than %d is not supported", maxSteps)
	}
	return n
}

func (p *parser) atom() *node {
	switch {
	case strings.IndexByte("*+?", p.rest[0]) >= 0 || counts.MatchString(p.rest):
		p.failf("there is nothing to repeat")
	case p.rest[0] == '{' && fuzzy.MatchString(p.rest):
		p.failf("fuzzy matching is not supported")
	}
	switch r := p.next(); r {
	case '(':
		return p.parenthesis()
	case '[':
		return &node{kind: oneOf, set: p.bracket()}
	case '\\':
		return p.escape()
	case '.':
		if p.dotStopsAtLine {
			return &node{kind: oneOf, set: ucd.Of('\n').Complement()}
		}
		return &node{kind: oneOf, set: anyChar()}
	case '^':
		if p.multiline {
			return join(choice, join(start), join(behind, char('\n')))
		}
		return join(start)
	case '$':
		if p.multiline {
			return join(choice, join(end), join(ahead, char('\n')))
		}
		return join(choice, join(end), join(ahead, join(sequence, char('\n'), join(end))))
	default:
		return char(r)
	}
}

func (p *parser) parenthesis() *node {
	for opener, n := range map[string]node{
		"?=": {kind: ahead}, "?!": {kind: ahead, negated: true}, "?>": {kind: atomic},
		"?<=": {kind: behind}, "?<!": {kind: behind, negated: true},
	} {
		if p.take(opener) {
			n.subs = []*node{p.inside(p.flags)}
			return &n
		}
	}
	if m := p.takeMatch(groupAgain); m != nil {
		return p.reference(slices.Index(p.groups, m[1]))
	}
	if m := p.takeMatch(setFlags); m != nil {
		set := flags{
			multiline:      strings.Contains(m[1], "m") || p.multiline && !strings.Contains(m[2], "m"),
			dotStopsAtLine: strings.Contains(m[2], "s") || p.dotStopsAtLine && !strings.Contains(m[1], "s"),
		}
		if m[3] == ":" {
			return p.inside(set)
		}
		p.flags = set
		return join(sequence)
	}
	name := ""
	if m := p.takeMatch(groupName); m != nil {
		name = m[1]
	} else if strings.HasPrefix(p.rest, "?") {
		p.failf("a group that starts with (%.3s is not supported", p.rest)
	}
	// Groups of one name are one group.
	n := &node{kind: group, n: slices.Index(p.groups, name)}
	if name == "" || n.n < 0 {
		n.n = len(p.groups)
		p.groups = append(p.groups, name)
	}
	n.subs = []*node{p.inside(p.flags)}
	return n
}

// inside reads the rest of a group.
func (p *parser) inside(within flags) *node {
	p.depth++
	if p.depth > maxDepth {
		p.failf("groups lie more than %d deep", maxDepth)
	}
	outer := p.flags
	p.flags = within
	n := p.choice()
	if !p.take(")") {
		p.failf("a ( has no )")
	}
	p.flags = outer
	p.depth--
	return n
}

func (p *parser) reference(n int) *node {
	if n < 0 || n >= len(p.groups) {
		p.failf("no such group comes before")
	}
	p.referred = true
	return &node{kind: sameAs, n: n}
}

// width returns the fewest characters that n reads, and whether it always reads as many.
func (n *node) width() (least int, fixed bool) {
	switch n.kind {
	case oneOf:
		return 1, true
	case sameAs:
		return 0, false
	case ahead, behind, edge, start, end:
		return 0, true
	case repeat:
		least, fixed = n.subs[0].width()
		return min(least*n.min, maxSteps), fixed && n.min == n.max
	}
	fixed = true
	for i, sub := range n.subs {
		w, f := sub.width()
		if n.kind == choice && i > 0 {
			f = f && w == least
			least = min(least, w)
		} else {
			least += w
		}
		fixed = fixed && f
	}
	return least, fixed
}
