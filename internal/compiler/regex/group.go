package regex

import "strings"

// group reads what follows an opening parenthesis at start.
func (p *parser) group(start int) *node {
	defer p.descend(start)()
	switch {
	case p.sees("*"):
		return p.fail(start, "callouts are not supported")
	case !p.eat("?"):
		return scope(p.groupBody(start))
	case p.eat(":"):
		return p.groupBody(start)
	case p.eat("="):
		return anchor(ahead(p.probedBody(start)))
	case p.eat("!"):
		return anchor(not(p.probedBody(start)))
	case p.eat(">"):
		return atomic(p.probedBody(start))
	case p.eat("<="):
		return anchor(ahead(p.lookbehind(start, p.probedBody(start))))
	case p.eat("<!"):
		return anchor(not(p.lookbehind(start, p.probedBody(start))))
	case p.eat("<"):
		return p.namedGroup(start, ">")
	case p.eat("'"):
		return p.namedGroup(start, "'")
	}
	return p.options(start)
}

// probedBody reads the body of a group that is decided by reading the text backwards,
// when it is not yet known where searches begin.
func (p *parser) probedBody(start int) *node {
	defer p.forbidOrigins(len(p.origins))
	return p.groupBody(start)
}

func (p *parser) forbidOrigins(allowed int) {
	if len(p.origins) > allowed {
		p.fail(p.origins[allowed], `\G is not supported in a lookaround, an atomic group or a repeat`)
	}
}

func (p *parser) groupBody(start int) *node {
	n := p.alternatives()
	if !p.eat(")") {
		return p.fail(start, "missing )")
	}
	return n
}

func (p *parser) namedGroup(start int, closer string) *node {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	if p.span(letters, 1) == "" || p.span(letters+"0123456789", maxPattern) == "" && !p.more() || !p.eat(closer) {
		return p.fail(start, "a group's name must be an ASCII identifier")
	}
	return scope(p.groupBody(start))
}

// options reads (?imx-imx:body) or (?imx-imx). The second form takes all the rest of the
// enclosing group as its body, alternatives included.
func (p *parser) options(start int) *node {
	letters := p.span("imx-", maxPattern)
	scoped := p.eat(":")
	if letters == "" || !scoped && !p.eat(")") {
		return p.fail(start, "unsupported group or option")
	}
	defer func(outer flags) { p.flags = outer }(p.flags)
	on, off, _ := strings.Cut(letters, "-")
	set := func(flag *bool, letter string) {
		*flag = (*flag || strings.Contains(on, letter)) && !strings.Contains(off, letter)
	}
	set(&p.flags.ignoreCase, "i")
	set(&p.flags.dotAll, "m")
	set(&p.flags.extended, "x")
	if scoped {
		return scope(p.groupBody(start))
	}
	return scope(p.alternatives())
}

// lookbehind returns the assertion that body ends here.
func (p *parser) lookbehind(start int, body *node) *node {
	switch {
	case body.anchor:
		return body
	case body.op == opClass:
		return behind(body.set)
	case body.op == opFolded:
		return behind(foldings().cases(body.char))
	case body.op == opScope:
		return p.lookbehind(start, body.subs[0])
	case body.op == opAlternate:
		either := alternate()
		for _, sub := range body.subs {
			either.subs = append(either.subs, p.lookbehind(start, sub))
		}
		return either
	}
	return p.fail(start, "only one character of lookbehind is supported")
}
