package tok_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func checkBatch(t *testing.T, s subject, texts []string) {
	results := s.EncodeBatch(texts)
	require.Len(t, results, len(texts))
	for i, ids := range results {
		require.True(t, slices.Equal(s.Encode(texts[i]), ids), "text %d: %.200q", i, texts[i])
		require.Equal(t, len(ids), cap(ids), "appending would overwrite the next result")
	}
}

func TestBatchEqualsEncode(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		huge := strings.Repeat(s.text(rng, 1000), 34) // cut up for the threads
		texts := []string{"", s.text(rng, 10), huge, ""}
		for range 20 {
			texts = append(texts, s.text(rng, rng.IntN(100)))
		}
		checkBatch(t, s, texts)
	})
}

func TestBatchOfAnyShape(t *testing.T) {
	s, rng := loadSubject(t, "roberta").view(3), rand.New(rand.NewPCG(3, 3))
	huge := s.text(rng, 100_000)
	assert.Empty(t, s.EncodeBatch(nil))
	checkBatch(t, s, make([]string, 2000))
	checkBatch(t, s, []string{huge, huge[1:]})
	checkBatch(t, s, strings.SplitAfter(huge, "\n"))
	checkBatch(t, s, []string{huge[:20_000] + strings.Repeat("a", 50_000) + huge[:20_000]})
	sparse, dense := strings.Repeat(" the", 10_000), strings.Repeat("\x01 ", 20_000)
	checkBatch(t, s, []string{sparse + dense, dense + sparse + sparse}) // the start misleads about the size
}

func TestEachEqualsEncode(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		texts := []string{"", s.text(rng, 9000), ""}
		for range 150 {
			texts = append(texts, s.text(rng, rng.IntN(130)))
		}
		want, wantEnds := []uint32{7}, []int{9}
		for _, text := range texts {
			want = s.AppendEncode(want, text)
			wantEnds = append(wantEnds, len(want))
		}
		ids, ends := s.AppendEncodeEach([]uint32{7}, []int{9}, texts)
		require.True(t, slices.Equal(want, ids))
		require.Equal(t, wantEnds, ends)
	})
}
