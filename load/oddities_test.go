package load_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/conformance/check"
	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/tok"
)

var oddities = flag.String("oddities", "testdata/oddities.jsonl.gz", "a `file` from conformance/record_oddities.py")

func TestSharedIDsAndIrregularTemplates(t *testing.T) {
	files, err := answers.ReadLines[struct {
		Seed  int
		File  json.RawMessage
		Cases []answers.Case
	}](*oddities)
	require.NoError(t, err)
	for _, f := range files {
		t.Run(fmt.Sprint(f.Seed), func(t *testing.T) {
			t.Parallel()
			opts := []load.Option{uncached}
			if f.Seed%3 == 0 {
				opts = append(opts, load.WithSmallProfile())
			}
			m, err := load.Bytes(f.File, opts...)
			require.NoError(t, err)
			compare(t, m.Tokenizer, f.Cases)
			for _, c := range f.Cases {
				everyCallGives(t, m.Tokenizer, c.Text, check.PlainIDs(m.Tokenizer, c))
				checkFull(t, m.Tokenizer.With(tok.Options{ParseSpecial: true, AddSpecial: true}), c)
			}
		})
	}
}

func everyCallGives(t *testing.T, tokenizer *tok.Tokenizer, text string, want []tok.ID) {
	var read []tok.ID
	for ids, err := range tokenizer.EncodeReader(strings.NewReader(text)) {
		require.NoError(t, err)
		read = append(read, ids...)
	}
	cached, _ := tokenizer.NewPrefixCache(1<<20).AppendEncode(nil, text)
	each, _ := tokenizer.AppendEncodeEach(nil, nil, []string{text})
	for call, got := range map[string][]tok.ID{"reader": read, "cache": cached, "each": each, "batch": tokenizer.EncodeBatch([]string{"a", text})[1]} {
		require.True(t, slices.Equal(want, got), "%s of %+q", call, text)
	}
	n, fits := tokenizer.CountUpTo(text, len(want))
	require.Equal(t, []any{len(want), len(want), true}, []any{tokenizer.Count(text), n, fits}, "%+q", text)
	limit := max(len(want)/2, tokenizer.Count(""))
	require.LessOrEqual(t, tokenizer.Count(tokenizer.Truncate(text, limit)), limit)
}

func checkFull(t *testing.T, full *tok.Tokenizer, c answers.Case) {
	everyCallGives(t, full, c.Text, c.FullIDs)
	_, spans := full.EncodeSpans(c.Text)
	for i, want := range c.FullSpans {
		require.Equal(t, tok.Span{Start: want[0], End: want[1]}, spans[i], "%+q", c.Text)
	}
	ids, words := full.EncodeWords(strings.Split(c.Text, " "))
	require.True(t, slices.Equal(c.SplitIDs, ids) && slices.Equal(c.SplitWords, words), "words of %+q", c.Text)
	var row tok.Tensors
	require.NoError(t, full.EncodeTensors(&row, []string{c.Text}, nil, tok.Layout{}))
	require.True(t, slices.EqualFunc(c.FullIDs, row.IDs, func(a tok.ID, b int64) bool { return int64(a) == b }), "tensors of %+q", c.Text)
}
