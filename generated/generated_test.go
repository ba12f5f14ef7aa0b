package generated

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/generated/all_minilm_l6_v2"
	"github.com/tokgen/tokgen/generated/bert_base_uncased"
	"github.com/tokgen/tokgen/generated/gpt2"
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

func TestNothingRunsAtStartUp(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	require.NoError(t, err)
	require.Contains(t, string(trace), "init os @")
	assert.NotContains(t, string(trace), "init github.com/tokgen/")
}
