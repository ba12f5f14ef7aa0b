package emit

import (
	"path"

	"github.com/dave/jennifer/jen"
)

const tokcmdPath = "github.com/tokgen/tokgen/runtime/tokcmd"

// Command returns the main package of a program for the generated package at importPath.
func Command(importPath string, small bool) (map[string][]byte, error) {
	o := &output{pkg: "main", files: map[string][]byte{}}
	f := o.goFile("")
	f.PackageComment("This program tokenizes text with one model. Run it without arguments for its verbs.")
	program := tokcmdPath
	if !small {
		program += "/full"
	}
	f.ImportName(program, path.Base(program))
	f.ImportAlias(importPath, "model")
	f.Func().Id("main").Params().Block(jen.Qual(program, "Main").Call(jen.Qual(importPath, "Tokenizer")))
	o.addGo("main.go", f)
	return o.files, o.err
}
