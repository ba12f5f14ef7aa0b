package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/runtime/tok"
)

// The fallback bytes of the prefix push the later tokens past the word. The spans are the reference's.
func TestASpanThatRunsPastTheText(t *testing.T) {
	s := gentest.Load(t, []byte(`{"model": {"type": "BPE", "byte_fallback": true, "continuing_subword_prefix": "##",
		"vocab": {"a": 0, "<0x23>": 1, "<0x62>": 2, "##c": 3, "##cc": 4, "##cccc": 5, "##é": 6, "##éé": 7, "##éééé": 8},
		"merges": ["##c ##c", "##cc ##cc", "##é ##é", "##éé ##éé"]}}`))
	for text, want := range map[string]tok.Span{
		"abcc":   {Start: 4, End: 4},
		"abcccc": {Start: 4, End: 6},
		"abéééé": {Start: 4, End: 8},
	} {
		_, spans := s.EncodeSpans(text)
		assert.Equal(t, want, spans[len(spans)-1], text)
	}
}

func TestSpansKeepTrustedControlTokensInEveryBlock(t *testing.T) {
	for name, control := range map[string]string{"t5": "</s>", "gpt2": "<|endoftext|>"} {
		source, err := answers.Testdata().Tokenizer(name)
		require.NoError(t, err)
		m := gentest.Load(t, source).Impl.Engine()
		id, _ := m.ID(control)

		filler := strings.Repeat(" some words", 2000)
		text := control + filler + control + filler + control
		second := len(control + filler)
		mode := engine.Mode{ParseSpecial: true, UntrustedRanges: []int{second - 5, second + len(control)}}
		var e post.Encoding
		m.AppendSpans(&e, text, mode)
		assert.True(t, slices.Equal(m.Append(nil, text, mode), e.IDs), name)

		var starts []int
		for i, span := range e.Spans {
			if e.IDs[i] == id {
				starts = append(starts, span.Start)
			}
		}
		assert.Equal(t, []int{0, len(text) - len(control)}, starts, name)
	}
}
