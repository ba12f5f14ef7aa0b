package tok_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/tok"
)

func TestUnknownIDsAreSkippedAndNamed(t *testing.T) {
	gpt2 := withFields(t, "gpt2", nil)
	ids := slices.Insert(gpt2.Encode("one two"), 1, math.MaxUint32, 1<<30)
	const message = "tok: unknown token id 4294967295"

	text, err := gpt2.Decode(ids)
	assert.Equal(t, "one two", text)
	assert.EqualError(t, err, message)

	raw, err := gpt2.AppendDecode(nil, ids)
	assert.Equal(t, "one two", string(raw))
	assert.EqualError(t, err, message)

	_, err = gpt2.NewDecoder().Append(nil, ids[1])
	assert.EqualError(t, err, message)

	texts, err := gpt2.DecodeBatch([][]tok.ID{nil, ids, ids[2:3]})
	assert.Equal(t, []string{"", "one two", ""}, texts)
	assert.EqualError(t, err, message+" (row 1)")
	var unknown *tok.UnknownIDError
	require.ErrorAs(t, err, &unknown)
	assert.Equal(t, ids[1], unknown.ID)
}

func TestDecodingAndTensorsReuseMemory(t *testing.T) {
	texts := []string{strings.Repeat("It's 天气 again. ", 40), "short"}
	for _, name := range []string{"roberta", "llama2", "bert", "t5"} {
		tokenizer := withFields(t, name, nil)
		ids, decoder := tokenizer.Encode(texts[0]), tokenizer.NewDecoder()
		var buf []byte
		var tensors tok.Tensors
		allocs := testing.AllocsPerRun(5, func() {
			buf, _ = tokenizer.AppendDecode(buf[:0], ids)
			for _, id := range ids {
				buf, _ = decoder.Append(buf[:0], id)
			}
			buf = decoder.Flush(buf)
			_ = tokenizer.EncodeTensors(&tensors, texts, texts, tok.Layout{MaxLength: 64, Spans: true})
		})
		assert.Zero(t, allocs, name)
		assert.Equal(t, 2, tensors.Rows)
	}
}
