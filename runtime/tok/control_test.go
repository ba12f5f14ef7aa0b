package tok_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/gen/gentest"
	t5 "github.com/tokgen/tokgen/generated/t5_small"
	xlmr "github.com/tokgen/tokgen/generated/xlm_roberta_base"
	"github.com/tokgen/tokgen/runtime/tok"
)

// The ids are the reference's, with the control tokens taken out of the model's vocabulary.
func TestUnigramDoesNotSpellItsControlTokens(t *testing.T) {
	for _, c := range []struct {
		*tok.Tokenizer
		text string
		want []tok.ID
	}{
		{t5.Tokenizer, "a</s>b ＜/s＞ <extra_id_0>", []tok.ID{3, 9, 2, 87, 7, 3155, 115, 3, 2, 87, 7, 3155, 3, 2, 25666, 834, 23, 26, 834, 632, 3155}},
		{xlmr.Tokenizer, "a <s> b</s>", []tok.ID{10, 4426, 7, 2740, 876, 42946, 7, 2740}},
	} {
		for range 2 { // the cache is shared with calls that may yield them
			assert.Equal(t, c.want, c.Encode(c.text))
			c.With(tok.Options{ParseSpecial: true}).Encode(c.text)
		}
		each, _ := c.AppendEncodeEach(nil, nil, []string{c.text, "", c.text})
		assert.Equal(t, slices.Concat(c.want, c.want), each)
	}
	parsed := t5.Tokenizer.With(tok.Options{ParseSpecial: true}).Encode("a</s>b ＜/s＞ <extra_id_0>")
	assert.Equal(t, []tok.ID{3, 9, 1, 3, 115, 3, 1, 32099}, parsed)
}

func TestBPETakesApartAControlTokenThatItMerges(t *testing.T) {
	s := gentest.Load(t, []byte(`{
		"added_tokens": [{"id": 4, "content": "<s>", "special": true, "normalized": false, "single_word": false, "lstrip": false, "rstrip": false}],
		"model": {"type": "BPE", "vocab": {"<": 0, "s": 1, ">": 2, "s>": 3, "<s>": 4}, "merges": ["s >", "< s>"]}}`))
	ids, spans := s.EncodeSpans("s<s>")
	assert.Equal(t, []tok.ID{1, 0, 3}, ids)
	assert.Equal(t, []tok.Span{{Start: 0, End: 1}, {Start: 1, End: 2}, {Start: 2, End: 4}}, spans)
	assert.Equal(t, ids, s.Encode("s<s>"))
}

func TestOnlyParseSpecialYieldsControlIDs(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		text := s.text(rng, 2000)
		plain := s.With(tok.Options{})
		for _, id := range plain.Encode(text) {
			require.True(t, !s.IsControl(id) || id == s.Impl.Engine().Algorithm.Letters().Unknown, "%d in %q", id, text)
		}
		if s.untrusted {
			require.Equal(t, plain.Encode(text), s.With(tok.Options{ParseSpecial: true}).Encode(text))
		}
	})
}
