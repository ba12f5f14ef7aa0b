package tok_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/tok"
)

// checkChunks needs an overlap that leaves room for text.
func checkChunks(t *testing.T, s subject, text string, size, overlap int) []tok.Span {
	chunks, err := s.Chunks(text, size, overlap)
	if err != nil {
		require.ErrorContains(t, err, "too small for the character")
		widest := 0
		for i := range text {
			end := i + 1
			for !betweenChars(text, end) {
				end++
			}
			widest = max(widest, s.Count(text[i:end]))
		}
		require.Greater(t, widest, size, "every character of %q fits", text)
		return nil
	}
	last, mayCut := tok.Span{Start: -1}, s.cuts(text)
	for _, c := range chunks {
		require.True(t, last.Start < c.Start && c.Start <= last.End && last.End < c.End, "%v after %v in %q", c, last, text)
		require.True(t, mayCut[c.Start] && mayCut[c.End], "%v in %q", c, text)
		require.LessOrEqual(t, s.Count(text[c.Start:c.End]), size, "%v in %q", c, text)
		require.LessOrEqual(t, s.Count(text[c.Start:last.End])-s.Count(""), overlap, "%v after %v in %q", c, last, text)
		last = c
	}
	require.Equal(t, len(text), last.End)
	if s.Count(text) <= size {
		require.LessOrEqual(t, len(chunks), 1)
	}
	return chunks
}

func TestChunksCoverAndFit(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		for length := 0; length < 400; length += 40 {
			room := 1 + rng.IntN(30)
			checkChunks(t, s, s.text(rng, length), s.Count("")+room, rng.IntN(room))
		}
	})
}

func TestChunksAreFullAndOverlapAsAsked(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		text := prose(rng, 2000)
		chunks := checkChunks(t, s, text, 100, 20)
		require.Greater(t, len(chunks), 2)
		for i, c := range chunks[:len(chunks)-1] {
			assert.InDelta(t, 100, s.Count(text[c.Start:c.End]), 5)
			assert.InDelta(t, 20, s.Count(text[chunks[i+1].Start:c.End])-s.Count(""), 5)
		}
	})
}

func TestChunksSayWhyTheyCannotWork(t *testing.T) {
	bert, gpt2 := loadSubject(t, "bert").With(tok.Options{AddSpecial: true}), loadSubject(t, "gpt2").Tokenizer
	for _, c := range []struct {
		tokenizer     *tok.Tokenizer
		size, overlap int
		want          string
	}{
		{gpt2, 0, 0, "size 0 is not positive"},
		{gpt2, 5, -1, "overlap -1 is negative"},
		{gpt2, 5, 5, "overlap 5 must be less than the 5 tokens"},
		{gpt2, 2, 1, "too small for the character at byte 2, which needs 4 tokens"},
		{bert, 2, 0, "no room beside the template's 2 tokens"},
		{bert, 5, 3, "overlap 3 must be less than the 3 tokens"},
	} {
		chunks, err := c.tokenizer.Chunks("ab\U000E0041", c.size, c.overlap)
		assert.ErrorContains(t, err, c.want)
		assert.Nil(t, chunks)
	}
}

func TestChunksEncodeEachByteAFewTimes(t *testing.T) {
	const size = 200 << 10
	english := prose(rand.New(rand.NewPCG(2, 2)), size)
	for _, name := range []string{"gpt2", "bert", "unbounded-gpt2"} {
		s, encoded := metered(t, name)
		for _, text := range []string{
			english,
			strings.Repeat("a", size),
			strings.Repeat("中", size/3),
			strings.Repeat(english[:400]+strings.Repeat(" ", size/10), 10),
		} {
			*encoded = 0
			_, err := s.Chunks(text, 200, 20)
			require.NoError(t, err)
			assert.Less(t, *encoded, 30*len(text), "%s on %.20q", name, text)
		}
	}
}
