package sentencepiece

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/formattest"
)

func TestUnsupportedSettingsAreNamed(t *testing.T) {
	for more, want := range map[string]string{
		"\x2A\x03\x12\x01x":          "denormalizer_spec: add_dummy_prefix",
		"\x0A\x06\x0A\x02  \x18\x04": "two spaces in a replacement or a user-defined symbol",
	} {
		_, err := Parse(append(formattest.File(t, "unigram.model"), more...))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzSentencePiece(f *testing.F) {
	for _, algorithm := range []byte{unigramAlgorithm, bpeAlgorithm} {
		var b []byte
		for i, text := range []string{"<unk>", "a", "b", "ab", "<x>"} {
			b = append(append(b, 10, byte(len(text)+9), 10, byte(len(text))), text...)
			b = append(b, 0x15, 0, 0, byte(i), 0xC0, 0x18, []byte{2, 1, 1, 1, 4}[i])
		}
		b = append(b, 0x12, 2, 0x18, algorithm, 0x1A, 2, 0x18, 1)
		_, err := Parse(b)
		require.NoError(f, err)
		f.Add(b)
		// With a space at the end, and a tiny charsmap each way.
		const charsmap = "\x12\x0A\x04\x00\x00\x00\x00\x00\x00\x00 \x00"
		b = append(b, "\x12\x03\xC0\x01\x01\x1A\x0C"+charsmap+"\x2A\x12"+charsmap+"\x18\x00\x20\x00\x28\x00"...)
		_, err = Parse(b)
		require.NoError(f, err)
		f.Add(b)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := Parse(data)
		formattest.RequireOutcome(t, parsed, err)
	})
}
