package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/tokgen/tokgen/internal/compiler/plan/matcher"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
)

// rereadLimit is how many times over a machine may read a text before it gives up.
const rereadLimit = 8

// machines writes the automata, and returns their names.
func (o *output) machines() (funcs []jen.Code) {
	if len(o.Automata) == 0 {
		return nil
	}
	f, names := o.stamped(""), unit.Names{}
	f.ImportName("math/bits", "bits")
	for _, a := range o.Automata {
		m, name := matcher.Unroll(a), names.Next("appendMatches")
		funcs = append(funcs, jen.Id(name))
		f.Commentf("%s is the automaton of this pattern, with a labelled block for each state:", name)
		f.Comment("//\n//\t" + m.Pattern + "\n//")
		f.Comment("It appends the start and end of each match, and returns how far it has searched.")
		f.Func().Id(name).Params(jen.Id("dst").Index().Uint32(), jen.Id("atoms").Index().Byte()).
			Params(jen.Index().Uint32(), jen.Int()).BlockFunc(fsm{m}.body).Line()
	}
	o.addGo("automata.go", f)
	return funcs
}

// fsm prints one machine. Its code has the current offset in i, that of the run's first
// character in start, and the last place where a match could end in end.
type fsm struct{ *matcher.Machine }

func (m fsm) atom(symbol int) *jen.Statement { return jen.Id("atom" + m.Symbols[symbol].Name) }

func (m fsm) goesTo(label string) bool {
	return slices.ContainsFunc(m.Blocks, func(b matcher.Block) bool {
		return slices.ContainsFunc(b.Cases, func(c matcher.Case) bool { return c.Goto == label })
	})
}

func (m fsm) body(g *jen.Group) {
	g.Const().DefsFunc(func(g *jen.Group) {
		for i, s := range m.Symbols[:len(m.Symbols)-1] {
			if s.Name != "" {
				g.Add(m.atom(i)).Op("=").Lit(i).Comment(s.Members)
			}
		}
	})
	g.Var().List(jen.Id("i"), jen.Id("start")).Int()
	if m.goesTo(matcher.Back) {
		g.List(jen.Id("end"), jen.Id("spare")).Op(":=").List(jen.Lit(0), jen.Lit(rereadLimit).Op("*").Int64().Call(jen.Len(jen.Id("atoms"))))
	}
	if m.goesTo(matcher.Matched) {
		g.Goto().Id(matcher.Search)
		blockLabel(g, matcher.Matched)
		g.Add(appendMatch("i"))
	}
	blockLabel(g, matcher.Search)
	if len(m.Openings) > 1 {
		g.If(jen.Id("i").Op("==").Lit(0)).Block(jen.Goto().Id(m.Openings[len(m.Openings)-1].Goto))
		m.dispatch(g, jen.Id("atoms").Index(jen.Id("i").Op("-").Lit(1)).Op("&^").Qual(tokimplPath, "AtomTail"), m.Openings)
	}
	for i, b := range m.Blocks {
		if i > 0 || len(m.Openings) > 1 {
			blockLabel(g, b.Label)
		}
		m.run(g, b.Run)
		if b.Opens {
			g.Id("start").Op("=").Id("i")
		}
		m.dispatch(g, jen.Id("atoms").Index(jen.Id("i")), b.Cases)
	}
	if m.goesTo(matcher.Back) {
		goBack(g)
	}
	blockLabel(g, matcher.Done)
	g.Return(jen.Id("dst"), jen.Id("i"))
}

func blockLabel(g *jen.Group, label string) { g.Line().Id(label).Op(":") }

func appendMatch(end string) jen.Code {
	return jen.Id("dst").Op("=").Append(jen.Id("dst"), jen.Uint32().Call(jen.Id("start")), jen.Uint32().Call(jen.Id(end)))
}

func nextChar(from string) jen.Code {
	return jen.Qual(tokimplPath, "NextChar").Call(jen.Id("atoms"), jen.Id(from))
}

// run prints the loop that passes over classes of atoms.
func (m fsm) run(g *jen.Group, classes []matcher.Class) {
	if len(classes) == 0 {
		return
	}
	stop := jen.Id("stop").Op(":=")
	for i, c := range classes {
		if i > 0 {
			stop.Op("&")
		}
		if c.Mask != 0 {
			stop.Qual(tokimplPath, "Unlike").Call(jen.Id("eight"), m.atom(c.First), jen.Id(fmt.Sprintf("%#b", c.Mask)))
		} else {
			stop.Qual(tokimplPath, "Outside").Call(jen.Id("eight"), m.atom(c.First), m.atom(c.Last))
		}
	}
	g.For(jen.Empty(), jen.Empty(), jen.Id("i").Op("+=").Lit(8)).Block(
		jen.Id("eight").Op(":=").Qual(tokimplPath, "EightAtoms").Call(jen.Id("atoms"), jen.Id("i")),
		jen.If(stop, jen.Id("stop").Op("!=").Lit(0)).Block(
			jen.Id("i").Op("+=").Qual("math/bits", "TrailingZeros64").Call(jen.Id("stop")).Op("/").Lit(8),
			jen.Break(),
		),
	)
}

func (m fsm) dispatch(g *jen.Group, atom jen.Code, cases []matcher.Case) {
	last := len(cases) - 1
	if last == 0 {
		caseBody(g, cases[0])
		return
	}
	g.Switch(atom).BlockFunc(func(g *jen.Group) {
		for _, c := range cases[:last] {
			g.CaseFunc(func(g *jen.Group) {
				for _, symbol := range c.Symbols {
					g.Add(m.atom(symbol))
				}
			}).BlockFunc(func(g *jen.Group) { caseBody(g, c) })
		}
		g.Default().BlockFunc(func(g *jen.Group) { caseBody(g, cases[last]) })
	})
}

func caseBody(g *jen.Group, c matcher.Case) {
	if c.Mark {
		g.Id("end").Op("=").Id("i")
	}
	switch c.Step {
	case matcher.OneByte:
		g.Id("i").Op("++")
	case matcher.OneChar:
		g.Id("i").Op("=").Add(nextChar("i"))
	}
	g.Goto().Id(c.Goto)
}

func goBack(g *jen.Group) {
	blockLabel(g, matcher.Back)
	g.If(jen.Id("end").Op(">").Id("start")).Block(appendMatch("end")).
		Else().Block(jen.Id("end").Op("=").Add(nextChar("start")))
	g.Id("spare").Op("-=").Int64().Call(jen.Id("i").Op("-").Id("end"))
	g.Comment("A text that is read over and over is left to the tables, which take linear time.")
	g.If(jen.Id("i").Op("=").Id("end"), jen.Id("spare").Op(">=").Lit(0)).Block(jen.Goto().Id(matcher.Search))
}
