package gen

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/formats/tiktoken"
	"github.com/tokgen/tokgen/runtime/tok"
)

func TestPackageName(t *testing.T) {
	for dir, want := range map[string]string{
		"a/my_Tok/": "my_Tok", "bert-base.v2": "bertbasev2", "3b": "tok3b", "go": "gotok", "main": "maintok",
		"init": "inittok", "x_test": "x_testtok", "--": "tokenizer", "_": "tokenizer", ".": "gen",
	} {
		assert.Equal(t, want, PackageName(dir))
	}
}

// Write knows its own files by their first line, so every one must have it.
func TestOutputIsRepeatableAndRecognised(t *testing.T) {
	for _, name := range []string{"qwen", "gemma", "bert", "t5"} {
		data, err := answers.Testdata().Tokenizer(name)
		require.NoError(t, err)
		files, err := Generate(Source{Data: data}, Options{})
		require.NoError(t, err)
		again, err := Generate(Source{Data: data}, Options{Package: "tokenizer", Profile: Fast})
		require.NoError(t, err)
		require.Len(t, again, len(files))
		for file := range files {
			assert.True(t, bytes.Equal(files[file], again[file]), "%s: %s", name, file)
			assert.True(t, ours(files, file), "%s: %s", name, file)
		}
	}
}

// The answers come from conformance/record_tiktoken.py.
func TestRankFilesGiveTiktokensIDs(t *testing.T) {
	ranks, err := os.ReadFile("testdata/small.tiktoken")
	require.NoError(t, err)
	recorded, err := answers.ReadFile("testdata/tiktoken.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, recorded)
	for line := range bytes.Lines(recorded) {
		var suite struct {
			Tiktoken
			Cases []answers.Case
		}
		require.NoError(t, json.Unmarshal(line, &suite))
		t.Run(suite.Encoding+suite.Pattern, func(t *testing.T) {
			if suite.Encoding != "" { // by its name, it would refuse so few ranks
				e, err := tiktoken.NamedEncoding(suite.Encoding)
				require.NoError(t, err)
				suite.Tiktoken = Tiktoken{Pattern: e.Pattern, Special: e.Special}
			}
			p, err := compile(Source{Data: ranks, Tiktoken: suite.Tiktoken}, Options{})
			require.NoError(t, err)
			plain := &tok.Tokenizer{Impl: p.Model}
			full := plain.With(tok.Options{ParseSpecial: true})
			for _, c := range suite.Cases {
				require.Equal(t, c.IDs, plain.AppendEncode([]tok.ID{}, c.Text), "%q", c.Text)
				require.Equal(t, c.FullIDs, full.AppendEncode([]tok.ID{}, c.Text), "%q", c.Text)
				text, err := full.Decode(c.FullIDs)
				require.NoError(t, err)
				require.Equal(t, c.Text, text)
			}
		})
	}
}

func TestInspectCountsTheVocabulary(t *testing.T) {
	flags := `"single_word":false,"lstrip":false,"rstrip":false,"normalized":false`
	r, err := Inspect(Source{Data: []byte(`{
		"added_tokens":[{"id":0,"content":"a","special":false,` + flags + `},{"id":3,"content":"<s>","special":true,` + flags + `}],
		"pre_tokenizer":{"type":"ByteLevel","add_prefix_space":false},
		"model":{"vocab":{"a":0,"Ġ":1,"Ġa":9},"merges":["Ġ a"]}}`)}, Options{})
	require.NoError(t, err)
	assert.Equal(t, Vocabulary{Size: 4, LargestID: 9, Added: 2, Special: 1, Merges: 1, LeastBytes: 1, MeanBytes: 1.33, MostBytes: 2}, r.Vocabulary)
	assert.Equal(t, []Step{{"pre_tokenizer", "ByteLevel", "use_regex"}, {"model", "BPE", ""}}, r.Pipeline)
	assert.NotEmpty(t, r.Facts)
	assert.NotEmpty(t, r.Tables)
}
