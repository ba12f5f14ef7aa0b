package bpe_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/engine/bpe"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// withoutLastByte returns a byte-level model that drops 0xFF. Across that, "a" takes the start of "é".
func withoutLastByte() []byte {
	var vocab strings.Builder
	for b := range 255 {
		fmt.Fprintf(&vocab, `, "\u%04x": %d`, format.ByteChar(byte(b)), b)
	}
	return fmt.Appendf(nil, `{"pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false},
		"model": {"type": "BPE", "merges": ["a Ã", "Ã ©"], "vocab": {"aÃ": 255, "Ã©": 256%s}}}`, &vocab)
}

func TestStridesMergeAsTheWholeWordDoes(t *testing.T) {
	sources := map[string][]byte{"affixes and fused unknowns": []byte(`{"model": {"type": "BPE", "unk_token": "?", "fuse_unk": true,
		"continuing_subword_prefix": "#", "end_of_word_suffix": "$", "merges": ["#a #a", "#a #a$"],
		"vocab": {"?": 0, "a": 1, "#a": 2, "#a$": 3, "#aa": 4, "#aa$": 5}}}`)}
	sources["a dropped byte"] = withoutLastByte()
	for _, name := range []string{"gpt2", "llama2"} {
		source, err := answers.Testdata().Tokenizer(name)
		require.NoError(t, err)
		sources[name] = source
	}
	parts := strings.Fields("the in er a aa aaaaaaa e t s on ing 0 . é ж жи о 中 的 天天 🙂 \xff")
	for name, source := range sources {
		model := gentest.Load(t, source).Impl.Engine().Algorithm.(*bpe.BPE)
		want, _ := model.AppendTokens(nil, nil, "a\xffé", new(stage.Buffer))
		require.Equal(t, want, model.AppendHuge(nil, "a\xffé", 2, 4), name)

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
