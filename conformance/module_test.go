package conformance

import (
	"go/format"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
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

// A module is a temporary module with generated packages for many tokenizers. One program links
// them all, so that a platform costs one build.
type module struct {
	dir      string
	packages []*generated
}

// A generated is the package of one model in one profile.
type generated struct {
	model
	profile   gen.Profile
	selfTests []string // empty if it failed to generate
}

// folder is the package's place in the module, and its name in the program.
func (g *generated) folder() string { return path.Join(string(g.profile), g.pkg()) }

func newModule(t *testing.T, models []model, profiles []gen.Profile) *module {
	m := &module{dir: t.TempDir()}
	m.joinCheckout(t)
	t.Run("generate", func(t *testing.T) {
		for _, profile := range profiles {
			for _, model := range models {
				g := &generated{model: model, profile: profile}
				m.packages = append(m.packages, g)
				t.Run(g.folder(), func(t *testing.T) {
					t.Parallel()
					m.generate(t, g)
				})
			}
		}
	})
	m.packages = slices.DeleteFunc(m.packages, func(g *generated) bool { return len(g.selfTests) == 0 })
	return m
}

// of returns the packages that have one of the profiles.
func (m *module) of(profiles ...gen.Profile) []*generated {
	return slices.DeleteFunc(slices.Clone(m.packages), func(g *generated) bool { return !slices.Contains(profiles, g.profile) })
}

var (
	generatedHeader = regexp.MustCompile(`(?m)^// Code generated .* DO NOT EDIT\.$`)
	testFunction    = regexp.MustCompile(`(?m)^func (Test\w+)\(`)
)

// selfTestTag compiles a package's test file into the package itself. That spares a link for each.
const selfTestTag = "selftest"

func (m *module) generate(t *testing.T, g *generated) {
	files, err := gen.Generate(gen.Source{Data: g.source(t)}, gen.Options{Package: g.pkg(), Profile: g.profile})
	require.NoError(t, err)
	var selfTests []string
	for name, content := range files {
		text := string(content)
		if filepath.Ext(name) == ".go" {
			formatted, err := format.Source(content)
			require.NoError(t, err, name)
			assert.True(t, string(formatted) == text, "gofmt would change %s", name) //nolint:testifylint // a diff would be huge
			assert.Regexp(t, generatedHeader, text[:min(len(text), 1000)], name)
		}
		if base, isTest := strings.CutSuffix(name, "_test.go"); isTest {
			for _, match := range testFunction.FindAllStringSubmatch(text, -1) {
				selfTests = append(selfTests, match[1])
			}
			name = base + "_selftest.go"
			text = "//go:build " + selfTestTag + "\n\n" + text
		}
		m.write(t, filepath.Join(g.folder(), name), text)
	}
	require.NotEmpty(t, selfTests, "the package has no self-test")
	g.selfTests = selfTests
}

// joinCheckout puts the module in a workspace with this checkout. A replace line would give the
// checkout a version, and so have it compiled again.
func (m *module) joinCheckout(t *testing.T) {
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	m.run(t, nil, "go", "mod", "init", modulePath)
	m.run(t, nil, "go", "work", "init", ".", root)
}

func (m *module) write(t *testing.T, name, content string) {
	file := filepath.Join(m.dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(t, os.WriteFile(file, []byte(content), 0o644))
}

// run runs a command in the module, and ends the test with its output if it fails.
func (m *module) run(t *testing.T, env []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = m.dir
	cmd.Env = append(append(os.Environ(), "GOWORK=", "CGO_ENABLED=0"), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(command[0]), err, output)
	}
	return string(output)
}
