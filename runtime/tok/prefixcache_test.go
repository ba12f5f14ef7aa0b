package tok_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/tok"
)

func checkCached(t *testing.T, s subject, cache *tok.PrefixCache, text string) (reused int) {
	ids, reused := cache.AppendEncode([]tok.ID{7}, text)
	require.True(t, slices.Equal(s.AppendEncode([]tok.ID{7}, text), ids), "%.2000q", text)
	return reused
}

// sharedTokens is the slow twin of the cache's look-up: the tokens of text up to the last
// place that is a boundary in both it and an earlier text that agrees with it so far.
func sharedTokens(s subject, earlier []string, text string) int {
	best := 0
	for _, other := range earlier {
		for n := 1; n < min(len(text), len(other)) && text[n-1] == other[n-1]; n++ {
			if n > best && s.Impl.Engine().NextBoundary(text, n) == n && s.Impl.Engine().NextBoundary(other, n) == n {
				best = n
			}
		}
	}
	return s.Count(text[:best]) - s.Count("")
}

// edit grows, shortens or rewrites an earlier text, at any byte.
func (s subject) edit(rng *rand.Rand, earlier []string) string {
	text := earlier[rng.IntN(len(earlier))]
	if rng.IntN(2) == 0 {
		text = text[:rng.IntN(len(text)+1)]
	}
	return text + s.text(rng, rng.IntN(3)*rng.IntN(60))
}

func TestPrefixCacheReusesTheLongestSharedPrefix(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		cache, earlier := s.NewPrefixCache(math.MaxInt), []string{""}
		for range 40 {
			text := s.edit(rng, earlier)
			reused := checkCached(t, s, cache, text)
			require.GreaterOrEqual(t, reused, sharedTokens(s, earlier, text), "%q after %q", text, earlier)
			require.LessOrEqual(t, reused, s.Count(text)-s.Count(""))
			earlier = append(earlier, text)
		}
	})
}

func TestPrefixCacheIsExactUnderPressure(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		for _, maxBytes := range []int{-1, 600, 3000} {
			cache, earlier := s.NewPrefixCache(maxBytes), []string{""}
			for range 30 {
				earlier = append(earlier, s.edit(rng, earlier))
				checkCached(t, s, cache, earlier[len(earlier)-1])
			}
		}
	})
}

func TestPrefixCacheEncodesOnlyWhatIsNew(t *testing.T) {
	tokenizer, encoded := metered(t, "gpt2")
	s, rng := loadSubject(t, "gpt2"), rand.New(rand.NewPCG(4, 4))
	cache, text := tokenizer.NewPrefixCache(1<<20), prose(rng, 100_000)
	require.Zero(t, checkCached(t, s, cache, text))
	for range 20 {
		text += prose(rng, 1000)
		*encoded = 0
		checkCached(t, s, cache, text)
		require.InDelta(t, 1000, *encoded, 100)
	}
	edited := text[:50_000] + "an edit" + text[50_000:51_000]
	assert.Equal(t, sharedTokens(s, []string{text}, edited), checkCached(t, s, cache, edited))
	assert.Equal(t, sharedTokens(s, []string{text}, text), checkCached(t, s, cache, text))
}

// chats are conversations that grow in turn.
type chats struct {
	subject
	rng   *rand.Rand
	texts []string
}

func newChats(s subject, seed uint64, n, size int) *chats {
	c := &chats{subject: s, rng: rand.New(rand.NewPCG(seed, seed))}
	for i := range n {
		c.texts = append(c.texts, fmt.Sprint("You are a helpful assistant. Chat ", i, prose(c.rng, size)))
	}
	return c
}

// bytes is what the texts and their ids take.
func (c *chats) bytes() (n int) {
	for _, text := range c.texts {
		n += len(text) + 4*c.Count(text)
	}
	return n
}

// hitRate plays some rounds and returns the share of calls that reuse over half their ids.
func (c *chats) hitRate(cache *tok.PrefixCache, rounds int) float64 {
	var ids []tok.ID
	hits := 0
	for range rounds {
		for i := range c.texts {
			c.texts[i] += prose(c.rng, len(c.texts[i])/400)
			var reused int
			if ids, reused = cache.AppendEncode(ids[:0], c.texts[i]); reused > len(ids)/2 {
				hits++
			}
		}
	}
	return float64(hits) / float64(rounds*len(c.texts))
}

func TestPrefixCacheKeepsAResidentSet(t *testing.T) {
	s := loadSubject(t, "gpt2")
	first, second := newChats(s, 1, 24, 20_000), newChats(s, 2, 24, 20_000)
	cache := s.NewPrefixCache(first.bytes() / 2)
	assert.GreaterOrEqual(t, first.hitRate(cache, 10), 0.4)
	second.hitRate(cache, 2)
	assert.GreaterOrEqual(t, second.hitRate(cache, 2), 0.4, "new conversations replace those that ended")
}

func TestPrefixCacheOutlastsAScan(t *testing.T) {
	s := loadSubject(t, "gpt2")
	live := newChats(s, 1, 4, 5000)
	cache := s.NewPrefixCache(2 * live.bytes())
	live.hitRate(cache, 2)
	for seed := range uint64(3) {
		newChats(s, 2+seed, 20, 5000).hitRate(cache, 1)
		assert.Equal(t, 1.0, live.hitRate(cache, 1))
	}
}

func liveHeap() int {
	runtime.GC()
	runtime.GC() // the first leaves what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestPrefixCacheStaysWithinMaxBytes(t *testing.T) {
	const maxBytes = 512 << 10
	s := loadSubject(t, "gpt2")
	for _, size := range []int{50, 30_000} {
		measure := func() int {
			cache := s.NewPrefixCache(maxBytes)
			for seed := range uint64(3) {
				newChats(s, seed, maxBytes/(4*size+200), size).hitRate(cache, 3)
			}
			with := liveHeap()
			runtime.KeepAlive(cache)
			return with - liveHeap()
		}
		// The clean-up of an earlier test's tokenizer may free memory during a measurement.
		held := min(measure(), measure(), measure())
		assert.LessOrEqual(t, held, maxBytes)
		assert.Greater(t, held, maxBytes/2)
	}
}
