package family

import (
	"bytes"
	"encoding/binary"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/formats/gguf"
)

func TestGGUFPatternsHaveTheirFamilies(t *testing.T) {
	file, err := os.ReadFile("../../../../conformance/testdata/formats/splits/bytes.gguf")
	require.NoError(t, err)
	key := func(name string) []byte {
		return append(binary.LittleEndian.AppendUint64([]byte("ggml.pre\x08\x00\x00\x00"), uint64(len(name))), name...)
	}
	for name, f := range map[string]family{
		"gpt-2": gpt2(), "llama3": cl100k(), "qwen2": qwen2(), "qwen35": qwen35(), "gpt-4o": o200k(), "tekken": tekken(),
	} {
		parsed, err := gguf.Parse(bytes.Replace(file, key("?"), key(name), 1))
		require.NoError(t, err)
		u, _, _ := accelerate(t, parsed.PreTokenizers...)
		assert.Equal(t, []string{f.asGGUF().name}, recognized(u), name)
	}
}
