package emitted

import (
	"flag"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

var (
	sampled = flag.Int("texts", 10000, "random texts for each family")
	length  = flag.Int("length", 2, "most characters in the exhaustive test")
)

func eachSplitter(t *testing.T, test func(*testing.T, *tokimpl.BitSplitter)) {
	for _, step := range all.General {
		s := step.(*tokimpl.BitSplitter)
		name := runtime.FuncForPC(reflect.ValueOf(s.Kernel).Pointer()).Name()
		t.Run(name[strings.LastIndex(name, ".")+1:], func(t *testing.T) { test(t, s) })
	}
}

func TestSelfTest(t *testing.T) {
	require.NoError(t, tokimpl.CheckSplitters(all.General))
	if bitsplit.Supported() {
		first, last := all.General[0].(*tokimpl.BitSplitter), all.General[len(all.General)-1].(*tokimpl.BitSplitter)
		wrong := *first
		wrong.General = last.General
		require.ErrorContains(t, tokimpl.CheckSplitters([]tokimpl.PreTokenizer{&wrong}), "differ")
	}
}

func TestSampled(t *testing.T) {
	eachSplitter(t, func(t *testing.T, s *tokimpl.BitSplitter) {
		sampler := tokimpl.SplitSampler(2)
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
func alphabet(s *tokimpl.BitSplitter) (chars []string) {
	var first, last [tokimpl.MaxAtoms]string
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
	eachSplitter(t, func(t *testing.T, s *tokimpl.BitSplitter) {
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
	if !bitsplit.Supported() {
		t.Skip("this build or CPU runs no kernel")
	}
	const canary = 0xDEADBEEF
	eachSplitter(t, func(t *testing.T, s *tokimpl.BitSplitter) {
		for _, unit := range []string{".\n1", "1.", "a "} {
			text := strings.Repeat(unit, 150)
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
	eachSplitter(t, func(t *testing.T, s *tokimpl.BitSplitter) {
		var p tokimpl.Pieces
		var buf tokimpl.Buffer
		assert.Zero(t, testing.AllocsPerRun(3, func() {
			p = tokimpl.Pieces{Text: tokimpl.Text{S: text}, Starts: starts, Ends: ends, Tiled: true}
			s.Split(&p, &buf, true)
		}))
	})
}
