package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tokgen/tokgen/gen/gentest"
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
