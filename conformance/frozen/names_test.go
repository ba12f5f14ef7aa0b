package frozen

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/format"
)

// addFields notes the name of each field in a blob's directory, and of each kind of step.
func addFields(names map[string]bool, directory string) {
	for directory != "" {
		name, rest := directory[1:1+directory[0]], directory[1+directory[0]:]
		size := int(uint32(format.Load64(rest[1:5] + "\x00\x00\x00\x00")))
		switch names[name] = true; rest[0] {
		case format.TypeRecord:
			addFields(names, rest[5:5+size])
		case format.TypeText:
			names[rest[5:5+size]] = true // such as a splitter's family
		}
		directory = rest[5+size:]
	}
}

func contents(t *testing.T, pattern string) (files []string) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		if data, err := os.ReadFile(path); assert.NoError(t, err) && filepath.Base(path) != "format1.go" {
			files = append(files, string(data))
		}
	}
	return files
}

// A name that the runtime gains needs a further frozen package when it is released.
func TestFormat2UsesEveryName(t *testing.T) {
	used, code := map[string]bool{}, strings.Join(contents(t, "v2/*/*.go"), "")
	for _, blob := range contents(t, "v2/*/tables.bin") {
		addFields(used, blob[format.HeaderSize:][:format.Load64(blob[len(format.Magic):])>>32])
	}
	for _, source := range contents(t, "../../runtime/tokimpl/*.go") {
		file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
		require.NoError(t, err)
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if name := n.Name.Name; n.Recv == nil && n.Name.IsExported() && name != "AllSteps" && name != "Needs" {
					assert.True(t, strings.Contains(code, "tokimpl."+name), "no package calls %s", name) //nolint:testifylint // the code is long
				}
			case *ast.BasicLit:
				if name, _ := strconv.Unquote(n.Value); token.IsExported(name) {
					assert.True(t, used[name], "no blob has %s", name)
				}
			}
			return true
		})
	}
}
