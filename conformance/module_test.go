package conformance

import (
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/gen"
)

const (
	tokgenPath = "github.com/tokgen/tokgen"
	modulePath = "example.com/downstream"
)

// A module is a temporary module with a generated package for each of many tokenizers, and one
// program that links them all, so that each target costs one build.
type module struct {
	dir      string
	models   []model           // those that generated
	programs map[string]string // by platform and tags
}

func newModule(t *testing.T, models []model, tg target) *module {
	m := &module{dir: t.TempDir(), programs: map[string]string{}}
	generated := make([]bool, len(models))
	t.Run("generate", func(t *testing.T) {
		for i, model := range models {
			t.Run(model.name, func(t *testing.T) {
				t.Parallel()
				m.generate(t, model, tg)
				generated[i] = true
			})
		}
	})
	for i, model := range models {
		if generated[i] {
			m.models = append(m.models, model)
		}
	}
	m.writeRequirements(t)
	m.writeProgram(t)
	return m
}

func (m *module) generate(t *testing.T, model model, tg target) {
	options := gen.Options{Package: model.pkg()}
	if tg.small {
		options.Profile = gen.Small
	}
	files, err := gen.Generate(gen.Source{Data: model.source(t)}, options)
	require.NoError(t, err)
	for name, content := range files {
		if filepath.Ext(name) == ".go" {
			formatted, err := format.Source(content)
			require.NoError(t, err, name)
			assert.True(t, string(formatted) == string(content), "gofmt would change %s", name) //nolint:testifylint // a diff would be huge
			assert.Regexp(t, `(?m)^// Code generated .* DO NOT EDIT\.$`, string(content[:min(len(content), 1000)]), name)
		}
		m.write(t, filepath.Join(model.pkg(), name), string(content))
	}
}

// writeRequirements takes over this repository's own, so that the module builds without a network.
func (m *module) writeRequirements(t *testing.T) {
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	mod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	require.NoError(t, err)
	sum, err := os.ReadFile(filepath.Join(root, "go.sum"))
	require.NoError(t, err)
	m.write(t, "go.sum", string(sum))
	m.write(t, "go.mod", strings.Replace(string(mod), tokgenPath, modulePath, 1)+
		fmt.Sprintf("require %[1]s v0.0.0\nreplace %[1]s => %[2]q\n", tokgenPath, root))
}

func (m *module) writeProgram(t *testing.T) {
	var imports, entries strings.Builder
	for _, model := range m.models {
		fmt.Fprintf(&imports, "import %q\n", modulePath+"/"+model.pkg())
		fmt.Fprintf(&entries, "%q: %s.Tokenizer,\n", model.name, model.pkg())
	}
	m.write(t, "main.go", fmt.Sprintf(`package main
import "%[1]s/conformance/check"
import "%[1]s/runtime/tok"
%[2]s
func main() { check.Main(map[string]*tok.Tokenizer{%[3]s}) }
`, tokgenPath, &imports, &entries))
}

func (m *module) write(t *testing.T, name, content string) {
	path := filepath.Join(m.dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

// program returns the program for a target, which it builds if no other target has.
func (m *module) program(t *testing.T, tg target) string {
	key := tg.platform + " " + tg.tags
	if m.programs[key] == "" {
		path := filepath.Join(m.dir, tg.name+".exe")
		m.run(t, tg.buildEnv(), "go", "build", "-buildvcs=false", "-ldflags=-w", "-tags="+tg.tags, "-o", path, ".")
		m.programs[key] = path
	}
	return m.programs[key]
}

// run runs a command in the module, and ends the test with its output if it fails.
func (m *module) run(t *testing.T, env []string, command ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = m.dir
	cmd.Env = append(append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0"), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(command[0]), err, output)
	}
}
