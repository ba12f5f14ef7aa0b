package engine_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/post"
)

// firstMarked marks only the start of the text, which its normalizer may delete.
const firstMarked = `{"normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": false, "lowercase": false},
	"pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first"},
	"added_tokens": [{"id": 1, "content": "</s>", "special": true, "normalized": false, "single_word": false, "lstrip": false, "rstrip": false}],
	"model": {"type": "Unigram", "unk_id": 0, "vocab": [["<unk>", 0], ["</s>", 0], ["▁", -2], ["e", -3], ["the", -4], ["se", -4], ["s", -5]]}}`

func TestHugePiecesEqualThePlainPath(t *testing.T) {
	models := map[string]*engine.Model{"first marked": gentest.Load(t, []byte(firstMarked)).Impl.Engine()}
	for _, name := range []string{"gpt2", "bert", "t5"} {
		models[name] = load(t, name).Impl.Engine()
	}
	word := strings.Repeat("these", 53_000)
	for name, m := range models {
		m.UsePlainSpans(true)
		for i, text := range []string{word + " the end", "\x01" + word + "</s>e", "a </s> b " + word + " c " + word + "</s>"} {
			mode := engine.Mode{ParseSpecial: i == 2}
			var plain post.Encoding
			m.AppendSpans(&plain, text, mode)
			want := append([]uint32{7}, plain.IDs...)
			require.True(t, slices.Equal(want, m.Append([]uint32{7}, text, mode)), "%s, text %d", name, i)
			require.Len(t, plain.IDs, m.Count(text, mode), "%s, text %d", name, i)

			room := slices.Repeat([]uint32{7}, len(want)+1)
			m.Append(room[:1], text, mode)
			require.True(t, slices.Equal(append(want, 7), room), "%s, text %d: in place, and no further", name, i)

			e := m.Append(nil, "e", mode)
			ids, ends := m.AppendEach(nil, nil, []string{"e", text, "e"}, mode, nil, nil)
			require.True(t, slices.Equal(slices.Concat(e, plain.IDs, e), ids), "%s, text %d", name, i)
			require.Equal(t, []int{len(e), len(ids) - len(e), len(ids)}, ends)
		}
	}
}

func TestAHugeFirstWordTakesLittleButItsIDs(t *testing.T) {
	m := gentest.Load(t, []byte(firstMarked)).Impl.Engine()
	require.True(t, m.AlignFirst)
	word := strings.Repeat("e", 3<<19)
	for name, count := range map[string]func() int{
		"Append": func() int { return len(m.Append(nil, word, engine.Mode{})) },
		"Count":  func() int { return m.Count(word, engine.Mode{}) },
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		assert.Equal(t, 1+len(word), count(), name)
		runtime.ReadMemStats(&after)
		// For each byte: its id, its copy behind the marker, and its place in the search.
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(7*len(word)), name)
	}
}
