package engine_test

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/runtime/tok"
)

func load(t *testing.T, name string) *tok.Tokenizer {
	t.Helper()
	source, err := answers.Testdata().Tokenizer(name)
	require.NoError(t, err)
	return gentest.Load(t, source)
}

func randomWords(n int) string {
	var text strings.Builder
	for rng := rand.New(rand.NewPCG(1, 2)); text.Len() < n; {
		text.WriteString(" " + strconv.FormatUint(rng.Uint64()>>rng.IntN(60), 36))
	}
	return text.String()
}

func TestIDsDoNotDependOnTheCacheLimit(t *testing.T) {
	gpt2, text := load(t, "gpt2"), randomWords(100_000)
	before := tok.SetCacheLimit(0)
	defer tok.SetCacheLimit(before)
	assert.Equal(t, 64<<20, before)
	want := gpt2.Encode(text)
	for _, limit := range []int{3 << 20, 100 << 10, 1, 0} {
		tok.SetCacheLimit(limit)
		for range 2 {
			require.Equal(t, want, gpt2.Encode(text))
		}
		assert.LessOrEqual(t, cache.Held(), limit)
	}
}

func TestAnUnreachableTokenizerGivesItsCacheBack(t *testing.T) {
	tok.SetCacheLimit(tok.SetCacheLimit(0))
	gpt2 := load(t, "gpt2")
	gpt2.Count(randomWords(100_000))
	require.Greater(t, cache.Held(), 1<<20)
	runtime.KeepAlive(gpt2)
	assert.Eventually(t, func() bool {
		runtime.GC()
		return cache.Held() == 0
	}, time.Minute, time.Millisecond)
}

func TestAHugeWordIsRefusedOnlyIfItDoesNotFit(t *testing.T) {
	letters := strings.Repeat("these", 60_000)
	for _, name := range []string{"gpt2", "llama2", "mistral", "bert", "t5"} {
		s := load(t, name).With(tok.Options{ParseSpecial: true})
		for _, word := range []string{letters, "</s>\ufb01" + letters + "</s>"} {
			count := s.Count(word)
			for _, limit := range []int{0, count / 10, count / 2, count - 1, count} {
				n, fits := s.CountUpTo(word, limit)
				require.Equal(t, limit == count, fits, "%s, limit %d", name, limit)
				require.LessOrEqual(t, n, count)
				require.GreaterOrEqual(t, n, min(limit+1, count))
			}
		}
	}
}
