package emit

import (
	"bytes"

	"github.com/dave/jennifer/jen"

	"github.com/tokgen/tokgen/asmgen"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
)

// classifiers writes the classify kernels for each architecture, and returns their lists.
func (o *output) classifiers() (lists []jen.Code) {
	var kernels []asmgen.Classifier
	names := unit.Names{}
	for _, c := range o.Classifiers {
		k := asmgen.Classifier{Name: names.Next("toAtoms"), Atoms: c}
		kernels, lists = append(kernels, k), append(lists, jen.Op("&").Id(k.Name))
	}
	if len(kernels) == 0 {
		return nil
	}
	guard := "\n#include \"go_asm.h\"\n#ifndef const_" + o.stamp() + "\n\tTHIS_FILE_IS_OF_ANOTHER_GENERATION\n#endif\n\n#include"
	for name, generate := range map[string]func([]asmgen.Classifier) ([]byte, error){
		"classify_amd64.s": asmgen.ClassifyAMD64,
		"classify_arm64.s": asmgen.ClassifyARM64,
	} {
		source, err := generate(kernels)
		o.fail(name, err)
		o.files[name] = bytes.Replace(source, []byte("\n#include"), []byte(guard), 1)
	}
	o.classifyStubs("classify_amd64.go", "!purego", kernels, "AVX2", "AVX512")
	o.classifyStubs("classify_arm64.go", "!purego", kernels, "NEON")
	o.classifyStubs("classify_other.go", "(!amd64 && !arm64) || purego", kernels)
	return lists
}

// classifyStubs declares one architecture's kernels and the variables that list them.
func (o *output) classifyStubs(file, constraint string, kernels []asmgen.Classifier, tiers ...string) {
	f := o.goFile(constraint)
	for _, k := range kernels {
		fields := jen.Dict{}
		for _, tier := range tiers {
			fields[jen.Id(tier)] = jen.Id(k.Name + tier)
		}
		f.Var().Id(k.Name).Op("=").Qual(tokimplPath, "ClassifyKernels").Values(fields).Line()
		for _, tier := range tiers {
			f.Comment("//go:noescape")
			f.Func().Id(k.Name+tier).
				Params(jen.List(jen.Id("dst"), jen.Id("src")).Op("*").Byte(), jen.Id("n").Int(), jen.Id("table").Op("*").Byte()).
				Params(jen.Id("done").Int(), jen.Id("skipped").Uint64()).Line()
		}
	}
	o.addGo(file, f)
}
