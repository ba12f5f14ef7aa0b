package conformance

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/conformance/check"
	"github.com/tokgen/tokgen/gen/gentest"
)

var (
	sharedFlag  = flag.String("shared", "", "check the models and pipelines of this conformance data `folder`, not testdata")
	folderFlag  = flag.String("folder", "", "check the NAME.json and NAME.jsonl.gz files of this `folder`, not testdata")
	modelsFlag  = flag.String("models", ".*", "check only tokenizers whose whole name matches this `regexp`")
	targetsFlag = flag.String("targets", hostTargets, "comma-separated `names` from target_test.go, or "+inProcess)
	toolsFlag   = flag.Bool("tools", true, "also run go vet and the self-tests of the native and small targets")
)

// A model is a tokenizer that has answers.
type model struct {
	suite answers.Suite
	name  string
}

var notInIdentifier = regexp.MustCompile(`[^a-z0-9]`)

func (m model) pkg() string {
	return "tok" + notInIdentifier.ReplaceAllString(strings.ToLower(m.name), "")
}

func (m model) source(t *testing.T) []byte {
	source, err := m.suite.Tokenizer(m.name)
	require.NoError(t, err)
	return source
}

func TestGeneratedPackagesEqualTheReference(t *testing.T) {
	models := chosenModels(t)
	groups := map[string][]target{} // by how their packages are generated
	for name := range strings.SplitSeq(*targetsFlag, ",") {
		i := slices.IndexFunc(targets, func(tg target) bool { return tg.name == name })
		switch {
		case name == inProcess:
			t.Run(name, func(t *testing.T) { checkPlans(t, models) })
		case i < 0:
			t.Fatalf("-targets: no target is called %q", name)
		case targets[i].small:
			groups["small"] = targets[i : i+1]
		default:
			groups["fast"] = append(groups["fast"], targets[i])
		}
	}
	for name, group := range groups {
		t.Run(name, func(t *testing.T) { checkModule(t, newModule(t, models, group[0]), group) })
	}
}

func checkPlans(t *testing.T, models []model) {
	for _, model := range models {
		t.Run(model.name, func(t *testing.T) {
			t.Parallel()
			if err := check.Tokenizer(gentest.Load(t, model.source(t)), model.suite, model.name); err != nil {
				t.Error(err)
			}
		})
	}
}

func checkModule(t *testing.T, m *module, chosen []target) {
	for _, tg := range chosen {
		t.Run(tg.name, func(t *testing.T) {
			if tg.missing {
				t.Skip("this CPU has no tier above", tg.name)
			}
			if tg.name == "native" {
				fmt.Println("conformance: the native tier is", nativeTier())
			}
			program := m.program(t, tg)
			if tg.noRun {
				return
			}
			for _, model := range m.models {
				t.Run(model.name, func(t *testing.T) {
					t.Parallel()
					m.run(t, []string{"GODEBUG=" + tg.godebug}, tg.command(program, model.suite, model.name)...)
				})
			}
		})
	}
	if *toolsFlag && slices.ContainsFunc(chosen, func(tg target) bool { return tg.name == "native" || tg.small }) {
		t.Run("vet", func(t *testing.T) { m.run(t, nil, "go", "vet", "./...") })
		t.Run("self-tests", func(t *testing.T) { m.run(t, nil, "go", "test", "-vet=off", "./...") })
	}
}

// chosenModels fails if a folder holds no answers, so that missing data is never a pass.
func chosenModels(t *testing.T) []model {
	pattern, err := regexp.Compile("^(?:" + *modelsFlag + ")$")
	require.NoError(t, err, "-models")
	var models []model
	for _, suite := range chosenSuites(t) {
		names := suite.Names()
		require.NotEmpty(t, names, "%s holds no answers", suite.Answers)
		for _, name := range names {
			if pattern.MatchString(name) {
				models = append(models, model{suite, name})
			}
		}
		files, err := filepath.Glob(filepath.Join(suite.Models, "*.json.gz"))
		require.NoError(t, err)
		for _, file := range files {
			assert.Contains(t, names, strings.TrimSuffix(filepath.Base(file), ".json.gz"), "%s has no answers", file)
		}
	}
	require.NotEmpty(t, models, "-models matches nothing")
	return models
}

func chosenSuites(t *testing.T) []answers.Suite {
	absolute := func(dir string) string {
		dir, err := filepath.Abs(dir)
		require.NoError(t, err)
		return dir
	}
	switch {
	case *folderFlag != "":
		return []answers.Suite{answers.Folder(absolute(*folderFlag))}
	case *sharedFlag != "":
		models, pipelines := answers.Shared(absolute(*sharedFlag))
		return []answers.Suite{models, pipelines}
	default:
		return []answers.Suite{answers.Testdata()}
	}
}
