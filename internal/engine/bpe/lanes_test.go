package bpe_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/engine/bpe"
)

func TestTheKernelMergesAsItsTwinDoes(t *testing.T) {
	parts := strings.Fields("the in er a aa e t s on ing 0 . é ж")
	for _, name := range []string{"gpt2", "llama3"} {
		source, err := answers.Testdata().Tokenizer(name)
		require.NoError(t, err)
		model := gentest.Load(t, source).Impl.Engine().Algorithm.(*bpe.BPE)
		random, symbols, tokens := rand.New(rand.NewPCG(1, 2)), 0, 0
		for range 200 {
			words := make([]string, 1+random.IntN(bpe.WaveLanes))
			for i := range words {
				size := 2 + random.IntN(bpe.LaneSymbols-1)
				for len(words[i]) < size {
					words[i] += parts[random.IntN(len(parts))]
				}
				words[i], symbols = words[i][:size], symbols+size
			}
			kernel, twin := model.MergeBothWays(words)
			require.Equal(t, twin, kernel, "%s: %q", name, words)
			for _, ids := range twin {
				tokens += len(ids)
			}
		}
		require.Less(t, tokens, symbols*3/4, "%s: the words hardly merge", name)
	}
}
