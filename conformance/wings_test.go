package conformance

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// folders stands for the packages in and below them. This module's own start with "./".
type folders []string

func (f folders) hold(pkg string) bool {
	return slices.ContainsFunc(f, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") })
}

var (
	commandWing  = folders{"./cmd/tokgen", "./runtime/tokcmd", "./runtime/tokdata", "./internal/cli", "./internal/dataset"}
	compilerWing = folders{"./gen", "./load", "./train", "./asmgen", "./tables", "./internal/compiler"}
	hostWing     = folders{"./internal/host"}
	engineWing   = folders{"./runtime/tok", "./runtime/chat", "./runtime/tokimpl", "./internal/engine", "./internal/jinja", "./internal/reply", "./internal/format"}

	// wings are in order: a package imports only from its own, and from those after it.
	wings = []folders{commandWing, compilerWing, hostWing, engineWing}

	// outsideWings use the product as its users do.
	outsideWings = folders{"./examples", "./bench", "./conformance", "./generated"}

	generators = folders{"github.com/dave/jennifer", "github.com/mmcloughlin/avo"}
)

// wingOf returns -1 for a package of no wing, which puts it above them all.
func wingOf(pkg string) int {
	return slices.IndexFunc(wings, func(wing folders) bool { return wing.hold(pkg) })
}

func isOwn(pkg string) bool { return strings.HasPrefix(pkg, "./") }

func isStandard(pkg string) bool {
	first, _, _ := strings.Cut(pkg, "/")
	return !strings.Contains(first, ".") && pkg != "C"
}

// An importGraph has what each package of the product imports under any build tags, apart from its tests.
type importGraph map[string][]string

func readImports(t *testing.T) importGraph {
	root := os.DirFS("..")
	graph := importGraph{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && holdsNoProduct(name):
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		require.NoError(t, err)
		pkg := "./" + path.Dir(name)
		imports := graph[pkg]
		for _, line := range file.Imports {
			imported, err := strconv.Unquote(line.Path.Value)
			require.NoError(t, err)
			imports = append(imports, strings.Replace(imported, tokgenPath+"/", "./", 1))
		}
		slices.Sort(imports)
		graph[pkg] = slices.Compact(imports)
		return nil
	})
	require.NoError(t, err)
	return graph
}

func holdsNoProduct(dir string) bool {
	base := path.Base(dir)
	hidden := dir != "." && strings.HasPrefix(base, ".")
	return hidden || base == "testdata" || dir == "build" || outsideWings.hold("./"+dir)
}

// reach returns pkgs and all that they import through this module's packages, each with a way there.
func (g importGraph) reach(t *testing.T, pkgs ...string) map[string]string {
	ways := map[string]string{}
	var visit func(pkg, way string)
	visit = func(pkg, way string) {
		if ways[pkg] != "" {
			return
		}
		ways[pkg] = way
		for _, next := range g[pkg] {
			visit(next, way+" -> "+next)
		}
	}
	for _, pkg := range pkgs {
		require.NotEmpty(t, g[pkg], "%s is gone", pkg)
		visit(pkg, pkg)
	}
	return ways
}

func (g importGraph) forbid(t *testing.T, banned folders, pkgs ...string) {
	t.Helper()
	for pkg, way := range g.reach(t, pkgs...) {
		if banned.hold(pkg) {
			t.Errorf("a forbidden import: %s", way)
		}
	}
}

// helpsTests reports whether pkg is there for tests, so that no program links it.
func (g importGraph) helpsTests(pkg string) bool { return slices.Contains(g[pkg], "testing") }

func TestEveryPackageHasAWing(t *testing.T) {
	for pkg := range readImports(t) {
		assert.NotEqual(t, -1, wingOf(pkg), "%s belongs to no wing", pkg)
	}
}

func TestImportsPointDownTheWings(t *testing.T) {
	for pkg, imports := range readImports(t) {
		for _, imported := range imports {
			if isOwn(imported) && wingOf(imported) < wingOf(pkg) {
				t.Errorf("%s imports %s, which is above its wing", pkg, imported)
			}
		}
	}
}

func TestTheEngineImportsOnlyTheStandardLibraryAndSys(t *testing.T) {
	graph := readImports(t)
	for pkg, imports := range graph {
		if !engineWing.hold(pkg) || graph.helpsTests(pkg) {
			continue
		}
		for _, imported := range imports {
			inWing := engineWing.hold(imported) && !graph.helpsTests(imported)
			allowed := inWing || isStandard(imported) || folders{"golang.org/x/sys"}.hold(imported)
			assert.True(t, allowed, "%s imports %s", pkg, imported)
		}
	}
}

func TestOnlyGenAndAsmgenImportTheGenerators(t *testing.T) {
	writers := folders{"./gen", "./asmgen"}
	for pkg, imports := range readImports(t) {
		if !writers.hold(pkg) {
			assert.False(t, slices.ContainsFunc(imports, generators.hold), "%s imports jennifer or avo", pkg)
		}
	}
}

func TestThePlanImportsNoAsmgen(t *testing.T) {
	readImports(t).forbid(t, folders{"./asmgen"}, "./internal/compiler/plan")
}

func TestLoadImportsNoGeneratorAndNoTraining(t *testing.T) {
	training := folders{"./train", "github.com/parquet-go", "github.com/klauspost"}
	readImports(t).forbid(t, slices.Concat(generators, training), "./load")
}

func TestAStandaloneProgramImportsNoCompiler(t *testing.T) {
	readImports(t).forbid(t, compilerWing, "./runtime/tokcmd", "./runtime/tokcmd/full", "./runtime/tokcmd/withchat")
}

func TestAStandaloneProgramImportsChatOnlyIfItsModelHasOne(t *testing.T) {
	readImports(t).forbid(t, folders{"./runtime/chat", "./internal/jinja"}, "./runtime/tokcmd", "./runtime/tokcmd/full", "./runtime/tokdata")
}

func TestCountingImportsNothingElse(t *testing.T) {
	banned := folders{"./runtime/chat", "./internal/jinja", "./train", "encoding/json", "regexp", "net", "runtime/cgo"}
	counting := []string{"./runtime/tok", "./runtime/tokimpl"}
	graph := readImports(t)
	graph.forbid(t, banned, counting...)

	// The packages of others may bring those in too. -e lets through one that needs a build tag.
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(graph.reach(t, counting...))), isOwn)
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-e", "-deps"}, others...)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	for pkg := range strings.FieldsSeq(string(out)) {
		assert.False(t, banned.hold(pkg), "one of %v imports %s", others, pkg)
	}
}
