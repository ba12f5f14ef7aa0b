package family

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/plan/pretokenizer"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

var sampled = flag.Int("texts", 3000, "random texts for each family")

func accelerate(t *testing.T, components ...spec.PreTokenizer) (*unit.Unit, []pretokenizer.Step, []stage.PreTokenizer) {
	u := &unit.Unit{}
	steps, err := pretokenizer.Build(u, components, true)
	require.NoError(t, err)
	return u, steps, Accelerate(u, steps)
}

func recognized(u *unit.Unit) (names []string) {
	for _, fact := range u.Facts {
		if name, _, _ := strings.Cut(fact.Text, ","); fact.Topic == "family" {
			names = append(names, name)
		}
	}
	return names
}

// A trial runs a family's mask program in the interpreter, beside the general steps.
type trial struct {
	*bitsplit.BitSplitter
	steps   []pretokenizer.Step
	buffers [4]stage.Buffer
	stalls  int
}

func eachFamily(t *testing.T, test func(*testing.T, *trial)) {
	for name, components := range Examples() {
		t.Run(name, func(t *testing.T) {
			u, steps, stages := accelerate(t, components...)
			require.Len(t, stages, 1)
			require.Equal(t, []string{name}, recognized(u))
			tr := &trial{BitSplitter: stages[0].(*bitsplit.BitSplitter), steps: steps}
			kernels := Kernels()
			code := kernels[slices.IndexFunc(kernels, func(k Kernel) bool { return k.Name == tr.Family })]
			tr.Kernel = func(atoms []byte, from, to int, starts, ends []uint32) (stop, nStarts, nEnds int) {
				if stop, nStarts, nEnds = code.Program.Run(atoms, from, to, starts, ends); stop < to {
					tr.stalls++
				}
				return stop, nStarts, nEnds
			}
			test(t, tr)
		})
	}
}

func whole(text string) stage.Pieces {
	return stage.Pieces{Text: stage.Text{S: text}, Starts: []uint32{0}, Ends: []uint32{uint32(len(text))}, Tiled: true}
}

func texts(p stage.Pieces) (pieces []string) {
	for i, start := range p.Starts {
		pieces = append(pieces, p.S[start:p.Ends[i]])
	}
	return pieces
}

func (tr *trial) check(t *testing.T, in stage.Pieces) {
	got, want := in, in
	tr.SplitWithKernel(&got, &tr.buffers[0])
	for i, step := range tr.steps {
		step.Stage.Split(&want, &tr.buffers[1+i], true)
	}
	if !slices.Equal(want.Starts, got.Starts) || !slices.Equal(want.Ends, got.Ends) {
		require.Equal(t, texts(want), texts(got), "%q", in.S)
		require.Fail(t, "equal pieces at different offsets", "%q", in.S)
	}
	require.Equal(t, in.Tiled && !tr.Gaps, got.Tiled)
}

func TestFamilies(t *testing.T) {
	eachFamily(t, func(t *testing.T, tr *trial) {
		t.Run("atoms", tr.testAtoms)
		t.Run("sampled", tr.testSampled)
		t.Run("several pieces", tr.testSeveralPieces)
		t.Run("long runs", tr.testLongRuns)
		t.Run("ordinary text", tr.testOrdinaryText)
	})
}

// Characters that share an atom must be alike to the patterns, so that testing with one of
// them speaks for all.
func (tr *trial) testAtoms(t *testing.T) {
	for _, step := range tr.steps {
		owners := slices.Repeat([]int{-1}, scan.MaxAtoms)
		for owner, set := range step.Automaton.Atoms {
			for r := range set.All() {
				atom := tr.Classifier.Atom(r)
				if owners[atom] >= 0 && owners[atom] != owner && utf8.ValidRune(r) {
					require.Failf(t, "an atom is too coarse", "%U", r)
				}
				if utf8.ValidRune(r) {
					owners[atom] = owner
				}
			}
		}
	}
}

func (tr *trial) testSampled(t *testing.T) {
	sampler := bitsplit.Sampler(1)
	for range *sampled {
		if text := sampler.Text(); text != "" {
			tr.check(t, whole(text))
		}
	}
}

