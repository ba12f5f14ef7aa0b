package emit

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/compiler/plan/family"
	"github.com/tokgen/tokgen/internal/compiler/plan/matcher"
	"github.com/tokgen/tokgen/internal/compiler/plan/pretokenizer"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/match"
	"github.com/tokgen/tokgen/internal/engine/pretok"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/tables"
	"github.com/tokgen/tokgen/tables/ucd"
)

// partitionBy returns the sets of code points to which atomOf gives each atom.
func partitionBy(atomOf func(rune) int) []ucd.Set {
	var sets [scan.MaxAtoms]ucd.Set
	for r := range unicode.MaxRune + 1 {
		atom := atomOf(r)
		sets[atom] = sets[atom].Extend(r, r)
	}
	return sets[:]
}

// classifiers returns one partition like a real model's, one with a single atom, and one
// with every atom, no run of rows and more rows than a byte can number.
func classifiers() []*scan.Classifier {
	var atoms []ucd.Set
	var known ucd.Set
	for _, name := range []string{"Lu", "Ll", "Lo", "M", "N", "White_Space"} {
		atoms = append(atoms, ucd.MustLookup(name))
		known = known.Union(ucd.MustLookup(name))
	}
	random := rand.New(rand.NewPCG(1, 2))
	return []*scan.Classifier{
		tables.Classifier(append(atoms, known.Complement())),
		tables.Classifier([]ucd.Set{ucd.Range(0, unicode.MaxRune)}),
		tables.Classifier(partitionBy(func(r rune) int {
			if r < 0x12000 {
				return random.IntN(scan.MaxAtoms)
			}
			return int(r) / 1000 % scan.MaxAtoms
		})),
	}
}

// emitted prints a model that has only pre-tokenizers.
func emitted(t *testing.T, u *unit.Unit, steps []stage.PreTokenizer) map[string][]byte {
	o := &output{Package: plan.Pack(u, &engine.Model{PreTokenizers: steps}), pkg: "emitted", files: map[string][]byte{}}
	o.pipeline()
	require.NoError(t, o.err)
	return o.files
}

// testsIn returns one of the test files in testdata.
func testsIn(t *testing.T, name string) map[string][]byte {
	source, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return map[string][]byte{name: source}
}

func TestEmittedKernels(t *testing.T) {
	t.Parallel()
	var steps []stage.PreTokenizer
	for _, c := range classifiers() {
		steps = append(steps, &pretok.KeepMatches{Matcher: &match.RegexMatcher{Classifier: c}})
	}
	files := emitted(t, &unit.Unit{}, steps)
	assert.Equal(t, files, emitted(t, &unit.Unit{}, steps), "output is deterministic")
	// The assembler would encode these with AVX-512, which only some CPUs would reveal.
	assert.NotRegexp(t, `\b[XY](1[6-9]|[23]\d)\b`, string(files["classify_amd64.s"]))
	newModule(t, files).Test(t, testsIn(t, "classify_test.go"))
}

// The patterns are those of each family, over its atoms, and those with recorded answers.
func TestEmittedAutomata(t *testing.T) {
	t.Parallel()
	type answer struct {
		Pattern string
		Cases   []struct{ Text string }
	}
	recorded, err := answers.ReadLines[answer]("../../../internal/compiler/plan/matcher/testdata/matches.jsonl.gz")
	require.NoError(t, err)
	u, rng := &unit.Unit{}, rand.New(rand.NewPCG(3, 4))
	var steps []stage.PreTokenizer
	var texts []string
	for _, a := range append([]answer{{Pattern: "a*/\n//go:build\r\u2028"}}, recorded...) {
		if m, err := matcher.Build(u, spec.Pattern{Text: a.Pattern, Regex: true}); err == nil && len(steps) <= 50 {
			steps = append(steps, &pretok.KeepMatches{Matcher: m.Stage})
			for _, c := range a.Cases {
				at := rng.IntN(len(c.Text) + 1) // often inside a character
				texts = append(texts, c.Text, c.Text[at:]+"wordsОfMany中文lengths"[rng.IntN(24):]+c.Text[:at])
			}
		}
	}
	components := family.Examples()
	for _, name := range slices.Sorted(maps.Keys(components)) {
		planned, err := pretokenizer.Build(u, components[name], true)
		require.NoError(t, err)
		steps = append(steps, family.Accelerate(u, planned)...)
	}
	tests := testsIn(t, "automata_test.go")
	tests["texts_test.go"] = fmt.Appendf(nil, "package emitted\n\nvar texts = %#v\n", texts)
	newModule(t, emitted(t, u, steps)).Test(t, tests)
}
