package emit

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// pipeline writes the blob, its code, and the declaration that hands both to the runtime.
func (o *output) pipeline() {
	o.files[BlobName] = o.Data
	var steps []jen.Code
	for _, step := range tokimpl.Needs(o.Pipeline()) {
		name := runtime.FuncForPC(reflect.ValueOf(step).Pointer()).Name()
		steps = append(steps, jen.Qual(tokimplPath, name[strings.LastIndex(name, ".")+1:]))
	}

	f := o.goFile("")
	f.Anon("embed")
	f.Comment("//go:embed " + BlobName)
	f.Var().Id("blob").String().Line()
	f.Comment("The blob and every other file carry this stamp.")
	f.Const().Id(o.stamp()).Op("=").Id(fmt.Sprintf("0x%016X", o.Stamp)).Line()
	f.Comment("pipeline is static data: nothing runs at start-up. The linker drops the steps that it does not name.")
	f.Var().Id("pipeline").Op("=").Qual(tokimplPath, "Pipeline").CustomFunc(lines, func(g *jen.Group) {
		g.Id("Blob").Op(":").Op("&").Id("blob")
		g.Id("Stamp").Op(":").Id(o.stamp())
		list := func(field string, element jen.Code, items []jen.Code) {
			if len(items) > 0 {
				g.Id(field).Op(":").Index().Add(element).Values(items...)
			}
		}
		list("Steps", jen.Qual(tokimplPath, "Step"), steps)
		list("Automata", jen.Qual(tokimplPath, "Automaton"), o.machines())
		list("Classifiers", jen.Op("*").Qual(tokimplPath, "ClassifyKernels"), o.classifiers())
	})
	o.addGo("pipeline.go", f)
}
