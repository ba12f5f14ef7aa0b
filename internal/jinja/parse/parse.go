// Package parse turns the text of a chat template into the tree that package jinja runs.
package parse

import (
	"fmt"
	"slices"

	"github.com/tokgen/tokgen/internal/jinja"
)

// MaxSize is the longest template, in bytes.
const MaxSize = 1 << 20

type node = jinja.Node

// Template parses and checks a template. An error starts with its line.
func Template(source string) (root jinja.Node, err error) {
	if len(source) > MaxSize {
		return root, fmt.Errorf("the template is larger than the limit of %d MiB", MaxSize>>20)
	}
	defer func() {
		if r := recover(); r != nil {
			err = r.(syntaxError).error
		}
	}()
	p := parser{tokens: lex(source)}
	return resolve(p.body()), nil
}

// Literals returns every text that a template spells out.
func Literals(n *jinja.Node) (texts []string) {
	if n.Op == jinja.StringConst {
		return []string{n.Text}
	}
	for i := range n.Kids {
		texts = append(texts, Literals(&n.Kids[i])...)
	}
	return texts
}

type syntaxError struct{ error }

func failf(line int, format string, args ...any) {
	panic(syntaxError{fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))})
}

type parser struct {
	tokens []token
	depth  int
}

func (p *parser) peek(i int) token { return p.tokens[min(i, len(p.tokens)-1)] }

