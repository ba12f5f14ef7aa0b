package jinja

import (
	"slices"
	"strconv"
)

// damage says what is wrong with a stored tree. It is panicked with, and Decode recovers it.
type damage string

const (
	leastNodeSize = 2 // bytes
	// maxTreeDepth is beyond that of any tree from package parse, which allows four nodes for
	// each level of a template's nesting.
	maxTreeDepth = 8 * MaxDepth

	cutShort damage = "it is cut short"
)

// A shape checks that a decoded tree is one that package parse could have made. The machine
// relies on it: it indexes kids and slots without a test, and has no case for an op that is
// unknown or out of place.
type shape struct {
	slots int64 // of the template
}

// checkRoot takes the size of the stored form. No template has more slots than that.
func checkRoot(root *Node, size int) {
	root.mustBe(Block)
	root.must(len(root.Kids) >= 2)
	tokens := &root.Kids[0]
	tokens.mustBe(Block)
	each(tokens.Kids, func(token *Node) {
		token.mustBe(Keyword)
		token.mustHave(func(text *Node) {
			text.mustBe(StringConst)
			text.mustHave()
		})
	})
	each(root.Kids[1:], func(template *Node) {
		template.mustBe(Template)
		template.must(template.N >= 0 && template.N <= int64(size))
		s := shape{slots: template.N}
		template.mustHaveList(s.statement, s.variable)
	})
}

func (n *Node) damage(what string) damage {
	return damage("op " + strconv.Itoa(int(n.Op)) + " on line " + strconv.Itoa(n.Line) + " " + what)
}

func (n *Node) misplaced() damage { return n.damage("is unknown or out of place") }

func (n *Node) must(holds bool) {
	if !holds {
		panic(n.damage("has the wrong parts"))
	}
}

func (n *Node) mustBe(op Op) {
	if n.Op != op {
		panic(n.misplaced())
	}
}

// mustHave wants one kid for each check.
func (n *Node) mustHave(checks ...func(*Node)) {
	n.must(len(n.Kids) == len(checks))
	for i, check := range checks {
		check(&n.Kids[i])
	}
}

// mustHaveList wants one kid, and then any number of others.
func (n *Node) mustHaveList(first, others func(*Node)) {
	n.must(len(n.Kids) > 0)
	first(&n.Kids[0])
	each(n.Kids[1:], others)
}

func each(nodes []Node, check func(*Node)) {
	for i := range nodes {
		check(&nodes[i])
	}
}

func (s shape) statement(n *Node) {
	switch n.Op {
	case Nothing, Break, Continue:
		n.mustHave()
	case Block:
		each(n.Kids, s.statement)
	case Generation:
		n.mustHave(s.statement)
	case Output:
		n.mustHave(s.expression)
	case If:
		n.mustHave(s.expression, s.statement, s.statement)
	case For:
		n.must(n.N >= 0 && n.N <= s.slots)
		if len(n.Kids) > 4 {
			n.mustHave(s.target, s.expression, s.statement, s.statement, s.target, s.expression)
		} else {
			n.mustHave(s.target, s.expression, s.statement, s.statement)
		}
	case Set:
		n.mustHave(s.target, s.expression)
	default:
		panic(n.misplaced())
	}
}

func (s shape) expression(n *Node) {
	switch n.Op {
	case Nothing, StringConst, IntConst, FloatConst, BoolConst, NoneConst:
		n.mustHave()
	case Var:
		s.variable(n)
	case Attr, Not, Negate:
		n.mustHave(s.expression)
	case Index, And, Or:
		n.mustHave(s.expression, s.expression)
	case Arith:
		n.must(slices.Contains([]string{"-", "*", "/", "//", "%", "**"}, n.Text))
		n.mustHave(s.expression, s.expression)
	case If:
		n.mustHave(s.expression, s.expression, s.expression)
	case Slice:
		n.mustHave(s.expression, s.expression, s.expression, s.expression)
	case ListOf, TupleOf:
		each(n.Kids, s.expression)
	case DictOf:
		n.must(len(n.Kids)%2 == 0)
		each(n.Kids, s.expression)
	case Add, Concat:
		n.must(len(n.Kids) >= 2)
		each(n.Kids, s.expression)
	case Compare:
		n.must(len(n.Kids) >= 2)
		n.mustHaveList(s.expression, s.comparison)
	case Call, Method, Filter, Test:
		n.mustHaveList(s.expression, s.argument)
	case Macro:
		n.must(0 <= n.N && n.N <= n.M && n.M <= s.slots)
		n.mustHaveList(s.statement, s.parameter)
	case Capture:
		n.mustHave(s.statement)
	default:
		panic(n.misplaced())
	}
}

func (s shape) slot(n *Node) {
	n.mustBe(Var)
	n.must(n.N >= 0 && n.N < s.slots)
}

func (s shape) variable(n *Node) {
	s.slot(n)
	n.mustHave()
}

func (s shape) target(n *Node) {
	switch n.Op {
	case Attr:
		n.mustHave(s.variable)
	case TupleOf:
		each(n.Kids, s.target)
	default:
		s.variable(n)
	}
}

func (s shape) comparison(n *Node) {
	n.mustBe(Keyword)
	n.must(slices.Contains([]string{"==", "!=", "<", "<=", ">", ">=", "in", "not in"}, n.Text))
	n.mustHave(s.expression)
}

func (s shape) argument(n *Node) {
	switch n.Op {
	case Keyword, Spread, Keywords:
		n.mustHave(s.expression)
	default:
		s.expression(n)
	}
}

func (s shape) parameter(n *Node) {
	switch n.Op {
	case Spread, Keywords:
		n.mustHave(s.variable)
	default:
		s.slot(n)
		n.must(len(n.Kids) <= 1)
		each(n.Kids, s.expression)
	}
}
