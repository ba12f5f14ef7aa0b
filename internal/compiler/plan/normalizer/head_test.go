package normalizer

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// requireHeadAgrees compares a run that aligns only the first character with one that aligns all.
func requireHeadAgrees(t *testing.T, run *runner, s string) {
	t.Helper()
	atZero := func(text stage.Text) []bool {
		found := make([]bool, len(text.S))
		for i := range found {
			found[i] = text.At(i).Start == 0
		}
		return found
	}
	in := aligned(s, 0)
	whole := run.run(in, false)
	text, want := strings.Clone(whole.S), atZero(whole)

	_, size := utf8.DecodeRuneInString(s)
	got := run.run(stage.Text{S: s, Align: in.Align[:size]}, false)
	require.True(t, text == got.S && slices.Equal(want, atZero(got)), "%+.80q", s)
	require.True(t, got.S == "" || got.Align != nil, "%+.80q", s)
	require.Less(t, len(got.Align), 1000, "%+.80q", s)
}

func TestAHeadTellsWhatStandsAtOffsetZero(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	starts := []string{"", "", " ", "  ", "\x01", "\x01\x02", "\u0301", "\u0344", "ﬁ", "한", "\xff", "\xe4\x01\xb8\xad"}
	eachRecord(t, true, func(t *testing.T, r *record, run *runner) {
		for _, c := range r.Cases {
			if text := starts[rng.IntN(len(starts))] + c.Text; text != "" {
				requireHeadAgrees(t, run, text)
			}
		}
	})
}

func TestALongTextIsCopiedOnlyIfItChanges(t *testing.T) {
	long := strings.Repeat("aж", 90_000)
	chains := published(t)
	for _, steps := range [][]spec.Normalizer{chains["t5"], chains["bert"]} {
		run := plan(t, steps...)
		require.Equal(t, long, run.text(long))
		for i := range run.buffers {
			require.Zero(t, cap(run.buffers[i].Bytes))
		}
		for _, end := range []string{"", "A", "  b", "ﬁ", "\x01", "\xff", "e\u0301"} {
			want := long + run.text("a"+end)
			require.True(t, want == run.text(long+"a"+end), "%+q", end) //nolint:testifylint // too long to print
			requireHeadAgrees(t, run, long+"a"+end)
		}
	}
}