func (tr *trial) testSeveralPieces(t *testing.T) {
	text := stage.Text{S: "It's 12345  apples, \n  中文ABC  and   so on"}
	tr.check(t, stage.Pieces{Text: text})
	tr.check(t, stage.Pieces{Text: text, Starts: []uint32{3}, Ends: []uint32{12}})
	tr.check(t, stage.Pieces{Text: text, Starts: []uint32{0, 3, 12, 35}, Ends: []uint32{3, 7, 33, 39}})
	tr.check(t, stage.Pieces{Text: text, Starts: []uint32{0, 11}, Ends: []uint32{11, uint32(len(text.S))}, Tiled: true})
}

func (tr *trial) testLongRuns(t *testing.T) {
	for _, run := range []string{"a", "A", " ", "\n", "1", "中", "\u0301", "-", "\xff", "a's", " \n", "a "} {
		tr.check(t, whole("x"+strings.Repeat(run, 40_000/len(run))+"y z"))
	}
}

// The general steps would hide a kernel that gives up, so ordinary text must not need them.
func (tr *trial) testOrdinaryText(t *testing.T) {
	tr.stalls = 0
	for _, line := range []string{
		"It's the 1,234,567th time we've said so, and they'll DO IT AGAIN in 2048.\n\n",
		"func parseHTTPHeader(s string) {\n\t\tif x == 0x1234567 { // isn't\r\n  \n        return\n}\n// More\n",
		"这是一个很长很长很长很长很长很长很长很长很长很长很长很长的句子，它使用Linux系统和CPU。「引用」\u3000１２３４\n",
		"吾輩は猫である。名前はまだ無い。コーヒー・ゼリー\n",
		"Съешь же ещё этих «мягких» французских\u00a0булок — да выпей чаю. ",
		"नमस्ते दुनिया, ❤️ 👍🏽!! ",
		strings.Repeat("=", 150) + "\n" + strings.Repeat("─", 50) + "\n",
	} {
		for shift := range 8 {
			tr.check(t, whole(strings.Repeat("a", shift)+" "+strings.Repeat(line, 10)))
		}
		assert.Zero(t, tr.stalls, line)
	}
}

func TestRecognition(t *testing.T) {
	const cl100k = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	with := func(behavior string, invert bool) spec.PreTokenizer {
		c := isolated(cl100k)
		c.Behavior, c.Invert = behavior, invert
		return c
	}
	for name, c := range map[string]struct {
		components []spec.PreTokenizer
		families   []string
		stages     int
	}{
		"ByteLevel":         {[]spec.PreTokenizer{{Type: "ByteLevel", UseRegex: true, AddPrefixSpace: true}}, []string{"GPT-2"}, 2},
		"r50k":              {[]spec.PreTokenizer{isolated(`'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s`)}, []string{"GPT-2"}, 1},
		"possessive cl100k": {[]spec.PreTokenizer{isolated(`'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s`)}, []string{"cl100k as tiktoken spells it"}, 1},
		"inverted":          {[]spec.PreTokenizer{with("Removed", true)}, []string{"cl100k"}, 1},
		"two families":      {[]spec.PreTokenizer{{Type: "WhitespaceSplit"}, isolated(cl100k)}, []string{"WhitespaceSplit", "cl100k"}, 2},
		"removed":           {[]spec.PreTokenizer{with("Removed", false)}, nil, 1},
		"contiguous":        {[]spec.PreTokenizer{with("Contiguous", false)}, nil, 1},
		"pairs of digits":   {[]spec.PreTokenizer{isolated(strings.Replace(cl100k, "{1,3}", "{1,2}", 1))}, nil, 1},
		"part of a chain":   {Examples()["DeepSeek"][:2], nil, 2},
		"gaps are kept":     {[]spec.PreTokenizer{isolated(`\S+`)}, nil, 1},
	} {
		u, _, stages := accelerate(t, c.components...)
		assert.Equal(t, c.families, recognized(u), name)
		assert.Len(t, stages, c.stages, name)
	}
}
