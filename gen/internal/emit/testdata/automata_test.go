package emitted

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/match"
	"github.com/tokgen/tokgen/internal/engine/pretok"
	"github.com/tokgen/tokgen/internal/engine/simd"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

func matchers(steps []stage.PreTokenizer) (all []*match.RegexMatcher) {
	for _, step := range steps {
		switch s := step.(type) {
		case *bitsplit.BitSplitter:
			all = append(all, matchers(s.General)...)
		case *pretok.KeepMatches:
			all = append(all, s.Matcher.(*match.RegexMatcher))
		case *pretok.SplitStretches:
			all = append(all, s.Matcher.(*match.RegexMatcher))
		}
	}
	return all
}

func TestUnrolledEqualsTables(t *testing.T) {
	for _, run := range []string{" ", "a", "\u3000", "1", "中"} {
		texts = append(texts, "a \n"+strings.Repeat(run, 100_000)+"! \n")
	}
	var sampler bitsplit.Sampler
	for range 500 {
		texts = append(texts, sampler.Text())
	}
	var buf stage.Buffer
	all, unrolled := matchers(pipeline.Engine().PreTokenizers), 0
	for i, m := range all {
		tables := *m
		if tables.Unrolled = nil; m.Unrolled == nil {
			continue
		}
		unrolled++
		for _, text := range texts {
			if !slices.Equal(tables.AppendMatches(nil, text, &buf), m.AppendMatches(nil, text, &buf)) {
				t.Fatalf("matcher %d differs on %.100q", i, text)
			}
		}
	}
	require.Greater(t, unrolled, len(all)/2)
}

// The package has a splitter of every family, so the linker must keep the kernel of each.
func TestSplittersEqualTheirGeneralSteps(t *testing.T) {
	steps := pipeline.Engine().PreTokenizers
	families := 0
	for _, step := range steps {
		if s, ok := step.(*bitsplit.BitSplitter); ok {
			families++
			require.Equal(t, simd.Vectors(), s.Kernel != nil, s.Family)
		}
	}
	require.NotZero(t, families)
	require.NoError(t, bitsplit.CheckAll(steps))
}
