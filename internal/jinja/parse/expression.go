package parse

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/jinja"
)

// tuple reads items with commas between them. One item without a comma is no tuple.
func (p *parser) tuple(item func() node) node {
	first := item()
	if !p.at(",") {
		return first
	}
	n := p.node(jinja.TupleOf, first)
	for p.skip(",") && !p.at("}}", "%}", ")", "]", "in", "=") {
		n.Kids = append(n.Kids, item())
	}
	return n
}

// list reads items up to a closing bracket.
func (p *parser) list(closer string, item func()) {
	for !p.at(closer) {
		item()
		if !p.skip(",") {
			break
		}
	}
	p.expect(closer)
}

func (p *parser) expression() node {
	defer p.nest()()
	n := p.or()
	for p.skip("if") {
		n = p.node(jinja.If, p.or(), n, node{})
		if p.skip("else") {
			n.Kids[2] = p.expression()
		}
	}
	return n
}

// chain reads operands with any of the operators between them, which bind to the left.
func (p *parser) chain(op jinja.Op, operand func() node, operators ...string) node {
	n := operand()
	for joined := false; p.at(operators...); joined = true {
		switch sign := p.next().text; {
		case joined && (sign == "+" && n.Op == jinja.Add || sign == "~"):
			n.Kids = append(n.Kids, operand())
		case sign == "+":
			n = p.node(jinja.Add, n, operand())
		case op == jinja.Arith:
			n = p.named(op, sign, n, operand())
		default:
			n = p.node(op, n, operand())
		}
	}
	return n
}

func (p *parser) or() node      { return p.chain(jinja.Or, p.and, "or") }
func (p *parser) and() node     { return p.chain(jinja.And, p.not, "and") }
func (p *parser) sum() node     { return p.chain(jinja.Arith, p.concat, "+", "-") }
func (p *parser) concat() node  { return p.chain(jinja.Concat, p.product, "~") }
func (p *parser) product() node { return p.chain(jinja.Arith, p.power, "*", "/", "//", "%") }
func (p *parser) power() node   { return p.chain(jinja.Arith, p.filters, "**") }

func (p *parser) not() node {
	if p.skip("not") {
		defer p.nest()()
		return p.node(jinja.Not, p.not())
	}
	n := p.node(jinja.Compare, p.sum())
	for p.at("==", "!=", "<", "<=", ">", ">=", "in") || p.at("not") && p.peek(1).is("in") {
		op := p.next().text
		if op == "not" {
			op += " " + p.next().text
		}
		n.Kids = append(n.Kids, p.named(jinja.Keyword, op, p.sum()))
	}
	if len(n.Kids) == 1 {
		return n.Kids[0]
	}
	return n
}

func (p *parser) filters() node {
	n := p.unary()
	for {
		switch {
		case p.skip("|"):
			n = p.filter(n)
		case p.skip("is"):
			n = p.test(n)
		case p.at("("):
			n = p.call(n)
		default:
			return n
		}
	}
}

func (p *parser) unary() node {
	if !p.at("-", "+") {
		return p.postfix()
	}
	defer p.nest()()
	if p.next().text == "+" {
		return p.unary()
	}
	return p.node(jinja.Negate, p.unary())
}

func (p *parser) filter(value node) node {
	n := p.named(jinja.Filter, p.name(), value)
	if p.at("(") {
		n.Kids = append(n.Kids, p.arguments()...)
	}
	return n
}

func (p *parser) test(value node) node {
	negated := p.skip("not")
	n := p.named(jinja.Test, p.name(), value)
	switch t := p.peek(0); {
	case t.is("("):
		n.Kids = append(n.Kids, p.arguments()...)
	case t.kind >= name && !t.is("else", "or", "and") || t.is("[", "{"):
		n.Kids = append(n.Kids, p.postfix())
	}
	if negated {
		return p.node(jinja.Not, n)
	}
	return n
}

func (p *parser) postfix() node {
	n := p.primary()
	for {
		switch {
		case p.at(".") && p.peek(1).kind == number:
			p.next()
			n = p.node(jinja.Index, n, p.primary())
		case p.skip("."):
			n = p.named(jinja.Attr, p.name(), n)
		case p.skip("["):
			n = p.subscript(n)
		case p.at("("):
			n = p.call(n)
		default:
			return n
		}
	}
}

func (p *parser) subscript(value node) node {
	n := p.node(jinja.Slice, value, node{}, node{}, node{})
	for i := 1; i < len(n.Kids) && (i == 1 || p.skip(":")); i++ {
		if !p.at(":", "]") {
			n.Kids[i] = p.tuple(p.expression)
		}
		if i == 1 && !p.at(":") {
			n.Op, n.Kids = jinja.Index, n.Kids[:2]
		}
	}
	p.expect("]")
	return n
}

func (p *parser) call(function node) node {
	if function.Op == jinja.Attr {
		return p.named(jinja.Method, function.Text, append(function.Kids, p.arguments()...)...)
	}
	return p.node(jinja.Call, append([]node{function}, p.arguments()...)...)
}

// arguments returns the positional ones first.
func (p *parser) arguments() []node {
	var positional, named []node
	p.expect("(")
	p.list(")", func() {
		switch {
		case p.skip("*"):
			positional = append(positional, p.node(jinja.Spread, p.expression()))
		case p.skip("**"):
			named = append(named, p.node(jinja.Keywords, p.expression()))
		case p.peek(0).kind == name && p.peek(1).is("="):
			key := p.name()
			p.next()
			named = append(named, p.named(jinja.Keyword, key, p.expression()))
		default:
			positional = append(positional, p.expression())
		}
	})
	return slices.Concat(positional, named)
}

func (p *parser) primary() node {
	n := p.node(jinja.TupleOf)
	item := func() { n.Kids = append(n.Kids, p.expression()) }
	switch t := p.peek(0); {
	case t.kind == quoted:
		var text strings.Builder
		for p.peek(0).kind == quoted {
			text.WriteString(p.next().text)
		}
		n.Op, n.Text = jinja.StringConst, text.String()
	case t.kind == number:
		n = literalNumber(p.next())
	case t.is("true", "True", "false", "False"):
		n.Op = jinja.BoolConst
		if p.next().is("true", "True") {
			n.N = 1
		}
	case p.skip("none"), p.skip("None"):
		n.Op = jinja.NoneConst
	case t.kind == name:
		n.Op, n.Text = jinja.Var, p.name()
	case p.skip("("):
		if !p.at(")") {
			n = p.tuple(p.expression)
		}
		p.expect(")")
	case p.skip("["):
		n.Op = jinja.ListOf
		p.list("]", item)
	case p.skip("{"):
		n.Op = jinja.DictOf
		p.list("}", func() {
			item()
			p.expect(":")
			item()
		})
	default:
		p.want("an expression")
	}
	return n
}

func literalNumber(t token) node {
	if n, err := strconv.ParseInt(t.text, 0, 64); err == nil {
		return node{Op: jinja.IntConst, N: n}
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(t.text, "_", ""), 64)
	if err != nil || !strings.ContainsAny(t.text, ".eE") {
		failf(t.line, "the number %.40s is out of range", t.text)
	}
	return node{Op: jinja.FloatConst, N: int64(math.Float64bits(f))}
}
