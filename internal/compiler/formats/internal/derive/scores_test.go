package derive

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

func TestTiedScores(t *testing.T) {
	merges := func(texts ...string) error {
		var tokens []spec.Token
		for id, text := range texts {
			tokens = append(tokens, spec.Token{Text: text, ID: uint32(id)})
		}
		_, err := FromScores(tokens)
		return err
	}
	require.NoError(t, merges("a", "b", "c", "d", "ab", "cd"))
	require.NoError(t, merges("a", "aa", "aaa"))
	require.ErrorContains(t, merges("a", "b", "ab", "ba"), "share the score")
	require.ErrorContains(t, merges("a", "ab"), "no token itself")
}
