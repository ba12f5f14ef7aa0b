package generated

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/generated/all_minilm_l6_v2"
	"github.com/tokgen/tokgen/generated/bert_base_uncased"
	"github.com/tokgen/tokgen/generated/cl100k"
	"github.com/tokgen/tokgen/generated/gpt2"
	"github.com/tokgen/tokgen/generated/o200k"
	"github.com/tokgen/tokgen/generated/roberta_base"
	"github.com/tokgen/tokgen/generated/t5_small"
	"github.com/tokgen/tokgen/generated/xlm_roberta_base"
	"github.com/tokgen/tokgen/runtime/tok"
)

// The ids are those of tokenizers 0.23.3 on each publisher's file, without padding.
func TestIDs(t *testing.T) {
	const text = "It's 42 °C in Zürich.\n天气很好!"
	for tokenizer, want := range map[*tok.Tokenizer][]tok.ID{
		all_minilm_l6_v2.Tokenizer:  {101, 2009, 1005, 1055, 4413, 6362, 1999, 10204, 1012, 1811, 100, 100, 100, 999, 102},
		bert_base_uncased.Tokenizer: {101, 2009, 1005, 1055, 4413, 6362, 1999, 10204, 1012, 1811, 100, 100, 100, 999, 102},
		gpt2.Tokenizer:              {1026, 338, 5433, 22074, 34, 287, 1168, 9116, 7527, 13, 198, 25465, 36365, 242, 36181, 230, 25001, 121, 0},
		roberta_base.Tokenizer:      {0, 243, 18, 3330, 33397, 347, 11, 525, 2768, 5691, 4, 50118, 49429, 48570, 10674, 48412, 23133, 48975, 10809, 328, 2},
		t5_small.Tokenizer:          {94, 31, 7, 6426, 3, 1956, 254, 16, 25749, 5, 3, 2, 55, 1},
		xlm_roberta_base.Tokenizer:  {0, 1650, 25, 7, 4828, 16207, 441, 23, 149172, 5, 6, 70871, 29787, 38, 2},
	} {
		assert.Equal(t, want, tokenizer.With(tok.Options{ParseSpecial: true, AddSpecial: true}).Encode(text))
	}
}

// The ids are those of tiktoken 0.14.0: encode_ordinary, and encode with allowed_special="all".
func TestOpenAIIDs(t *testing.T) {
	const (
		prose = "It's 42 °C in Zürich.\n天气很好!"
		mixed = "HTTPServer's 12345 ids\n\n  <|endoftext|> <|endofprompt|>\n  "
	)
	for name, c := range map[string]struct {
		tokenizer            *tok.Tokenizer
		prose, mixed, parsed []tok.ID
	}{
		"cl100k": {
			tokenizer: cl100k.Tokenizer,
			prose:     []tok.ID{2181, 596, 220, 2983, 37386, 34, 304, 1901, 5297, 718, 627, 36827, 30320, 242, 17599, 230, 53901, 0},
			mixed:     []tok.ID{9412, 5592, 596, 220, 4513, 1774, 14483, 271, 220, 83739, 8862, 728, 428, 91, 29, 83739, 408, 1073, 41681, 91, 397, 256},
			parsed:    []tok.ID{9412, 5592, 596, 220, 4513, 1774, 14483, 271, 256, 100257, 220, 100276, 198, 256},
		},
		"o200k": {
			tokenizer: o200k.Tokenizer,
			prose:     []tok.ID{15834, 220, 4689, 23335, 34, 306, 127483, 558, 167823, 148483, 0},
			mixed:     []tok.ID{17893, 6444, 885, 220, 7633, 2548, 27380, 279, 220, 464, 91, 419, 1440, 919, 91, 29, 464, 91, 419, 1440, 82467, 91, 523, 256},
			parsed:    []tok.ID{17893, 6444, 885, 220, 7633, 2548, 27380, 279, 256, 199999, 220, 200018, 198, 256},
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.prose, c.tokenizer.Encode(prose))
			assert.Equal(t, c.mixed, c.tokenizer.Encode(mixed))
			assert.Equal(t, c.parsed, c.tokenizer.With(tok.Options{ParseSpecial: true}).Encode(mixed))
		})
	}
}

func TestNothingRunsAtStartUp(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	require.NoError(t, err)
	require.Contains(t, string(trace), "init os @")
	assert.NotContains(t, string(trace), "init github.com/tokgen/")
}