func (p *parser) next() token {
	t := p.tokens[0]
	if len(p.tokens) > 1 {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (t token) is(texts ...string) bool {
	return (t.kind == mark || t.kind == name) && slices.Contains(texts, t.text)
}

func (p *parser) at(texts ...string) bool { return p.peek(0).is(texts...) }

func (p *parser) skip(text string) bool {
	found := p.at(text)
	if found {
		p.next()
	}
	return found
}

func (p *parser) want(what string) {
	if t := p.peek(0); t.kind != endOfTemplate {
		failf(t.line, "want %s, found %.40q", what, t.text)
	}
	failf(p.peek(0).line, "want %s, found the end of the template", what)
}

func (p *parser) expect(text string) {
	if !p.skip(text) {
		p.want(text)
	}
}

func (p *parser) name() string {
	if p.peek(0).kind != name {
		p.want("a name")
	}
	return p.next().text
}

func (p *parser) node(op jinja.Op, kids ...node) node {
	return node{Op: op, Line: p.peek(0).line, Kids: kids}
}

func (p *parser) named(op jinja.Op, text string, kids ...node) node {
	return node{Op: op, Line: p.peek(0).line, Text: text, Kids: kids}
}

// nest counts a level until what it returns is called.
func (p *parser) nest() func() {
	p.depth++
	checkDepth(p.peek(0).line, p.depth)
	return func() { p.depth-- }
}

func checkDepth(line, depth int) {
	if depth > jinja.MaxDepth {
		failf(line, "nested deeper than the limit of %d levels", jinja.MaxDepth)
	}
}

// body reads statements up to a tag with one of the given names, and stops before that name.
func (p *parser) body(ends ...string) node {
	defer p.nest()()
	block := p.node(jinja.Block)
	for {
		switch t := p.next(); {
		case t.kind == endOfTemplate && len(ends) > 0:
			p.want(ends[len(ends)-1])
		case t.kind == endOfTemplate, t.is("{%") && p.at(ends...):
			return block
		case t.kind == data:
			block.Kids = append(block.Kids, node{Op: jinja.Output, Kids: []node{{Op: jinja.StringConst, Text: t.text}}})
		case t.is("{{"):
			block.Kids = append(block.Kids, node{Op: jinja.Output, Line: t.line, Kids: []node{p.tuple(p.expression)}})
			p.expect("}}")
		default:
			n := p.statement()
			n.Line = t.line
			block.Kids = append(block.Kids, n)
			p.expect("%}")
		}
	}
}

// inner reads the end of a tag, and then a body.
func (p *parser) inner(ends ...string) node {
	p.skip(":")
	p.expect("%}")
	return p.body(ends...)
}

// scoped is inner for a body whose variables end with it. It takes the closing tag's name too.
func (p *parser) scoped(end string, first ...node) node {
	body := p.inner(end)
	p.next()
	return scope(append(first, body.Kids...)...)
}

// scope marks a block for resolve.
func scope(statements ...node) node { return node{Op: jinja.Block, Text: "scope", Kids: statements} }

func (p *parser) statement() node {
	t := p.peek(0)
	switch p.name() {
	case "if":
		return p.ifStatement()
	case "for":
		return p.forStatement()
	case "set":
		target := p.tuple(p.target)
		if p.skip("=") {
			return p.node(jinja.Set, target, p.tuple(p.expression))
		}
		return p.node(jinja.Set, target, p.filtered(p.skip("|"), "endset"))
	case "filter":
		return p.node(jinja.Output, p.filtered(true, "endfilter"))
	case "macro":
		name := p.name()
		return p.node(jinja.Set, p.named(jinja.Var, name), p.macro(name, p.parameters(), "endmacro"))
	case "call":
		return p.callStatement()
	case "with":
		return p.withStatement()
	case "generation":
		return p.node(jinja.Generation, p.scoped("endgeneration"))
	case "print":
		return p.node(jinja.Output, p.expression())
	case "break":
		return p.node(jinja.Break)
	case "continue":
		return p.node(jinja.Continue)
	case "include", "import", "from", "extends", "block", "autoescape", "do":
		failf(t.line, "the tag %q is not supported", t.text)
	default:
		failf(t.line, "unexpected tag %.40q", t.text)
	}
	return node{}
}

func (p *parser) ifStatement() node {
	defer p.nest()()
	n := p.node(jinja.If, p.tuple(p.or), p.inner("elif", "else", "endif"), node{})
	switch t := p.next(); t.text {
	case "elif":
		n.Kids[2] = p.ifStatement()
		n.Kids[2].Line = t.line
	case "else":
		n.Kids[2] = p.inner("endif")
		p.next()
	}
	return n
}

func (p *parser) forStatement() node {
	target := p.tuple(p.target)
	p.expect("in")
	n := p.node(jinja.For, target, p.tuple(p.or), node{}, node{})
	if p.skip("if") {
		n.Kids = append(n.Kids, clone(target), p.expression())
	}
	if p.at("recursive") {
		failf(p.peek(0).line, "a recursive loop is not supported")
	}
	n.Kids[2] = p.inner("else", "endfor")
	if p.next().text == "else" {
		n.Kids[3] = p.scoped("endfor")
	}
	return n
}

func clone(n node) node {
	n.Kids = slices.Clone(n.Kids)
	for i, kid := range n.Kids {
		n.Kids[i] = clone(kid)
	}
	return n
}

func (p *parser) target() node {
	defer p.nest()()
	if p.skip("(") {
		n := p.tuple(p.target)
		p.expect(")")
		return n
	}
	n := p.named(jinja.Var, p.name())
	if p.skip(".") {
		return p.named(jinja.Attr, p.name(), n)
	}
	return n
}

// filtered reads any filters, and then the body whose output they apply to.
func (p *parser) filtered(filters bool, end string) node {
	body := make([]node, 1)
	n := node{Op: jinja.Capture, Kids: body}
	for ; filters; filters = p.skip("|") {
		n = p.filter(n)
	}
	body[0] = p.scoped(end)
	return n
}

func (p *parser) parameters() (params []node) {
	p.expect("(")
	p.list(")", func() {
		param := p.named(jinja.Var, p.name())
		if p.skip("=") {
			param.Kids = []node{p.expression()}
		}
		params = append(params, param)
	})
	return params
}

func (p *parser) macro(name string, params []node, end string) node {
	body := p.inner(end)
	p.next()
	return p.named(jinja.Macro, name, append([]node{body}, params...)...)
}

func (p *parser) callStatement() node {
	var params []node
	if p.at("(") {
		params = p.parameters()
	}
	call := p.expression()
	if call.Op != jinja.Call && call.Op != jinja.Method {
		p.want("a call")
	}
	call.Kids = append(call.Kids, p.named(jinja.Keyword, "caller", p.macro("caller", params, "endcall")))
	return p.node(jinja.Output, call)
}

func (p *parser) withStatement() node {
	targets, values := p.node(jinja.TupleOf), p.node(jinja.TupleOf)
	for more := !p.at("%}"); more; more = p.skip(",") {
		targets.Kids = append(targets.Kids, p.target())
		p.expect("=")
		values.Kids = append(values.Kids, p.expression())
	}
	return p.scoped("endwith", p.node(jinja.Set, targets, values))
}
