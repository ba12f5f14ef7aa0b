package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/tokgen/tokgen/asmgen"
	"github.com/tokgen/tokgen/internal/plan/family"
)

// splitters emits the bit-parallel splitters for each architecture.
func (o *output) splitters() {
	codes := codeOf[family.Code](o.unit)
	if len(codes) == 0 {
		return
	}
	var kernels []asmgen.Splitter
	declared, absent := o.goFile("(amd64 || arm64) && !purego"), o.goFile("(!amd64 && !arm64) || purego")
	for _, code := range codes {
		kernels = append(kernels, asmgen.Splitter{Name: code.Name, Program: code.Program})

		declared.Commentf("%s is a tokimpl.SplitKernel for the family %s. It splits with", code.Name, code.Family)
		declared.Comment("//")
		for _, pattern := range code.Patterns {
			declared.Comment("//\t" + pattern)
		}
		declared.Comment("//")
		declared.Comment("//go:noescape")
		declared.Add(splitKernel(code.Name)).Line()

		absent.Commentf("%s decides nothing in this build, which leaves all to the general steps.", code.Name)
		absent.Add(splitKernel(code.Name)).Block(jen.Return(jen.Id("from"), jen.Lit(0), jen.Lit(0))).Line()
	}
	o.addGo("split_simd.go", declared)
	o.addGo("split_other.go", absent)

	var err error
	o.files["split_amd64.s"], err = asmgen.SplitAMD64(kernels)
	o.fail("split_amd64.s", err)
	o.files["split_arm64.s"], err = asmgen.SplitARM64(kernels)
	o.fail("split_arm64.s", err)
}

func splitKernel(name string) *jen.Statement {
	return jen.Func().Id(name).Params(
		jen.Id("atoms").Index().Byte(),
		jen.List(jen.Id("from"), jen.Id("to")).Int(),
		jen.List(jen.Id("starts"), jen.Id("ends")).Index().Uint32(),
	).Params(jen.List(jen.Id("stop"), jen.Id("nStarts"), jen.Id("nEnds")).Int())
}
