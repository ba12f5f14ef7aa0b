package sentencepiece

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/formattest"
)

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
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := Parse(data)
		formattest.RequireOutcome(t, parsed, err)
	})
}
