package check_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/conformance/check"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/runtime/tok"
)

const name = "llama3"

func load(t *testing.T) *tok.Tokenizer {
	source, err := answers.Testdata().Tokenizer(name)
	require.NoError(t, err)
	return gentest.Load(t, source)
}

func TestEachWrongAnswerIsReported(t *testing.T) {
	tokenizer := load(t)
	spoilers := []struct {
		spoil func(*answers.Case)
		calls []string
	}{
		{func(c *answers.Case) { c.IDs = c.IDs[1:] }, []string{
			"AppendEncode", "AppendEncodeEach", "Count", "CountUpTo", "Encode", "EncodeBatch", "EncodeReader", "EncodeTensors",
			"PrefixCache", "Untrusted", "plain EncodeSpans", "untrusted parts",
		}},
		{func(c *answers.Case) { c.FullSpans[1][1]++ }, []string{"EncodeSpans spans"}},
		{func(c *answers.Case) { c.Decoded += "\uFFFD" }, []string{"Decode", "Decoder"}},
		{func(c *answers.Case) { c.DecodedSkip += "!" }, []string{"Decode with SkipSpecial", "Decoder with SkipSpecial"}},
		{func(c *answers.Case) { c.FullIDs = c.FullIDs[1:] }, []string{"Decode", "Decoder", "EncodeSpans ids", "full Count", "full Encode", "trusted parts"}},
	}
	for _, spoiler := range spoilers {
		cases, err := answers.Testdata().Cases(name)
		require.NoError(t, err)
		i := slices.IndexFunc(cases, func(c answers.Case) bool { return c.Text == "Hello, world!" })
		spoiler.spoil(&cases[i])

		err = check.Cases(tokenizer, cases[:i+2])
		require.Error(t, err)
		var calls []string
		for line := range strings.Lines(err.Error()) {
			if call, _, ok := strings.Cut(line, " differs in 1 of "); ok {
				calls = append(calls, call)
			}
		}
		assert.Equal(t, spoiler.calls, calls)
	}
}

func TestWrongOrMissingCorpusIsReported(t *testing.T) {
	tokenizer, suite := load(t), answers.Testdata()
	require.NoError(t, check.Tokenizer(tokenizer, suite, name))

	suite.Corpus = t.TempDir()
	assert.ErrorIs(t, check.Tokenizer(tokenizer, suite, name), os.ErrNotExist)

	require.NoError(t, os.WriteFile(filepath.Join(suite.Corpus, "training.txt"), []byte("other text"), 0o644))
	assert.ErrorContains(t, check.Tokenizer(tokenizer, suite, name), "corpus digest")
}
