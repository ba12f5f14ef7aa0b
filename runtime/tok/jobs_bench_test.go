package tok_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/generated/gpt2"
	"github.com/tokgen/tokgen/runtime/tok"
)

var benchFile = flag.String("text", "", "a text file for the benchmarks, in place of shuffled English words")

func benchText(b *testing.B, size int) string {
	text := prose(rand.New(rand.NewPCG(7, 7)), min(size, 4<<20))
	if *benchFile != "" {
		data, err := os.ReadFile(*benchFile)
		require.NoError(b, err)
		text = string(data)
	}
	return strings.Repeat(text, size/len(text)+1)[:size]
}

func runOn(b *testing.B, name string, bytes int, call func()) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(bytes))
		b.ReportAllocs()
		for b.Loop() {
			call()
		}
	})
}

// BenchmarkSpanCost has EncodeSpans beside Encode, which it should cost at most three times.
func BenchmarkSpanCost(b *testing.B) {
	t, text := gpt2.Tokenizer, benchText(b, 10_000)
	runOn(b, "Encode", len(text), func() { t.Encode(text) })
	runOn(b, "EncodeSpans", len(text), func() { t.EncodeSpans(text) })
}

// BenchmarkBudgets cuts 100 MB to 1,000 tokens, which should cost about what those do.
func BenchmarkBudgets(b *testing.B) {
	t, text := gpt2.Tokenizer, benchText(b, 100<<20)
	kept := t.Truncate(text, 1000)
	runOn(b, "Count1000Tokens", len(kept), func() { t.Count(kept) })
	runOn(b, "CountUpTo", len(kept), func() { t.CountUpTo(text, 1000) })
	runOn(b, "Truncate", len(kept), func() { t.Truncate(text, 1000) })
	runOn(b, "TruncateLeft", len(kept), func() { t.TruncateLeft(text, 1000) })
}

func BenchmarkWholeText(b *testing.B) {
	t, text := gpt2.Tokenizer, benchText(b, 4<<20)
	runOn(b, "Count", len(text), func() { t.Count(text) })
	runOn(b, "Chunks", len(text), func() { _, _ = t.Chunks(text, 512, 64) })
	runOn(b, "CountReader", len(text), func() { _, _ = t.CountReader(strings.NewReader(text)) })
}

// BenchmarkEncodeBatch shows scaling when run under several values of GOMAXPROCS. The -cpu
// flag does not do: it takes effect only after a b.Loop benchmark has had its first run.
func BenchmarkEncodeBatch(b *testing.B) {
	t, text := gpt2.Tokenizer, benchText(b, 32<<20)
	for _, shape := range []struct {
		name string
		size int
	}{{"Short", 130}, {"Documents", 10_000}, {"OneText", len(text)}} {
		var texts []string
		for i := 0; i < len(text); i += shape.size {
			texts = append(texts, text[i:min(i+shape.size, len(text))])
		}
		runOn(b, shape.name, len(text), func() { t.EncodeBatch(texts) })
	}
}

// BenchmarkGrowingPrompt adds 1 kB a turn to 85,000 tokens, which should be at least eight
// times faster through the cache.
func BenchmarkGrowingPrompt(b *testing.B) {
	const turns = 50
	t, text := gpt2.Tokenizer, benchText(b, 1<<20)
	start := len(t.Truncate(text, 85_000))
	ids := make([]tok.ID, 0, len(text))
	b.Run("Plain", func(b *testing.B) {
		for i := range b.N {
			t.AppendEncode(ids, text[:start+1000*(i%turns+1)])
		}
	})
	b.Run("Cached", func(b *testing.B) {
		var cache *tok.PrefixCache
		for i := range b.N {
			if i%turns == 0 {
				b.StopTimer()
				cache = t.NewPrefixCache(64 << 20)
				cache.AppendEncode(ids, text[:start])
				b.StartTimer()
			}
			cache.AppendEncode(ids, text[:start+1000*(i%turns+1)])
		}
	})
}

// BenchmarkTakingTurns has 24 prompts of 85,000 tokens share a cache that fits 12.
func BenchmarkTakingTurns(b *testing.B) {
	s := subject{Tokenizer: gpt2.Tokenizer}
	size := len(s.Truncate(prose(rand.New(rand.NewPCG(8, 8)), 1<<20), 85_000))
	for b.Loop() {
		c := newChats(s, 1, 24, size)
		b.ReportMetric(100*c.hitRate(s.NewPrefixCache(c.bytes()/2), 10), "%hits")
	}
}
