package conformance

import (
	"cmp"
	"flag"
	"fmt"
	"os"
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

	selfTestsFlag = flag.Bool("self-tests", true, "also run the packages' own tests, where they have kernels to check")
	vetFlag       = flag.Bool("go-vet", false, "also run go vet on the packages")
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
	names := strings.Split(*targetsFlag, ",")
	chosen := chosenBuilds(t, names)
	if slices.Contains(names, inProcess) {
		t.Run(inProcess, func(t *testing.T) { checkPlans(t, models) })
	}
	if len(chosen) == 0 {
		return
	}
	m := newModule(t, models, profilesOf(chosen...))
	for _, b := range chosen {
		t.Run(cmp.Or(b.platform, b.tags, "host"), func(t *testing.T) { checkBuild(t, m, b) })
	}
	if *vetFlag {
		t.Run("vet", func(t *testing.T) { m.run(t, nil, "go", "vet", "-tags="+selfTestTag, "./...") })
	}
}

// chosenBuilds returns the builds that the named targets need, each with those targets alone.
func chosenBuilds(t *testing.T, names []string) (chosen []build) {
	known := []string{inProcess}
	for _, b := range builds {
		for _, tg := range b.targets {
			known = append(known, tg.name)
		}
		b.targets = slices.DeleteFunc(slices.Clone(b.targets), func(tg target) bool { return !slices.Contains(names, tg.name) })
		if len(b.targets) > 0 {
			chosen = append(chosen, b)
		}
	}
	require.Subset(t, known, names, "-targets")
	return chosen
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

func checkBuild(t *testing.T, m *module, b build) {
	packages := m.of(profilesOf(b)...)
	program := m.link(t, b, packages)
	if b.noRun {
		return
	}
	if b.selfTests() {
		t.Run("self-tests", func(t *testing.T) { m.runSelfTests(t, b, program, packages) })
	}
	for _, tg := range b.targets {
		t.Run(tg.name, func(t *testing.T) {
			if tg.missing {
				t.Skip("this CPU has no tier above", tg.name)
			}
			if tg.name == "native" {
				fmt.Println("conformance: the native tier is", nativeTier())
			}
			for _, g := range m.of(tg.profile()) {
				t.Run(g.name, func(t *testing.T) {
					t.Parallel()
					command := b.command(program, g.suite.Answers, g.suite.Corpus)
					arguments := check.Arguments(g.folder(), g.suite, g.name, b.kernels)
					m.run(t, []string{"GODEBUG=" + tg.godebug}, slices.Concat(command, arguments)...)
				})
			}
		})
	}
}

// chosenModels fails if a folder holds no answers, so that missing data is never a pass.
func chosenModels(t *testing.T) []model {
	pattern, err := regexp.Compile("^(?:" + *modelsFlag + ")$")
	require.NoError(t, err, "-models")
	var models []model
	for _, suite := range chosenSuites(t) {
		names := suite.Names()
		if suite == answers.Formats() {
			names = []string{"unigram.model"} // for SentencePiece's own normalizer; package load checks the others
		}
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
		models.Corpus = unpacked(t, models.Corpus)
		return []answers.Suite{models, pipelines}
	default:
		return []answers.Suite{answers.Testdata(), answers.Odd(), answers.Formats()}
	}
}

// unpacked returns a folder with the corpora of dir as plain text, since every model reads them
// on every target.
func unpacked(t *testing.T, dir string) string {
	files, err := filepath.Glob(filepath.Join(dir, "*.txt*"))
	require.NoError(t, err)
	plain := t.TempDir()
	for _, file := range files {
		text, err := answers.ReadFile(file)
		require.NoError(t, err)
		name := strings.TrimSuffix(filepath.Base(file), ".gz")
		require.NoError(t, os.WriteFile(filepath.Join(plain, name), text, 0o644))
	}
	return plain
}
