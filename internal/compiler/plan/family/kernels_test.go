package family_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/compiler/plan/family"
	"github.com/tokgen/tokgen/internal/compiler/plan/pretokenizer"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/engine/simd"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

var (
	sampled = flag.Int("kernel-texts", 10000, "random texts for each family's kernel")
	length  = flag.Int("length", 2, "most characters in the exhaustive test")
)

// splitter returns a family's step as the runtime builds it, with its kernel.
func splitter(t *testing.T, name string) *bitsplit.BitSplitter {
	u := &unit.Unit{}
	steps, err := pretokenizer.Build(u, family.Examples()[name], true)
	require.NoError(t, err)
	packed := plan.Pack(u, &engine.Model{PreTokenizers: family.Accelerate(u, steps)})
	s := packed.Pipeline().Engine().PreTokenizers[0].(*bitsplit.BitSplitter)
	if !simd.Vectors() {
		t.Skip("this build or CPU runs no kernel")
	}
	require.NotNil(t, s.Kernel)
	return s
}

func eachSplitter(t *testing.T, test func(*testing.T, *bitsplit.BitSplitter)) {
	for name := range family.Examples() {
		t.Run(name, func(t *testing.T) { test(t, splitter(t, name)) })
	}
}

func TestSelfTest(t *testing.T) {
	s := splitter(t, "GPT-2")
	require.NoError(t, bitsplit.CheckAll([]stage.PreTokenizer{s}))
	s.General = splitter(t, "BERT").General
	require.ErrorContains(t, bitsplit.CheckAll([]stage.PreTokenizer{s}), "differ")
}

func TestSampled(t *testing.T) {
	eachSplitter(t, func(t *testing.T, s *bitsplit.BitSplitter) {
		sampler := bitsplit.Sampler(2)
		texts := make([]string, 1000)
		for range *sampled / len(texts) {
			for i := range texts {
				texts[i] = sampler.Text()
			}
			require.NoError(t, s.Check(texts...))
			require.NoError(t, s.Check(strings.Join(texts, "")))
		}
	})
}

// alphabet returns a character of each atom, in its least and its greatest size.
func alphabet(s *bitsplit.BitSplitter) (chars []string) {
	var first, last [scan.MaxAtoms]string
	for r := range rune(0x20000) {
		atom := s.Classifier.Atom(r)
		if last[atom] = string(r); first[atom] == "" {
			first[atom] = last[atom]
		}
	}
	for atom := range first {
		if first[atom] != "" {
			chars = append(chars, first[atom])
		}
		if len(last[atom]) != len(first[atom]) {
			chars = append(chars, last[atom])
		}
	}
	return chars
}

// Every short string is tried alone, and at each offset where the first window's end cuts it.
func TestShortStrings(t *testing.T) {
	filler := strings.Repeat("z", 64)
	eachSplitter(t, func(t *testing.T, s *bitsplit.BitSplitter) {
		chars := alphabet(s)
		var texts []string
		var extend func(text string, more int)
		extend = func(text string, more int) {
			texts = append(texts, text)
			for before := 63 - len(text); before <= 64; before++ {
				texts = append(texts, filler[:before]+text, filler[:before]+text+"z")
			}
			if len(texts) > 5000 {
				require.NoError(t, s.Check(texts...))
				texts = texts[:0]
			}
			if more > 0 {
				for _, c := range chars {
					extend(text+c, more-1)
				}
			}
		}
		extend("", *length)
		require.NoError(t, s.Check(texts...))
	})
}

// A kernel has to decide plain text itself, and to stay within the room that it is given.
func TestKernelBounds(t *testing.T) {
	const canary = 0xDEADBEEF
	eachSplitter(t, func(t *testing.T, s *bitsplit.BitSplitter) {
		for _, motif := range []string{".\n1", "1.", "a "} {
			text := strings.Repeat(motif, 150)
			atoms := s.Classifier.Classify(nil, text)
			require.Len(t, atoms, len(text)+scan.Slack)
			for to := 1; to <= len(text); to++ {
				room := to + bitsplit.Room
				starts, ends := make([]uint32, room+1), make([]uint32, room+1)
				starts[room], ends[room] = canary, canary
				stop, _, _ := s.Kernel(atoms, 0, to, starts[:room], ends[:room])
				require.True(t, to <= stop && stop < to+64 && stop <= len(text), "stopped at %d for %d", stop, to)
				require.True(t, starts[room] == canary && ends[room] == canary)
			}
		}
	})
}

func TestWarmSplitAllocatesNothing(t *testing.T) {
	text := strings.Repeat("Some words,\n"+strings.Repeat(" ", 100)+"and 12345 more. ", 200)
	starts, ends := []uint32{0}, []uint32{uint32(len(text))}
	eachSplitter(t, func(t *testing.T, s *bitsplit.BitSplitter) {
		var p stage.Pieces
		var buf stage.Buffer
		assert.Zero(t, testing.AllocsPerRun(3, func() {
			p = stage.Pieces{Text: stage.Text{S: text}, Starts: starts, Ends: ends, Tiled: true}
			s.Split(&p, &buf, true)
		}))
	})
}
