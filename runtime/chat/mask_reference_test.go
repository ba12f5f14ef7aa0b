package chat_test

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

var maskAnswers = flag.String("mask-answers", "", "a `file` from conformance/record_masks.py --real")

// templatesOn plans a tokenizer once, and returns a function that puts any template beside it.
func templatesOn(tb testing.TB, tokenizer []byte) func(template string) *chat.Template {
	p, err := toy.Plan(tokenizer, "x")
	require.NoError(tb, err)
	return func(template string) *chat.Template { return beside(tb, p, template) }
}

func realTokenizer(tb testing.TB, name string) []byte {
	data, err := answers.ReadFile(filepath.Join(*shared, "models", name+".json"))
	require.NoError(tb, err)
	return data
}

func digits(mask []bool) string {
	text := make([]byte, len(mask))
	for i, set := range mask {
		text[i] = '0'
		if set {
			text[i] = '1'
		}
	}
	return string(text)
}

func checkRecordedMasks(t *testing.T, path string, tokenizer func(testing.TB, string) []byte) {
	all, err := answers.ReadLines[struct {
		Model, Template, Request, Mask string
		IDs                            []tok.ID
	}](path)
	require.NoError(t, err)
	require.NotEmpty(t, all)
	var with func(string) *chat.Template
	var c *chat.Template
	for i, a := range all {
		newModel := i == 0 || a.Model != all[i-1].Model
		if newModel {
			with = templatesOn(t, tokenizer(t, a.Model))
		}
		if newModel || a.Template != all[i-1].Template {
			c = with(a.Template)
		}
		r := request(t, a.Request)
		r.Verbatim, r.Trusted = true, true
		ids, mask, err := c.AppendEncodeMasked(nil, nil, r)
		require.NoError(t, err, "%s %.300s", a.Model, a.Template)
		require.Equal(t, a.IDs, ids, "%s %.300s %.300s", a.Model, a.Template, a.Request)
		require.Equal(t, a.Mask, digits(mask), "%s %.300s %.300s", a.Model, a.Template, a.Request)
	}
	t.Log(len(all), "masks")
}

func TestGenerationBlocksGiveTransformersMask(t *testing.T) {
	checkRecordedMasks(t, "testdata/generation.jsonl.gz", small)
}

func TestRealGenerationBlocks(t *testing.T) {
	if *shared == "" || *maskAnswers == "" {
		t.Skip("this needs -shared and -mask-answers")
	}
	checkRecordedMasks(t, *maskAnswers, realTokenizer)
}

func BenchmarkMask(b *testing.B) {
	if *shared == "" {
		b.Skip("this needs -shared")
	}
	for _, pair := range [][2]string{
		{"qwen3", "qwen3"},
		{"qwen3_training", "qwen3"},
		{"llama3_1", "llama-3"},
		{"gptoss", "gpt-oss"},
		{"gemma4", "gemma-3"},
		{"qwen2_5", "mistral03"},
	} {
		c := mustCompile(b, realTokenizer(b, pair[1]), read(b, *shared, "chat", "templates", pair[0]+".jinja"))
		r := request(b, read(b, "testdata", "long.json"))
		ids, mask, err := c.AppendEncodeMasked(nil, nil, r)
		require.NoError(b, err)
		b.Run(pair[0]+"/Plain", func(b *testing.B) {
			for b.Loop() {
				ids, _ = c.AppendEncode(ids[:0], r)
			}
		})
		b.Run(pair[0]+"/Masked", func(b *testing.B) {
			for b.Loop() {
				ids, mask, _ = c.AppendEncodeMasked(ids[:0], mask[:0], r)
			}
		})
	}
}
