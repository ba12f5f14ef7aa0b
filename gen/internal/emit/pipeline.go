package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/tokgen/tokgen/internal/format"
)

// guard writes the file that sorts first, since the compiler prints only its first few errors.
func (o *output) guard() {
	f := o.goFile("")
	f.Comment("If this is undefined, another version of tokgen wrote this package: run go generate.")
	f.Const().Id("_").Op("=").Qual(tokimplPath, "Format_"+format.Name+"_RunGoGenerate")
	o.addGo("abi.go", f)
}

// pipeline writes the blob, its code, and the declaration that hands both to the runtime.
func (o *output) pipeline() {
	o.files[BlobName] = o.Data
	var kinds, splitters []jen.Code
	for _, kind := range o.Kinds {
		kinds = append(kinds, jen.Parens(jen.Op("*").Qual(tokimplPath, kind)).Call(jen.Nil()))
	}
	for _, family := range o.Families {
		splitters = append(splitters, jen.Op("&").Qual(tokimplPath, "Split"+family))
	}

	f := o.goFile("")
	f.Anon("embed")
	f.Comment("//go:embed " + BlobName)
	f.Var().Id("blob").String().Line()
	f.Comment("The blob and every other file carry this stamp.")
	f.Const().Id(o.stamp()).Op("=").Lit(o.Stamp).Line()
	f.Comment("pipeline is static data: nothing runs at start-up. The linker drops the steps that it does not name.")
	f.Var().Id("pipeline").Op("=").Qual(tokimplPath, "Pipeline").CustomFunc(lines, func(g *jen.Group) {
		g.Id("Blob").Op(":").Op("&").Id("blob")
		g.Id("Stamp").Op(":").Id(o.stamp())
		list := func(field string, element jen.Code, items []jen.Code) {
			if len(items) > 0 {
				g.Id(field).Op(":").Index().Add(element).Values(items...)
			}
		}
		g.Id("Kinds").Op(":").Index().Any().Custom(lines, kinds...)
		list("Splitters", jen.Op("*").Qual(tokimplPath, "Splitter"), splitters)
		list("Automata", jen.Qual(tokimplPath, "Automaton"), o.machines())
		list("Classifiers", jen.Op("*").Qual(tokimplPath, "ClassifyKernels"), o.classifiers())
	})
	o.addGo("pipeline.go", f)
}
