package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/engine"
)

// randomRanges lie between characters, in the order of their starts. They may be empty, overlap,
// or end beyond the text.
func randomRanges(rng *rand.Rand, text string) (ranges []int) {
	edge := func(at int) int {
		for at < len(text) && !utf8.RuneStart(text[at]) {
			at++
		}
		return at
	}
	for start := edge(rng.IntN(4)); start <= len(text); start = edge(start + rng.IntN(20)) {
		ranges = append(ranges, start, edge(start+rng.IntN(3)*rng.IntN(6)))
	}
	return ranges
}

// withControls returns short texts between control tokens, as a prompt has.
func withControls(rng *rand.Rand, m *engine.Model, cases []answers.Case) string {
	var controls []string
	for id := range uint32(8 * len(m.Controls)) {
		if m.IsControl(id) {
			controls = append(controls, m.Vocabulary.Text.At(id))
		}
	}
	var text strings.Builder
	for range 6 {
		if len(controls) > 0 && rng.IntN(4) > 0 {
			text.WriteString(controls[rng.IntN(len(controls))])
		}
		fmt.Fprintf(&text, "%.*s", rng.IntN(3)*rng.IntN(12), cases[rng.IntN(len(cases))].Text)
	}
	return text.String()
}

func TestAMaskWithoutSpansIsTheMaskWithThem(t *testing.T) {
	for _, suite := range []answers.Suite{answers.Testdata(), answers.Odd()} {
		for _, name := range suite.Names() {
			source, err := suite.Tokenizer(name)
			require.NoError(t, err)
			cases, err := suite.Cases(name)
			require.NoError(t, err)
			m := gentest.Load(t, source).Impl.Engine()
			rng := rand.New(rand.NewPCG(uint64(len(source)), 1))
			for i := range 150 {
				text := cases[rng.IntN(len(cases))].Text
				if i%2 == 0 {
					text = withControls(rng, m, cases)
				}
				mode := engine.Mode{ParseSpecial: true}
				if half := len(text) / 2; half > 0 && rng.IntN(2) == 0 {
					mode.UntrustedRanges = []int{half, len(text)}
				}
				ranges := randomRanges(rng, text)
				ids, mask := m.AppendMasked(nil, nil, text, mode, ranges, false)
				require.True(t, slices.Equal(m.Append(nil, text, mode), ids), "%s %.100q", name, text)
				m.UsePlainSpans(true)
				_, want := m.AppendMasked(nil, nil, text, mode, ranges, false)
				m.UsePlainSpans(false)
				require.True(t, slices.Equal(want, mask), "%s %.100q", name, text)
			}
		}
	}
}

// The ids spell the text, but each space is one that a step has added to the next word.
func TestAMaskOfSpacesThatWereDroppedAndAdded(t *testing.T) {
	for space, step := range map[string]string{
		"Ġ": `{"type": "ByteLevel", "add_prefix_space": true, "trim_offsets": false, "use_regex": false}`,
		"▁": `{"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}`,
	} {
		m := gentest.Load(t, []byte(`{"model": {"type": "BPE", "vocab": {"`+space+`": 0, "a": 1}, "merges": []},
			"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, `+step+`]}}`)).Impl.Engine()
		_, mask := m.AppendMasked(nil, nil, "a a", engine.Mode{}, []int{2, 3}, false)
		require.Equal(t, []bool{false, false, true, true}, mask, space)
	}
}
