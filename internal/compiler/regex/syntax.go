package regex

import (
	"slices"

	"github.com/tokgen/tokgen/tables/ucd"
)

// An op is a kind of node. Anchors, possessives and case folding are spelled with these.
type op uint8

const (
	opClass     op = iota // one character of set
	opConcat              // subs in order
	opAlternate           // the first of subs that leads to a match
	opRepeat              // subs[0], min to max times
	opAtomic              // the first way to match subs[0], and no other
	opAhead               // subs[0] matches here, or does not if negated
	opBehind              // the previous character is in set
	opOrigin              // the search began here: at the end of the last match, or the start of the text
	opScope               // subs[0], which folds apart from its neighbours; foldLiterals removes it
	opFolded              // char in any case; foldLiterals replaces it
)

const unbounded = -1

// A node is a parsed pattern.
type node struct {
	op            op
	subs          []*node
	set           ucd.Set
	char          rune
	from, to      int // where char stands in the pattern
	min, max      int
	lazy, negated bool
	anchor        bool // an assertion as the pattern wrote it, which takes no quantifier
}

func class(set ucd.Set) *node       { return &node{op: opClass, set: set} }
func concat(subs ...*node) *node    { return &node{op: opConcat, subs: subs} }
func alternate(subs ...*node) *node { return &node{op: opAlternate, subs: subs} }
func atomic(sub *node) *node        { return &node{op: opAtomic, subs: []*node{sub}} }
func scope(sub *node) *node         { return &node{op: opScope, subs: []*node{sub}} }
func ahead(sub *node) *node         { return &node{op: opAhead, subs: []*node{sub}} }
func not(sub *node) *node           { return &node{op: opAhead, subs: []*node{sub}, negated: true} }
func behind(set ucd.Set) *node      { return &node{op: opBehind, set: set} }

func anyChar() ucd.Set    { return ucd.Set{}.Complement() }
func notNewline() ucd.Set { return ucd.Of('\n').Complement() }

func textStart() *node { return not(behind(anyChar())) }
func textEnd() *node   { return not(class(anyChar())) }
func lineEnd() *node   { return not(class(notNewline())) }

// lineStart does not hold after a line feed that ends the text.
func lineStart() *node {
	return alternate(textStart(), concat(behind(ucd.Of('\n')), not(textEnd())))
}

func lastLineEnd() *node {
	return alternate(textEnd(), ahead(concat(class(ucd.Of('\n')), textEnd())))
}

func wordBoundary() *node {
	word := ucd.BareWord()
	return alternate(concat(behind(word), not(class(word))), concat(not(behind(word)), ahead(class(word))))
}

func lineBreak() *node {
	crlf := concat(class(ucd.Of('\r')), class(ucd.Of('\n')))
	return atomic(alternate(crlf, class(ucd.Of('\n', '\v', '\f', '\r', 0x85, 0x2028, 0x2029))))
}

// nullable reports whether n can match without taking a character.
func (n *node) nullable() bool {
	switch n.op {
	case opClass, opFolded:
		return false
	case opAhead, opBehind, opOrigin:
		return true
	case opAlternate:
		return slices.ContainsFunc(n.subs, (*node).nullable)
	case opRepeat:
		return n.min == 0 || n.subs[0].nullable()
	}
	return !slices.ContainsFunc(n.subs, func(sub *node) bool { return !sub.nullable() })
}
