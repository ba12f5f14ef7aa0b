package asmgen

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCheckedInTextKernelsAreCurrent(t *testing.T) {
	for path, kernel := range map[string]func() ([]byte, error){
		"../internal/engine/pretok/spaces_amd64.s": FindSpaces,
		"../internal/engine/decode/copy_amd64.s":   CopyTokens,
		"../internal/engine/decode/valid_amd64.s":  CheckUTF8,
	} {
		want, err := kernel()
		require.NoError(t, err)
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, string(want), string(got), "run go generate for %s", path)
	}
}
