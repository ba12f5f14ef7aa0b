package tokimpl_test

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// describe spells out all that a blob stores of a type. within has the structs that it is part of.
func describe(t reflect.Type, within ...reflect.Type) string {
	switch t.Kind() {
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), describe(t.Elem(), within...))
	case reflect.Slice, reflect.Pointer:
		return t.Kind().String() + " " + describe(t.Elem(), within...)
	case reflect.Struct:
		if slices.Contains(within, t) {
			return t.Name()
		}
		within = append(slices.Clip(within), t)
		var fields []string
		for f := range t.Fields() {
			if format.IsStored(f) {
				fields = append(fields, f.Name+" "+describe(f.Type, within...))
			}
		}
		return t.Name() + "{" + strings.Join(fields, "; ") + "}"
	}
	return t.Kind().String()
}

// constants returns the constant declarations of some files, without comments and layout.
func constants(t *testing.T, pattern string) (words []string) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || filepath.Base(path) == "name.go" {
			continue
		}
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, d := range file.Decls {
			if d, ok := d.(*ast.GenDecl); ok && d.Tok == token.CONST {
				words = append(words, scan(source[d.Pos()-1:d.End()-1])...)
			}
		}
	}
	require.NotEmpty(t, words, pattern)
	return words
}

func scan(source []byte) (words []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for {
		_, kind, text := s.Scan()
		if kind == token.EOF {
			return words
		}
		words = append(words, kind.String()+text)
	}
}

func TestTheFormatsNameIsCurrent(t *testing.T) {
	schema := sha256.New()
	fmt.Fprintln(schema, format.Revision, describe(reflect.TypeFor[engine.Model]()))
	fmt.Fprintln(schema, describe(reflect.TypeFor[chatfmt.Chat]()))
	for _, kind := range plan.Kinds() {
		fmt.Fprintln(schema, describe(reflect.TypeOf(kind)))
	}
	for _, pattern := range []string{"format/*.go", "format/*/*.go", "jinja/node.go"} {
		fmt.Fprintln(schema, constants(t, "../../internal/"+pattern))
	}
	name := fmt.Sprintf("%.4x", schema.Sum(nil))
	if name != format.Name {
		t.Fatalf("The format has changed. Put %s in place of %s in internal/format/name.go and tokimpl.go, and run make generate.", name, format.Name)
	}
	assert.Contains(t, constants(t, "tokimpl.go"), "IDENTFormat_"+name+"_RunGoGenerate")
}

func TestEveryKindCanBeLoaded(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "kinds.go", nil, parser.SkipObjectResolution)
	require.NoError(t, err)
	var aliases, loadable []string
	for node := range ast.Preorder(file) {
		if alias, ok := node.(*ast.TypeSpec); ok {
			aliases = append(aliases, alias.Name.Name)
		}
	}
	for _, kind := range plan.Kinds() {
		loadable = append(loadable, format.KindName(reflect.TypeOf(kind)))
	}
	assert.ElementsMatch(t, aliases, loadable)
}
