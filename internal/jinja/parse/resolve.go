package parse

import (
	"slices"

	"github.com/tokgen/tokgen/internal/jinja"
)

// unsupportedFilters are those of Jinja that package jinja lacks.
var unsupportedFilters = []string{"filesizeformat", "pprint", "random", "slice", "striptags", "urlencode", "urlize", "wordwrap", "xmlattr"}

// A resolver gives each variable a slot, and checks what the grammar cannot.
//
// A name that a scope sets has a slot of its own there, which starts as a copy of the slot
// outside. Any other name is that of the nearest scope that sets it, or else the caller's.
type resolver struct {
	root   node
	scopes []map[string]int64 // the first is the template's
	used   map[int64]bool
	depth  int
	// soft counts the conditions around a node. Under one, Jinja lets an unknown filter pass
	// until it is reached.
	soft, loops int
}

func resolve(body node) node {
	r := resolver{root: node{Op: jinja.Template, Kids: []node{{}}}, scopes: []map[string]int64{{}}, used: map[int64]bool{}}
	checkHeight(&body, 0)
	r.visit(&body)
	r.root.Kids[0] = body
	return r.root
}

// checkHeight comes before any other walk. A chain such as a.b.c is read without recursion, so
// the parser has not bounded it.
func checkHeight(n *node, depth int) {
	checkDepth(n.Line, depth/8)
	for i := range n.Kids {
		checkHeight(&n.Kids[i], depth+1)
	}
}

func (r *resolver) declare(scope int, name string) int64 {
	r.scopes[scope][name] = r.root.N
	r.root.N++
	return r.root.N - 1
}

func (r *resolver) slot(name string) int64 {
	for _, names := range slices.Backward(r.scopes) {
		if slot, ok := names[name]; ok {
			r.used[slot] = true
			return slot
		}
	}
	r.root.Kids = append(r.root.Kids, node{Op: jinja.Var, Text: name, N: r.declare(0, name)})
	return r.root.N - 1
}

// targets returns the names that an assignment sets.
func targets(n node) (names []string) {
	if n.Op == jinja.Var {
		return []string{n.Text}
	}
	for i := 0; n.Op == jinja.TupleOf && i < len(n.Kids); i++ {
		names = append(names, targets(n.Kids[i])...)
	}
	return names
}

// assigned returns the names that a statement sets in its own scope.
func assigned(n node) (names []string) {
	if n.Op == jinja.Set {
		return targets(n.Kids[0])
	}
	for i := 0; (n.Op == jinja.If || n.Op == jinja.Block && n.Text == "") && i < len(n.Kids); i++ {
		names = append(names, assigned(n.Kids[i])...)
	}
	return names
}

// within resolves a body, which may be nil, and the nodes that first returns, in a new scope
// that has the given names.
func (r *resolver) within(names []string, body *node, first func()) {
	inner := map[string]int64{}
	var copies []node
	outside := func(name string) node { return node{Op: jinja.Var, N: r.slot(name)} }
	for _, name := range names {
		inner[name] = -1
	}
	if body != nil {
		body.Text = ""
		for _, name := range assigned(*body) {
			if _, known := inner[name]; !known {
				inner[name] = -1
				copies = append(copies, node{Op: jinja.Set, Text: name, Kids: []node{{Op: jinja.Var}, outside(name)}})
			}
		}
	}
	r.scopes = append(r.scopes, inner)
	for _, name := range names {
		r.declare(len(r.scopes)-1, name)
	}
	for i := range copies {
		copies[i].Kids[0].N = r.declare(len(r.scopes)-1, copies[i].Text)
		copies[i].Text = ""
	}
	first()
	if body != nil {
		r.visit(body)
		body.Kids = append(copies, body.Kids...)
	}
	r.scopes = r.scopes[:len(r.scopes)-1]
}

func (r *resolver) visit(n *node) {
	r.depth++
	defer func() { r.depth-- }()
	checkDepth(n.Line, r.depth/4)
	switch n.Op {
	case jinja.Var:
		n.N = r.slot(n.Text)
		return
	case jinja.For:
		r.loop(n)
		return
	case jinja.Macro:
		r.macro(n)
		return
	case jinja.Block:
		if n.Text != "" {
			r.within(nil, n, func() {})
			return
		}
	case jinja.If:
		r.soft++
		defer func() { r.soft-- }()
	case jinja.Capture:
		defer r.outsideLoops()()
	default:
		r.check(n)
	}
	for i := range n.Kids {
		r.visit(&n.Kids[i])
	}
}

func (r *resolver) check(n *node) {
	what := map[jinja.Op]string{jinja.Filter: "filter", jinja.Test: "test", jinja.Method: "method"}[n.Op]
	switch {
	case (n.Op == jinja.Break || n.Op == jinja.Continue) && r.loops == 0:
		failf(n.Line, "break and continue must stand directly in a loop")
	case what == "" || n.Implements():
	case n.Op == jinja.Method || n.Op == jinja.Filter && slices.Contains(unsupportedFilters, n.Text):
		failf(n.Line, "the %s %q is not supported", what, n.Text)
	case r.soft == 0:
		failf(n.Line, "there is no %s named %.40q", what, n.Text)
	}
}

func (r *resolver) outsideLoops() (restore func()) {
	loops := r.loops
	r.loops = 0
	return func() { r.loops = loops }
}

func (r *resolver) loop(n *node) {
	names := targets(n.Kids[0])
	r.visit(&n.Kids[1])
	if len(n.Kids) > 4 {
		r.within(names, nil, func() {
			r.visit(&n.Kids[4])
			r.visit(&n.Kids[5])
		})
	}
	r.loops++
	r.within(append(names, "loop"), &n.Kids[2], func() {
		r.visit(&n.Kids[0])
		n.N = 1 + r.scopes[len(r.scopes)-1]["loop"]
	})
	r.loops--
	if !r.used[n.N-1] {
		n.N = 0
	}
	r.visit(&n.Kids[3])
}

func mentions(n node, name string) bool {
	return n.Op == jinja.Var && n.Text == name || slices.ContainsFunc(n.Kids, func(kid node) bool { return mentions(kid, name) })
}

func (r *resolver) macro(n *node) {
	defer r.outsideLoops()()
	var names []string
	for _, param := range n.Kids[1:] {
		names = append(names, param.Text)
	}
	// A macro has these parameters if its body mentions them.
	for _, name := range []string{"varargs", "caller", "kwargs"} {
		if !mentions(n.Kids[0], name) || slices.Contains(names, name) {
			continue
		}
		param := node{Op: jinja.Var, Text: name}
		switch name {
		case "varargs":
			param = node{Op: jinja.Spread, Kids: []node{param}}
		case "kwargs":
			param = node{Op: jinja.Keywords, Kids: []node{param}}
		}
		names = append(names, name)
		n.Kids = append(n.Kids, param)
	}
	n.N = r.root.N
	r.within(names, &n.Kids[0], func() {
		for i := range n.Kids[1:] {
			param := &n.Kids[1+i]
			r.visit(param)
			if param.Op == jinja.Var && len(param.Kids) > 0 {
				r.visit(&param.Kids[0])
			}
		}
	})
	n.M = r.root.N
}
