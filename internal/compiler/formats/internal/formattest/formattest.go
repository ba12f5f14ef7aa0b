// Package formattest has what the tests of the formats share. Their fuzz seeds are tiny, so that
// fuzzing makes thousands of runs a second.
package formattest

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/formats/hfjson"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Folder holds a small tokenizer of each format, as seen from the package of one.
const Folder = "../../../../conformance/testdata/formats/"

// File returns a file of Folder.
func File(tb testing.TB, name string) []byte {
	data, err := os.ReadFile(Folder + name)
	require.NoError(tb, err)
	return data
}

// RequireOutcome checks what a reader made of any input: a message that is safe for a terminal, or a
// sound tokenizer that can be written.
func RequireOutcome(t *testing.T, parsed *spec.Tokenizer, err error) {
	if err != nil {
		require.NotContains(t, err.Error(), "\x1b")
		return
	}
	RequireSound(t, parsed)
	_, _, err = hfjson.Write(parsed)
	require.NoError(t, err)
}

// RequireSound checks the promises that later passes rely on.
func RequireSound(t *testing.T, parsed *spec.Tokenizer) {
	known := map[uint32]bool{}
	for i, token := range parsed.Model.Vocab {
		require.True(t, token.ID <= spec.MaxID && (i == 0 || token.ID >= parsed.Model.Vocab[i-1].ID))
		known[token.ID] = true
	}
	for _, m := range parsed.Model.Merges {
		require.True(t, known[m.Left] && known[m.Right] && known[m.Result])
	}
	for i, a := range parsed.Added {
		require.True(t, a.Content != "" && a.ID <= spec.MaxID && (i == 0 || a.ID > parsed.Added[i-1].ID))
	}
	require.True(t, !parsed.Model.HasUnk || known[parsed.Model.UnkID])
}
