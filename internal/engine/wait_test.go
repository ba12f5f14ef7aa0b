package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/tok"
)

// sparse returns texts of many lengths that are mostly known words, so that their misses wait long.
func sparse() (texts []string) {
	fresh := strings.Fields(randomWords(4000))
	for i, size := range []int{0, 1, 20, 0, 300, 5000, 3, 3, 40, 900, 2, 0} {
		var text strings.Builder
		for k := range size {
			text.WriteString(" the words")
			if k%97 == i {
				text.WriteString(" 猫猫 </s>" + fresh[0])
				fresh = fresh[1:]
			}
		}
		texts = append(texts, text.String())
	}
	return texts
}

// Spans are found block by block, so nothing waits there.
func TestMissesThatWaitKeepTheirPlaces(t *testing.T) {
	texts := sparse()
	for _, name := range []string{"gpt2", "llama3", "llama2", "mistral", "gemma", "bert", "t5"} {
		for _, options := range []tok.Options{{}, {ParseSpecial: true, AddSpecial: true}} {
			var want []tok.ID
			var wantEnds []int
			plain, whole := load(t, name).With(options), load(t, name).With(options)
			for _, text := range texts {
				ids, _ := plain.EncodeSpans(text)
				require.True(t, slices.Equal(ids, whole.Encode(text)), name)
				want = append(want, ids...)
				wantEnds = append(wantEnds, len(want))
			}
			got, ends := load(t, name).With(options).AppendEncodeEach(nil, nil, texts)
			require.True(t, slices.Equal(want, got), name)
			require.Equal(t, wantEnds, ends, name)
		}
	}
}

func TestNothingIsWrittenPastTheResult(t *testing.T) {
	const untouched = 1 << 30
	s := load(t, "llama2").With(tok.Options{AddSpecial: true})
	texts := []string{randomWords(3000), "some", randomWords(100)}
	room := slices.Repeat([]tok.ID{untouched}, 10_000)
	ids := s.AppendEncode(room[:0], texts[0])
	assert.Equal(t, len(ids), slices.Index(room, untouched))
	ids, _ = s.AppendEncodeEach(room[:0], nil, texts)
	assert.Equal(t, len(ids), slices.Index(room, untouched))
}
