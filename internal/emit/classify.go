package emit

import (
	"reflect"

	"github.com/dave/jennifer/jen"

	"github.com/tokgen/tokgen/asmgen"
	"github.com/tokgen/tokgen/internal/plan/classifier"
)

// classifiers emits the classify kernels for each architecture.
func (o *output) classifiers() {
	codes := codeOf[classifier.Code](o.unit)
	if len(codes) == 0 {
		return
	}
	kernels := make([]asmgen.Classifier, len(codes))
	for i, code := range codes {
		kernels[i] = asmgen.Classifier{Name: code.Name, Atoms: code.Classifier}
	}
	for name, generate := range map[string]func([]asmgen.Classifier) ([]byte, error){
		"classify_amd64.s": asmgen.ClassifyAMD64,
		"classify_arm64.s": asmgen.ClassifyARM64,
	} {
		source, err := generate(kernels)
		o.fail(name, err)
		o.files[name] = source
	}
	o.classifyStubs("classify_amd64.go", "!purego", codes, "AVX2", "AVX512")
	o.classifyStubs("classify_arm64.go", "!purego", codes, "NEON")
	o.classifyStubs("classify_other.go", "(!amd64 && !arm64) || purego", codes)
}

// classifyStubs declares one architecture's kernels and the variables that list them.
func (o *output) classifyStubs(file, constraint string, codes []classifier.Code, tiers ...string) {
	f := o.goFile(constraint)
	for _, code := range codes {
		fields := jen.Dict{}
		for _, tier := range tiers {
			fields[jen.Id(tier)] = jen.Id(code.Name + tier)
		}
		f.Var().Id(code.Kernels()).Op("=").Qual(tokimplPath, "ClassifyKernels").Values(fields).Line()
		for _, tier := range tiers {
			f.Comment("//go:noescape")
			f.Func().Id(code.Name+tier).
				Params(jen.List(jen.Id("dst"), jen.Id("src")).Op("*").Byte(), jen.Id("n").Int(), jen.Id("table").Op("*").Byte()).
				Params(jen.Id("done").Int(), jen.Id("skipped").Uint64()).Line()
		}
	}
	o.addGo(file, f)
}

// checkClassifiers returns an expression of type error for the package's self-test.
func (o *output) checkClassifiers() *jen.Statement {
	return jen.Qual(tokimplPath, "CheckClassifiers").CallFunc(func(g *jen.Group) {
		for _, code := range codeOf[classifier.Code](o.unit) {
			g.Add(literal(o.unit, reflect.ValueOf(code.Classifier)))
		}
	})
}
