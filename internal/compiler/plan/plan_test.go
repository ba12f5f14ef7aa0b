package plan_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/runtime/tok"
)

func compile(t *testing.T, source string) (*plan.Plan, error) {
	t.Helper()
	parsed, err := formats.Parse([]byte(source))
	require.NoError(t, err)
	return plan.Compile(parsed, false)
}

func TestRefusals(t *testing.T) {
	for message, source := range map[string]string{
		`model.unk_token: "<unk>" is not in the vocabulary`:   `{"model":{"type":"BPE","unk_token":"<unk>","vocab":{"a":0},"merges":[]}}`,
		`model.unk_token: "?" is not in the vocabulary`:       `{"model":{"type":"WordLevel","unk_token":"?","vocab":{"a":0}}}`,
		`model.unk_id: is missing`:                            `{"model":{"type":"Unigram","vocab":[["a",-1]]}}`,
		`model.vocab[0]: the score -1e+300 is past the limit`: `{"model":{"type":"Unigram","unk_id":0,"vocab":[["a",-1e300]]}}`,
	} {
		_, err := compile(t, source)
		assert.ErrorContains(t, err, message)
	}
}

func TestRefusesMoreRanksThanFitAnEntry(t *testing.T) {
	// With a suffix no merge is left out.
	_, err := plan.Compile(&spec.Tokenizer{Model: spec.Model{Type: "BPE", Suffix: "$", Merges: make([]spec.Merge, spec.MaxID+1)}}, false)
	assert.ErrorContains(t, err, "model.merges: 2097151 of them may apply")
}

func TestConstants(t *testing.T) {
	source := &spec.Tokenizer{Model: spec.Model{Type: "BPE"}}
	for id, text := range []string{
		"<|endoftext|>", "<s>", "</s>", "[S]", "[CLS]", "<｜begin▁of▁text｜>", "<SPECIAL_14>",
		"<unused0>", "<unused1>", "<h1>", "izer", "*/ //\n\"", "ordinary",
	} {
		source.Added = append(source.Added, spec.AddedToken{ID: uint32(id), Content: text, Special: text != "ordinary"})
	}
	p, err := plan.Compile(source, false)
	require.NoError(t, err)
	got := map[string]uint32{}
	for _, c := range p.Constants {
		got[c.Name] = c.ID
	}
	assert.Equal(t, map[string]uint32{
		"TokenEndoftext": 0, "TokenSEnd": 2, "TokenS_3": 3, "TokenSStart": 1, "TokenSPECIAL14": 6, "TokenUnused0": 7, "TokenUnused1": 8, "TokenID11": 11,
		"TokenCLS":         4,
		"TokenBeginOfText": 5, "TokenH1": 9, "TokenIzer": 10,
	}, got)
}

// With a gap in the ids, the reference numbers an added token onto an id that is in use.
func TestAddedTokenOnAUsedID(t *testing.T) {
	p, err := compile(t, `{"added_tokens":[{"id":9,"content":"<x>","single_word":false,"lstrip":false,"rstrip":false,"normalized":false,"special":false}],
		"pre_tokenizer":{"type":"WhitespaceSplit"},"model":{"type":"WordLevel","unk_token":"?","vocab":{"?":0,"b":3,"c":5}}}`)
	require.NoError(t, err)
	tokenizer := &tok.Tokenizer{Impl: p.Model}
	assert.Equal(t, []tok.ID{3, 3, 5, 0}, tokenizer.With(tok.Options{ParseSpecial: true}).Encode("b <x> c d"))
	assert.Equal(t, map[tok.ID]string{0: "?", 3: "<x>", 5: "c"}, maps.Collect(tokenizer.Vocabulary()))
	for _, name := range []string{"b", "<x>"} {
		id, _ := tokenizer.ID(name)
		assert.Equal(t, tok.ID(3), id)
	}
}

// The fallback bytes of a prefix push the reference's offsets past their word, and it then
// takes them for offsets into the whole text.
func TestSpansPastTheirWord(t *testing.T) {
	p, err := compile(t, `{"pre_tokenizer":{"type":"WhitespaceSplit"},"post_processor":{"type":"ByteLevel","add_prefix_space":false,"trim_offsets":true},
		"model":{"type":"BPE","byte_fallback":true,"continuing_subword_prefix":"##","vocab":{"a":0,"##b":1,"<0x23>":2,"<0xC3>":3,"<0xA9>":4},"merges":[]}}`)
	require.NoError(t, err)
	for text, want := range map[string][][2]int{
		"aé": {{0, 1}, {1, 3}, {1, 3}, {3, 3}, {3, 3}},
		"é aébé aé": {
			{0, 2}, {0, 2}, {3, 4}, {4, 6}, {4, 6}, {6, 7}, {7, 9}, {7, 9}, {6, 7}, {7, 7}, {7, 9}, {9, 10},
			{10, 11}, {11, 13}, {11, 13}, {3, 4}, {4, 4},
		},
	} {
		_, spans := (&tok.Tokenizer{Impl: p.Model}).EncodeSpans(text)
		var got [][2]int
		for _, s := range spans {
			got = append(got, [2]int{s.Start, s.End})
		}
		assert.Equal(t, want, got, text)
	}
}
