package classifier_test

import (
	"math/rand/v2"
	"os"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/emit"
	"github.com/tokgen/tokgen/internal/emit/emittest"
	"github.com/tokgen/tokgen/internal/plan/classifier"
	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/runtime/tokimpl"
	"github.com/tokgen/tokgen/tables/ucd"
)

// partitionBy returns the sets of code points to which atomOf gives each atom.
func partitionBy(atomOf func(rune) int) []*unicode.RangeTable {
	var sets [tokimpl.MaxAtoms]ucd.Set
	for r := range unicode.MaxRune + 1 {
		atom := atomOf(r)
		sets[atom] = sets[atom].Extend(r, r)
	}
	atoms := make([]*unicode.RangeTable, len(sets))
	for i, set := range sets {
		atoms[i] = set.Table()
	}
	return atoms
}

// classifyUnit plans one partition like a real model's, one with a single atom, and one
// with every atom, no run of rows and more rows than a byte can number.
func classifyUnit() (*unit.Unit, []*tokimpl.Classifier) {
	var atoms []*unicode.RangeTable
	var known ucd.Set
	for _, name := range []string{"Lu", "Ll", "Lo", "M", "N", "White_Space"} {
		atoms = append(atoms, ucd.MustProperty(name))
		known = known.Union(ucd.MustLookup(name))
	}
	random := rand.New(rand.NewPCG(1, 2))
	u := &unit.Unit{}
	return u, []*tokimpl.Classifier{
		classifier.Build(u, append(atoms, known.Complement().Table())),
		classifier.Build(u, []*unicode.RangeTable{ucd.Range(0, unicode.MaxRune).Table()}),
		classifier.Build(u, partitionBy(func(r rune) int {
			if r < 0x12000 {
				return random.IntN(tokimpl.MaxAtoms)
			}
			return int(r) / 1000 % tokimpl.MaxAtoms
		})),
	}
}

func TestEmittedKernels(t *testing.T) {
	t.Parallel()
	u, classifiers := classifyUnit()
	files, err := emit.Steps(u, "emitted", "classifiers", &classifiers)
	require.NoError(t, err)

	again, err := emit.Steps(u, "emitted", "classifiers", &classifiers)
	require.NoError(t, err)
	assert.Equal(t, files, again, "output is deterministic")
	// The assembler would encode these with AVX-512, which only some CPUs would reveal.
	assert.NotRegexp(t, `\b[XY](1[6-9]|[23]\d)\b`, string(files["classify_amd64.s"]))

	files["kernels_test.go"], err = os.ReadFile("testdata/kernels_test.go")
	require.NoError(t, err)
	emittest.New(t, files).Test(t)
}
