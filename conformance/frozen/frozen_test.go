// Package frozen keeps packages as each format version's generator wrote them, with the
// reference's answers beside them. They stand for what users have stored, so they are never
// generated again: a runtime that fails here needs fixing, or a new format version.
package frozen

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/conformance/check"
	"github.com/tokgen/tokgen/conformance/frozen/v1/bert"
	"github.com/tokgen/tokgen/conformance/frozen/v1/llama2"
	"github.com/tokgen/tokgen/conformance/frozen/v1/qwen"
	"github.com/tokgen/tokgen/conformance/frozen/v1/t5"
	"github.com/tokgen/tokgen/runtime/tok"
)

func TestFormat1(t *testing.T) {
	for name, tokenizer := range map[string]*tok.Tokenizer{
		"bert": bert.Tokenizer, "llama2": llama2.Tokenizer, "qwen": qwen.Tokenizer, "t5": t5.Tokenizer,
	} {
		cases, err := answers.Folder("v1").Cases(name)
		require.NoError(t, err)
		assert.NoError(t, check.Cases(tokenizer, cases), name)
	}
}

func TestAnotherFormatDoesNotCompile(t *testing.T) {
	const file = "v1/bert/tokenizer.go"
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	for guard, changed := range map[string]string{
		"(1 - tokimpl.MinVersion)": "(0 - tokimpl.MinVersion)",
		"(tokimpl.MaxVersion - 1)": "(tokimpl.MaxVersion - 1000)",
	} {
		edited, overlay := filepath.Join(t.TempDir(), "tokenizer.go"), filepath.Join(t.TempDir(), "overlay.json")
		require.NoError(t, os.WriteFile(edited, bytes.Replace(source, []byte(guard), []byte(changed), 1), 0o600))
		replace, err := json.Marshal(map[string]map[string]string{"Replace": {file: edited}})
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(overlay, replace, 0o600))
		out, err := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay, "./v1/bert").CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(out), "overflows")
	}
}
