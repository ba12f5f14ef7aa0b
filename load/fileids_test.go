package load_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/tok"
)

func TestFileIDsKeepTheFoldersRoles(t *testing.T) {
	gpt2, err := os.ReadFile("../examples/gpt2/tokenizer.json")
	require.NoError(t, err)
	dir := t.TempDir()
	config := `{"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": true, "eos_token": "<|endoftext|>"}`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tokenizer.json"), gpt2, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tokenizer_config.json"), []byte(config), 0o600))

	m, err := load.Open(t.Context(), dir, uncached, load.WithFileIDs())
	require.NoError(t, err)
	assert.Equal(t, []tok.ID{2601, 323, 1787}, m.Tokenizer.Encode("Clay pot"))
	assert.Equal(t, []tok.ID{50256}, m.Tokenizer.StopIDs())
}
