package emit

import (
	"bytes"
	"path"

	"github.com/dave/jennifer/jen"
)

const (
	tokcmdPath   = "github.com/tokgen/tokgen/runtime/tokcmd"
	withchatPath = tokcmdPath + "/withchat"
)

// HasChat reports whether a generated package has the variable Chat.
func HasChat(files map[string][]byte) bool {
	for name, content := range files {
		if path.Ext(name) == ".go" && bytes.Contains(content, []byte("\nvar Chat = ")) {
			return true
		}
	}
	return false
}

// Command returns the main package of a program for the generated package at importPath.
func Command(importPath string, small, chat bool) (map[string][]byte, error) {
	o := &output{pkg: "main", files: map[string][]byte{}}
	f := o.goFile("")
	f.PackageComment("This program tokenizes text with one model. Run it without arguments for its verbs.")
	program := tokcmdPath
	if !small {
		program += "/full"
	}
	f.ImportName(program, path.Base(program))
	f.ImportAlias(importPath, "model")
	arguments := []jen.Code{jen.Qual(importPath, "Tokenizer")}
	if chat {
		f.ImportName(withchatPath, path.Base(withchatPath))
		arguments = append(arguments, jen.Qual(withchatPath, "Template").Call(jen.Qual(importPath, "Chat")))
	}
	f.Func().Id("main").Params().Block(jen.Qual(program, "Main").Call(arguments...))
	o.addGo("main.go", f)
	return o.files, o.err
}
