package cache

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// idsOf stands for a model: some words have no ids, and some more than fit an entry.
func idsOf(word string) []uint32 {
	ids := make([]uint32, int(word[0]+word[len(word)-1])%8)
	for i := range ids {
		ids[i] = (uint32(word[i%len(word)])<<13 + uint32(len(word)+i)) % (1 << 21)
	}
	return ids
}

// round looks words up with both probes, checks every answer, and returns how many missed.
func round(t *testing.T, c *Cache, words []string) (unknown int) {
	t.Helper()
	bounds, want := []uint32{0}, []uint32{}
	for _, w := range words {
		bounds, want = append(bounds, bounds[len(bounds)-1]+uint32(len(w))), append(want, idsOf(w)...)
	}
	text := strings.Join(words, "") + strings.Repeat("?", Padding)
	hits, misses := c.Probe(text, bounds[:len(words)], bounds[1:])
	hits, misses = slices.Clone(hits), slices.Clone(misses)

	c.batch.hits, c.batch.misses = c.batch.hits[:0], c.batch.misses[:0]
	c.probePortable(text, bounds[:len(words)], bounds[1:])
	require.Equal(t, hits, c.batch.hits)
	require.True(t, slices.EqualFunc(misses, c.batch.misses, func(a, b Miss) bool {
		return a.Start == b.Start && a.End == b.End && a.At == b.At
	}))

	c.Recall(text, misses)
	got, done := []uint32{}, uint32(0)
	for _, m := range misses {
		if got, done = append(got, hits[done:m.At]...), m.At; m.Recalled() {
			got = append(got, c.IDs(&m)...)
		} else {
			got = append(got, idsOf(text[m.Start:m.End])...)
		}
	}
	require.Equal(t, want, append(got, hits[done:]...))
	for _, m := range misses {
		if !m.Recalled() {
			c.Store(text, &m, idsOf(text[m.Start:m.End]))
			unknown++
		}
	}
	return unknown
}

func randomWords(rng *rand.Rand, longest int) []string {
	words := make([]string, probePieces)
	for i := range words {
		word := make([]byte, 1+rng.IntN(longest))
		for j := range word {
			word[j] = "\x00\x01a\xff"[rng.IntN(4)]
		}
		words[i] = string(word)
	}
	return words
}

func TestAnswersStayRightThroughGrowthAndEviction(t *testing.T) {
	for _, sizes := range []Sizes{{4}, {4, 8, 10}, {10, 16}} {
		var c Cache
		c.Init(sizes, true)
		rng := rand.New(rand.NewPCG(1, 2))
		for i := range 100 {
			words := randomWords(rng, []int{4, 18, 40, maxSpilled + 100}[i%4])
			round(t, &c, words)
			round(t, &c, words)
		}
		assert.Len(t, c.table, 1<<sizes[len(sizes)-1])
		c.Close()
	}
}

func TestRemembersShortLongAndManyIDWords(t *testing.T) {
	var c Cache
	c.Init(Sizes{14}, false)
	words := randomWords(rand.New(rand.NewPCG(3, 4)), 40)
	assert.Equal(t, len(words), round(t, &c, words))
	assert.Less(t, round(t, &c, words), 4)
}
