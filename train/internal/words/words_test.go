package words

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

func TestCountsEqualAMap(t *testing.T) {
	rng, want := rand.New(rand.NewPCG(1, 2)), map[string]int64{}
	var counts Counts
	counters := []*Counter{counts.NewCounter(), counts.NewCounter()}
	for round := range 2000 {
		var p stage.Pieces
		for range rng.IntN(100) {
			word := strings.Repeat("\x00", rng.IntN(20)) + strconv.Itoa(rng.IntN(1 + rng.IntN(5000)))[1:] + "\x00\xff"[:1+rng.IntN(2)]
			p.Starts, p.S = append(p.Starts, uint32(len(p.S))), p.S+word
			p.Ends = append(p.Ends, uint32(len(p.S)))
			want[word]++
		}
		counters[round%2].Add(&p)
	}
	collect := func() map[string]int64 {
		got := map[string]int64{}
		for word, count := range counts.All() {
			got[strings.Clone(word)] += count
		}
		words, _ := counts.Size()
		require.Len(t, got, words)
		return got
	}
	for _, c := range counters {
		c.Flush()
	}
	require.Equal(t, want, collect())

	dropped, highest := counts.Limit(len(want)/2, 1<<30)
	kept := collect()
	assert.Len(t, kept, len(want)-dropped)
	assert.InDelta(t, len(want)*3/8, len(kept), float64(len(want))/100)
	for word, count := range want {
		require.True(t, kept[word] == count && count >= highest || kept[word] == 0 && count <= highest)
	}
}
