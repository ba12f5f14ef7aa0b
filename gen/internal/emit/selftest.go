package emit

import (
	"crypto/sha256"
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/runtime/tok"
)

var samples = []string{
	"Hello, world! It's 2048.",
	"if n := len(xs); n > 0 {\n\t\treturn xs[n-1]\n}\n",
	"Grüße aus Köln. Привет, мир!",
	"你好，世界。こんにちは 🙂",
}

// selfTest writes tests that need only the standard library.
func (o *output) selfTest(p *plan.Plan) {
	f := o.goFile("")
	test := func(name string, body ...jen.Code) {
		f.Func().Id(name).Params(jen.Id("t").Op("*").Qual("testing", "T")).Block(body...).Line()
	}

	f.Comment("requireIntact stops a test if the tables are not the bytes that were generated.")
	test("requireIntact",
		jen.Id("t").Dot("Helper").Call(),
		jen.Const().Id("want").Op("=").Lit(fmt.Sprintf("%x", sha256.Sum256(o.files[BlobName]))),
		jen.If(
			jen.Id("sum").Op(":=").Qual("crypto/sha256", "Sum256").Call(jen.Index().Byte().Call(jen.Id("blob"))),
			jen.Qual("encoding/hex", "EncodeToString").Call(jen.Id("sum").Index(jen.Op(":"))).Op("!=").Id("want"),
		).Block(jen.Id("t").Dot("Fatal").Call(jen.Lit(
			BlobName+" is damaged, perhaps by Git's line-end conversion: generate the package again, and commit its .gitattributes",
		))),
	)
	intact := jen.Id("requireIntact").Call(jen.Id("t"))
	test("TestTables", intact)

	if len(o.Classifiers) > 0 {
		f.Comment("TestKernels compares each SIMD kernel that this CPU can run with the portable path.")
		test("TestKernels", intact,
			jen.List(jen.Id("ran"), jen.Err()).Op(":=").Qual(tokimplPath, "CheckKernels").Call(jen.Op("&").Id("pipeline")),
			jen.If(jen.Err().Op("!=").Nil()).Block(jen.Id("t").Dot("Fatal").Call(jen.Err())),
			jen.If(jen.Op("!").Id("ran")).Block(jen.Id("t").Dot("Skip").Call(jen.Lit("this CPU or this build runs no kernel"))))
	}

	f.Comment("TestFingerprint compares ids with those that tokgen saw while it generated the package.")
	f.Comment("That shows a change, and is no proof of exactness.")
	got, want := jen.Id("got"), jen.Id("want")
	test("TestFingerprint", intact,
		jen.For(jen.List(jen.Id("text"), want).Op(":=").Range().Add(sampleIDs(p))).Block(
			jen.If(
				jen.Add(got).Op(":=").Id("Encode").Call(jen.Id("text")),
				jen.Op("!").Qual("slices", "Equal").Call(got, want),
			).Block(jen.Id("t").Dot("Errorf").Call(jen.Lit("Encode(%q) = %v, want %v"), jen.Id("text"), got, want)),
		))
	o.addGo("tokenizer_test.go", f)
}

func sampleIDs(p *plan.Plan) jen.Code {
	t := &tok.Tokenizer{Impl: p.Model}
	return jen.Map(jen.String()).Index().Uint32().CustomFunc(lines, func(g *jen.Group) {
		for _, text := range samples {
			// Quoted in ASCII, because what counts as printable changes with the Go version.
			g.Id(strconv.QuoteToASCII(text)).Op(":").ValuesFunc(func(g *jen.Group) {
				for _, id := range t.Encode(text) {
					g.Lit(int(id))
				}
			})
		}
	})
}
