package tok_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func checkBudgets(t *testing.T, s subject, text string, limit int) {
	count := s.Count(text)
	n, fits := s.CountUpTo(text, limit)
	require.Equal(t, count <= limit, fits, "CountUpTo(%q, %d)", text, limit)
	require.True(t, n == count || !fits && limit < n && n < count, "CountUpTo(%q, %d) = %d of %d", text, limit, n, count)

	head, tail := s.Truncate(text, limit), s.TruncateLeft(text, limit)
	require.True(t, strings.HasPrefix(text, head) && betweenChars(text, len(head)), "prefix %q of %q", head, text)
	require.True(t, strings.HasSuffix(text, tail) && betweenChars(text, len(text)-len(tail)), "suffix %q of %q", tail, text)
	if fits {
		require.Equal(t, []string{text, text}, []string{head, tail}, "limit %d", limit)
		return
	}
	if limit < s.Count("") {
		require.Empty(t, head+tail)
		return
	}
	mayCut := s.cuts(text)
	next, previous := len(head), len(text)-len(tail)
	require.True(t, mayCut[next] && mayCut[previous], "%q and %q of %q", head, tail, text)
	for next++; !mayCut[next]; {
		next++
	}
	for previous--; !mayCut[previous]; {
		previous--
	}
	for _, c := range [][2]string{{head, text[:next]}, {tail, text[previous:]}} {
		kept, longer := s.Count(c[0]), s.Count(c[1])
		require.True(t, kept == limit || kept < limit && longer > limit,
			"%q has %d tokens and %q has %d, for a limit of %d", c[0], kept, c[1], longer, limit)
	}
}

func TestBudgetsHoldAtEveryLimit(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		for size := 0; size < 60; size += 10 {
			text := s.text(rng, size)
			for limit := -1; limit <= s.Count(text)+1; limit++ {
				checkBudgets(t, s, text, limit)
			}
		}
	})
}

func TestBudgetsHoldOnLongTexts(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		text := s.text(rng, 2000)
		count := s.Count(text)
		for _, limit := range []int{math.MinInt, 0, rng.IntN(count), rng.IntN(count), count - 1, count, math.MaxInt} {
			checkBudgets(t, s, text, limit)
		}
	})
}

func TestTextFitsThoughItsPartsDoNot(t *testing.T) {
	s := loadSubject(t, "bert")
	word := strings.Repeat("ab", 200) // too long for WordPiece, so one unknown token
	require.Equal(t, 1, s.Count(word))
	require.Greater(t, s.Count(word[:10]), 2)
	assert.Equal(t, word, s.Truncate(word, 2))
	assert.Equal(t, word, s.TruncateLeft(word, 2))
	chunks, err := s.Chunks(word, 2, 0)
	require.NoError(t, err)
	assert.Len(t, chunks, 1)
}

func TestBudgetsEncodeLittleMoreThanTheLimit(t *testing.T) {
	text := prose(rand.New(rand.NewPCG(1, 1)), 1<<20)
	for _, name := range []string{"gpt2", "llama2", "bert", "t5"} {
		s, encoded := metered(t, name)
		fitting := len(s.Truncate(text, 1000))
		for call, do := range map[string]func(){
			"CountUpTo":    func() { s.CountUpTo(text, 1000) },
			"Truncate":     func() { s.Truncate(text, 1000) },
			"TruncateLeft": func() { s.TruncateLeft(text, 1000) },
		} {
			*encoded = 0
			do()
			assert.InDelta(t, fitting, *encoded, float64(fitting), "%s with %s", call, name)
			assert.Positive(t, *encoded)
		}
	}
}
