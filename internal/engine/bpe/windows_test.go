package bpe_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/engine/bpe"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

func TestStridesMergeAsTheWholeWordDoes(t *testing.T) {
	sources := map[string][]byte{"affixes and fused unknowns": []byte(`{"model": {"type": "BPE", "unk_token": "?", "fuse_unk": true,
		"continuing_subword_prefix": "#", "end_of_word_suffix": "$", "merges": ["#a #a", "#a #a$"],
		"vocab": {"?": 0, "a": 1, "#a": 2, "#a$": 3, "#aa": 4, "#aa$": 5}}}`)}
	for _, name := range []string{"gpt2", "llama2"} {
		source, err := answers.Testdata().Tokenizer(name)
		require.NoError(t, err)
		sources[name] = source
	}
	parts := strings.Fields("the in er a aa aaaaaaa e t s on ing 0 . é ж 中 🙂 \xff")
	for name, source := range sources {
		model := gentest.Load(t, source).Impl.Engine().Algorithm.(*bpe.BPE)
		random := rand.New(rand.NewPCG(1, 2))
		for range 500 {
			var word strings.Builder
			for range 1 + random.IntN(100) {
				word.WriteString(parts[random.IntN(len(parts))])
			}
			want, _ := model.AppendTokens([]uint32{7}, nil, word.String(), new(stage.Buffer))
			// With few tokens kept, the oldest often changes.
			require.Equal(t, want, model.AppendHuge([]uint32{7}, word.String(), 1+random.IntN(40), 1+random.IntN(6)), "%s: %q", name, &word)
		}
	}
}
