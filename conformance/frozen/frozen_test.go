// Package frozen keeps packages as each format version's generator wrote them, with the
// reference's answers beside them. They stand for what users have stored, so they are never
// generated again: a runtime that fails here needs fixing, or a new format version.
package frozen

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/conformance/check"
	"github.com/tokgen/tokgen/conformance/frozen/v1/affixes"
	"github.com/tokgen/tokgen/conformance/frozen/v1/bert"
	"github.com/tokgen/tokgen/conformance/frozen/v1/llama2"
	"github.com/tokgen/tokgen/conformance/frozen/v1/marked"
	"github.com/tokgen/tokgen/conformance/frozen/v1/qwen"
	"github.com/tokgen/tokgen/conformance/frozen/v1/roberta"
	"github.com/tokgen/tokgen/conformance/frozen/v1/t5"
	"github.com/tokgen/tokgen/conformance/frozen/v1/words"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Together these use every name and field that format 1 can print.
var format1 = map[string]*tok.Tokenizer{
	"affixes": affixes.Tokenizer, "bert": bert.Tokenizer, "llama2": llama2.Tokenizer, "marked": marked.Tokenizer,
	"qwen": qwen.Tokenizer, "roberta": roberta.Tokenizer, "t5": t5.Tokenizer, "words": words.Tokenizer,
}

func TestFormat1(t *testing.T) { checkFolder(t, "v1", format1) }

// longAnswers are the reference's for long.txt, most as the SHA-256 of what fmt.Sprint gives.
type longAnswers struct {
	Name, IDs, Spans, Decoded string
	FullIDs                   string `json:"full_ids"`
	DecodedSkip               string `json:"decoded_skip"`
	Prefixes                  []struct{ Bytes, Tokens int }
	// Tensors is one short row, with the file's own truncation and padding.
	Tensors struct {
		Texts        []string
		IDs, Special []int64
		TypeIDs      []int64 `json:"type_ids"`
	}
}

func checkFolder(t *testing.T, folder string, tokenizers map[string]*tok.Tokenizer) {
	text, err := answers.ReadFile("v1/long.txt")
	require.NoError(t, err)
	require.Greater(t, len(text), 100_000)
	all, err := answers.ReadLines[longAnswers](filepath.Join(folder, "long.jsonl"))
	require.NoError(t, err)
	require.Len(t, all, len(tokenizers))
	for _, want := range all {
		t.Run(want.Name, func(t *testing.T) {
			tokenizer := tokenizers[want.Name]
			cases, err := answers.Folder(folder).Cases(want.Name)
			require.NoError(t, err)
			assert.NoError(t, check.Cases(tokenizer, cases))
			want.checkText(t, tokenizer, string(text))
			want.checkBudgets(t, tokenizer, string(text))
			want.checkTables(t, tokenizer)
		})
	}
}

func digest(v any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, v))) }

func (want longAnswers) checkText(t *testing.T, tokenizer *tok.Tokenizer, text string) {
	assert.Equal(t, want.IDs, digest(tokenizer.Encode(text)))
	ids, spans := tokenizer.With(tok.Options{ParseSpecial: true, AddSpecial: true}).EncodeSpans(text)
	assert.Equal(t, want.FullIDs, digest(ids))
	assert.Equal(t, want.Spans, digest(strings.NewReplacer("{", "[", "}", "]").Replace(fmt.Sprint(spans))))
	for skip, sum := range map[bool]string{false: want.Decoded, true: want.DecodedSkip} {
		decoded, err := tokenizer.With(tok.Options{SkipSpecial: skip}).Decode(ids)
		assert.NoError(t, err)
		assert.Equal(t, sum, digest(decoded))
	}
}

func (want longAnswers) checkBudgets(t *testing.T, tokenizer *tok.Tokenizer, text string) {
	for _, p := range want.Prefixes {
		prefix := text[:p.Bytes]
		n, fits := tokenizer.CountUpTo(prefix, p.Tokens)
		assert.True(t, fits && n == p.Tokens, "%d of %+v", n, p)
		_, fits = tokenizer.CountUpTo(prefix, p.Tokens-1)
		assert.False(t, fits)
		for _, cut := range []func(string, int) string{tokenizer.Truncate, tokenizer.TruncateLeft} {
			assert.Len(t, cut(prefix, p.Tokens), p.Bytes)
			assert.InDelta(t, p.Tokens/2-4, tokenizer.Count(cut(prefix, p.Tokens/2)), 4)
		}
	}
}

func (want longAnswers) checkTables(t *testing.T, tokenizer *tok.Tokenizer) {
	var got tok.Tensors
	var second []string
	if len(want.Tensors.Texts) > 1 {
		second = want.Tensors.Texts[1:]
	}
	require.NoError(t, tokenizer.EncodeTensors(&got, want.Tensors.Texts[:1], second, tokenizer.Layout()))
	assert.Equal(t, [][]int64{want.Tensors.IDs, want.Tensors.TypeIDs, want.Tensors.Special}, [][]int64{got.IDs, got.TypeIDs, got.SpecialMask})
	last := tok.ID(tokenizer.VocabSize() - 1)
	for id, token := range tokenizer.Vocabulary() {
		if found, ok := tokenizer.ID(token); id > last/2 && id < last-10 { // added tokens may go by two names
			assert.True(t, ok && found == id, "%q", token)
		}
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
