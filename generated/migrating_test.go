package generated

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/generated/cl100k"
	"github.com/tokgen/tokgen/generated/o200k"
	"github.com/tokgen/tokgen/runtime/tok"
)

// forModel returns nil for a model that has neither encoding.
func forModel(name string) *tok.Tokenizer {
	base, _, _ := strings.Cut(strings.TrimPrefix(name, "ft:"), ":") // of a fine-tuned model
	in := func(families ...string) bool {
		return slices.ContainsFunc(families, func(f string) bool { return base == f || strings.HasPrefix(base, f+"-") })
	}
	switch {
	case strings.HasPrefix(base, "gpt-5"), in("gpt-4o", "chatgpt-4o", "gpt-4.1", "gpt-4.5", "o1", "o3", "o4-mini"):
		return o200k.Tokenizer
	case in("gpt-4", "gpt-3.5", "gpt-35-turbo", "text-embedding-3", "text-embedding-ada-002", "davinci-002", "babbage-002"):
		return cl100k.Tokenizer
	}
	return nil
}

func TestTheManualHasThisForModel(t *testing.T) {
	page, err := os.ReadFile("../docs/migrating.md")
	require.NoError(t, err)
	_, block, found := strings.Cut(string(page), "```go\n// forModel")
	require.True(t, found)
	block, _, _ = strings.Cut(block, "```")

	source, err := os.ReadFile("migrating_test.go")
	require.NoError(t, err)
	assert.Contains(t, string(source), block)
}

// The encodings are those of encoding_name_for_model in tiktoken 0.14.0.
func TestForModel(t *testing.T) {
	for want, names := range map[*tok.Tokenizer]string{
		o200k.Tokenizer: `gpt-5 gpt-5-mini gpt-5.1 gpt-4o gpt-4o-2024-05-13 chatgpt-4o-latest gpt-4.1 gpt-4.1-nano
			gpt-4.5-preview o1 o1-pro o3 o3-mini o4-mini o4-mini-2025-04-16 ft:gpt-4o:org::id ft:gpt-4o-mini:org::id`,
		cl100k.Tokenizer: `gpt-4 gpt-4-turbo gpt-3.5 gpt-3.5-turbo gpt-3.5-turbo-0301 gpt-35-turbo gpt-35-turbo-16k
			text-embedding-3-small text-embedding-3-large text-embedding-ada-002 davinci-002 babbage-002
			ft:gpt-4:org::id ft:gpt-3.5-turbo:org::id ft:davinci-002:org::id ft:babbage-002:org::id`,
		nil: `gpt-oss-20b gpt-2 davinci babbage text-davinci-002 code-davinci-002 gpt-4.2 o10`,
	} {
		for name := range strings.FieldsSeq(names) {
			assert.Same(t, want, forModel(name), name)
		}
	}
}
