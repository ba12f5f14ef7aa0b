package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/runtime/tok"
)

// stored has files that an earlier release wrote, as its users keep them. See its README.md.
const stored = "testdata/stored/"

func TestDatasetWritesTheStoredBytes(t *testing.T) {
	t.Setenv("TOKGEN_CACHE", t.TempDir())
	dir := t.TempDir()
	args := []string{"dataset", "-separator", "<|end|>", "-o", filepath.Join(dir, "dataset"), stored + "tokenizer.json", stored + "documents.jsonl"}
	var log strings.Builder
	require.Equal(t, exitDone, run(args, nil, &log, &log), &log)
	for _, name := range []string{"dataset.npy", "dataset.offsets.npy"} {
		assert.Equal(t, []byte(contents(t, stored+name)), []byte(contents(t, filepath.Join(dir, name))), name)
	}
}

func TestAStoredManifestIsResumed(t *testing.T) {
	t.Setenv("TOKGEN_CACHE", t.TempDir())
	files := map[string]string{}
	for _, name := range []string{"tokenizer.json", "documents.jsonl", "shards.json"} {
		files[name] = contents(t, stored+name)
	}
	t.Chdir(t.TempDir())
	for name, content := range files {
		save(t, name, content)
	}
	require.NoError(t, os.Chtimes("documents.jsonl", time.Time{}, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)))
	_, log := tokgen(t, exitDone, "dataset -resume -separator <|end|> -shard-tokens 2000 -o shards tokenizer.json documents.jsonl")
	assert.Contains(t, log, "resuming with shards-00000")
	assert.Equal(t, files["shards.json"], contents(t, "shards.json"))
}

func TestAStoredTokenizerOpensWhole(t *testing.T) {
	source := []byte(contents(t, stored+"tokenizer.json"))
	var file struct {
		Added []struct {
			ID      tok.ID
			Content string
		} `json:"added_tokens"`
		Model struct{ Vocab map[string]tok.ID }
	}
	require.NoError(t, json.Unmarshal(source, &file))
	want := file.Model.Vocab
	for _, token := range file.Added {
		want[token.Content] = token.ID
	}
	require.Len(t, want, 600)

	tokenizer := gentest.Load(t, source)
	got := map[string]tok.ID{}
	for id, spelling := range tokenizer.Vocabulary() {
		got[spelling] = id
	}
	assert.Equal(t, want, got)
	assert.Equal(t, []tok.ID{want["<|end|>"]}, tokenizer.With(tok.Options{ParseSpecial: true}).Encode("<|end|>"))
	assert.NotContains(t, tokenizer.Encode("<|end|>"), want["<|end|>"])
}

func TestAStoredTokenizerGivesTheReferencesIDs(t *testing.T) {
	tokenizer := gentest.Load(t, []byte(contents(t, stored+"tokenizer.json")))
	documents := strings.Split(strings.TrimSpace(contents(t, stored+"documents.jsonl")), "\n")
	answers := strings.Split(strings.TrimSpace(contents(t, stored+"reference.jsonl")), "\n")
	require.Len(t, answers, len(documents))
	for i, line := range documents {
		var document struct{ Text string }
		var want []tok.ID
		require.NoError(t, json.Unmarshal([]byte(line), &document))
		require.NoError(t, json.Unmarshal([]byte(answers[i]), &want))
		assert.Equal(t, want, tokenizer.AppendEncode([]tok.ID{}, document.Text), document.Text)
		text, err := tokenizer.Decode(want)
		require.NoError(t, err)
		assert.Equal(t, document.Text, text)
	}
}
