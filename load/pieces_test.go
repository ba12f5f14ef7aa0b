package load_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A pieceSetting is a SentencePiece model with other settings, and that library's answers.
type pieceSetting struct {
	File, Name string
	Patch      []byte // fields that override the file's when they follow it
	Cases      []answers.Case
	Decoded    []struct {
		IDs  []tok.ID
		Text string
	}
}

func pieceSettings(t *testing.T) []pieceSetting {
	settings, err := answers.ReadLines[pieceSetting](filepath.Join(*formatsDir, "pieces/answers.jsonl.gz"))
	require.NoError(t, err)
	return settings
}

func (s pieceSetting) open(t *testing.T) *tok.Tokenizer {
	data, err := os.ReadFile(filepath.Join(*formatsDir, s.File))
	require.NoError(t, err)
	m, err := load.Bytes(append(data, s.Patch...), uncached)
	require.NoError(t, err)
	return m.Tokenizer
}

// streamed returns what each id adds to a stream, and last what Flush adds.
func streamed(t *testing.T, d *tok.Decoder, ids []tok.ID) (parts []string) {
	for _, id := range ids {
		part, err := d.Append(nil, id)
		require.NoError(t, err)
		require.True(t, utf8.Valid(part))
		parts = append(parts, string(part))
	}
	return append(parts, string(d.Flush(nil)))
}

func TestSentencePieceUnderEachSetting(t *testing.T) {
	for _, s := range pieceSettings(t) {
		t.Run(s.File+" "+s.Name, func(t *testing.T) {
			t.Parallel()
			tokenizer := s.open(t)
			compare(t, tokenizer, s.Cases)

			tokenizer = tokenizer.With(tok.Options{SkipSpecial: true})
			stream := tokenizer.NewDecoder()
			require.NotEmpty(t, s.Decoded)
			for _, c := range s.Decoded {
				pieces := spell(tokenizer, c.IDs)
				text, err := tokenizer.Decode(c.IDs)
				require.NoError(t, err)
				require.Equal(t, c.Text, text, "%q", pieces)
				require.Equal(t, c.Text, strings.Join(streamed(t, stream, c.IDs), ""), "%q", pieces)
				raw, err := tokenizer.AppendDecode(nil, c.IDs)
				require.NoError(t, err)
				// The denormalizer has a rule for U+FFFD, which AppendDecode does not write.
				if utf8.Valid(raw) || s.Name != "denormalizer" {
					require.Equal(t, c.Text, string([]rune(string(raw))), "%q", pieces)
				}
			}
		})
	}
}

func TestADenormalizerHoldsBackOnlyWhatARuleMayTake(t *testing.T) {
	settings := pieceSettings(t)
	i := slices.IndexFunc(settings, func(s pieceSetting) bool { return s.File == "bpe-bytes.model" && s.Name == "denormalizer" })
	tokenizer := settings[i].open(t)
	text, err := tokenizer.Decode(tokenizer.Encode("pot and lid"))
	require.NoError(t, err)
	assert.Equal(t, "pot & lid", text)

	var ids []tok.ID
	for piece := range strings.FieldsSeq("p o t ▁ a n d ▁ l i d ▁ a") {
		id, ok := tokenizer.ID(piece)
		require.True(t, ok, piece)
		ids = append(ids, id)
	}
	assert.Equal(t, "p|o|t| |||&| |l|i|d| ||a", strings.Join(streamed(t, tokenizer.NewDecoder(), ids), "|"))
	assert.Equal(t, []string{"a", "n", "d"}, spell(tokenizer, ids[4:7]))
}

func TestSharedXLNetDropsEveryLeadingMarker(t *testing.T) {
	if *shared == "" {
		t.Skip("needs -shared")
	}
	data, err := answers.ReadFile(filepath.Join(*shared, "formats/xlnet-base-cased.model"))
	require.NoError(t, err)
	m, err := load.Bytes(data, uncached)
	require.NoError(t, err)
	text, err := m.Tokenizer.Decode([]tok.ID{17, 18}) // ▁ and ▁the
	require.NoError(t, err)
	assert.Equal(t, "the", text)
}
