package emit

import (
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/tokgen/tokgen/internal/compiler/plan"
)

// Options name the package and its source.
type Options struct {
	Package string
	SHA256  string // of the source file, in hex
}

// attributes keeps Git from converting line ends, which would damage the blob and make
// the text files look stale.
const attributes = "# " + Header + "\n" + BlobName + " binary linguist-generated\n" +
	"*.go text eol=lf\n*.s text eol=lf\n.gitattributes text eol=lf\n"

// Package returns the files of a plan's package, by name.
func Package(p *plan.Plan, opts Options) (map[string][]byte, error) {
	o := &output{Package: p.Package, pkg: opts.Package, files: map[string][]byte{".gitattributes": []byte(attributes)}}
	o.guard()
	o.pipeline()
	o.api(p, opts)
	o.selfTest(p)
	return o.files, o.err
}

// api writes the file that users read.
func (o *output) api(p *plan.Plan, opts Options) {
	f := o.stamped("")
	f.PackageComment(fmt.Sprintf("Package %s is a %s tokenizer of %d ids. Package [%s] documents its methods.", o.pkg, p.Spec.Model.Type, p.Model.Vocabulary.Text.Len(), tokPath))
	f.PackageComment("//")
	f.PackageComment("Source SHA-256: " + opts.SHA256)

	f.Comment("Tokenizer has zero options: a control token's spelling is text, and no template is applied.")
	f.Var().Id("Tokenizer").Op("=").Op("&").Qual(tokPath, "Tokenizer").Values(jen.Id("Impl").Op(":").Op("&").Id("pipeline")).Line()

	if p.Model.Chat != nil {
		f.ImportName(chatPath, "chat")
		f.Comment("Chat applies the model's chat template.")
		f.Var().Id("Chat").Op("=").Op("&").Qual(chatPath, "Template").Values(jen.Id("Tokenizer").Op(":").Op("&").Qual(tokPath, "Tokenizer").Values(jen.Id("Impl").Op(":").Op("&").Id("pipeline"))).Line()
	}

	ids, text := jen.Index().Qual(tokPath, "ID"), jen.Id("text").String()
	shortcut := func(name, doc string, param jen.Code, arg string, results ...jen.Code) {
		f.Comment(name + " " + doc)
		f.Func().Id(name).Params(param).Params(results...).Block(jen.Return(jen.Id("Tokenizer").Dot(name).Call(jen.Id(arg)))).Line()
	}
	shortcut("Encode", "returns the ids of text.", text, "text", ids)
	shortcut("Count", "returns the number of tokens in text.", text, "text", jen.Int())
	shortcut("Decode", "returns the text of ids. It skips an unknown id and names it in the error.", jen.Id("ids").Add(ids), "ids", jen.String(), jen.Error())

	f.Comment("VocabSize is one more than the largest id.")
	f.Const().Id("VocabSize").Op("=").Lit(p.Model.Vocabulary.Text.Len()).Line()
	if len(p.Constants) > 0 {
		f.Comment("The control tokens.")
		f.Const().DefsFunc(func(g *jen.Group) {
			for _, c := range p.Constants {
				g.Id(c.Name).Op("=").Lit(int(c.ID)).Comment(strconv.QuoteToASCII(c.Text))
			}
		}).Line()
	}
	o.addGo("tokenizer.go", f)
}
