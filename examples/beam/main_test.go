package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/tokdata"
)

func TestMain(m *testing.M) {
	initBeam()
	m.Run()
}

func TestOutputEqualsDataset(t *testing.T) {
	inputs := map[string]string{
		"plain.jsonl":     randomDocuments(t, 1),
		"zipped.jsonl.gz": gzipped(t, randomDocuments(t, 2)),
		"empty.jsonl":     "",
		"odd.jsonl": "\uFEFF" + `{"text": "after a byte order mark"}` + "\r\n \r\n\n" +
			`{"text": ""}` + "\r" + `{"text": "\ud83d\ud83d\ude00"}` + "\n" +
			`{"text": null, "meta": {"text": "nested"}, "text": "the last", "Text": "another key"}` + "\n" +
			`{"text": "` + strings.Repeat("a long line ", 200_000) + `"}` + "\n" +
			`{"text": "\ud83d\ude00, half of it \ud83d, and no final line feed"}`,
	}
	corpus, program := folderOf(t, inputs), buildCommand(t)

	for kind, separator := range map[tokdata.Kind]string{tokdata.NPY: "", tokdata.Megatron: "<|endoftext|>"} {
		got, want := t.TempDir(), t.TempDir()
		fn := &encodeFn{Output: filepath.Join(got, "out"), Kind: kind, Field: "text", Separator: separator}
		require.NoError(t, run(t.Context(), "prism", filepath.Join(corpus, "*"), fn))
		manifest, err := tokdata.ReadManifest(fn.Output + ".json")
		require.NoError(t, err)
		require.Len(t, manifest.Shards, len(inputs))

		dataset := []string{"dataset", "-to", kind.String(), "-separator", separator}
		for i, input := range manifest.Inputs {
			name := tokdata.ShardName("out", i)
			command(t, want, program, append(dataset, "-o", name, input.Path)...)
			require.Equal(t, kind.Paths(name), manifest.Shards[i].Files)
			for _, file := range kind.Paths(name) {
				assert.True(t, bytes.Equal(read(t, want, file), read(t, got, file)), file)
			}
		}
		written, err := os.ReadDir(got)
		require.NoError(t, err)
		assert.Len(t, written, 2*len(inputs)+1)

		command(t, want, program, append(dataset, "-o", "all", "-shard-tokens", "100000", corpus)...)
		all, err := tokdata.ReadManifest(filepath.Join(want, "all.json"))
		require.NoError(t, err)
		summary := func(m *tokdata.Manifest) []any {
			return []any{m.Format, m.Complete, m.Tokenizer, m.DType, m.Flags.To, m.Flags.Separator, m.Documents, m.Tokens}
		}
		assert.Equal(t, summary(all), summary(manifest))
	}
}

func TestBadInputFailsTheJob(t *testing.T) {
	const good = `{"text": "fine"}` + "\n"
	zipped := gzipped(t, randomDocuments(t, 3))
	for message, inputs := range map[string]map[string]string{
		"a.jsonl:3: the line is not valid JSON": {"a.jsonl": good + "\n" + `{"text": "cut`},
		"a.jsonl:2: the line is not an object":  {"a.jsonl": good + `{"text": 7}`},
		"unexpected EOF":                        {"a.jsonl.gz": zipped[:len(zipped)/2]},
		"no files matching":                     {},
	} {
		output := t.TempDir()
		err := run(t.Context(), "prism", filepath.Join(folderOf(t, inputs), "*"), &encodeFn{Output: filepath.Join(output, "out"), Field: "text"})
		assert.ErrorContains(t, err, message)
		written, err := os.ReadDir(output)
		require.NoError(t, err)
		assert.Empty(t, written, message)
	}
	assert.ErrorContains(t, run(t.Context(), "prism", "in", &encodeFn{Output: "out", Separator: "<nothing>"}), "not a token")
}

// buildCommand generates and builds the -cmd program for the same model.
func buildCommand(t *testing.T) string {
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir := t.TempDir()
	command(t, dir, "go", "mod", "init", "app")
	command(t, dir, "go", "work", "init", ".", checkout)
	command(t, dir, "go", "run", "github.com/tokgen/tokgen/cmd/tokgen", "generate", "-o", "mytok", "-cmd", ".", filepath.Join(checkout, "examples", "gpt2"))
	command(t, dir, "go", "build", "-o", "mytok.exe", ".")
	return filepath.Join(dir, "mytok.exe")
}

func command(t *testing.T, dir, name string, args ...string) {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", cmd, out)
}

func randomDocuments(t *testing.T, seed uint64) string {
	parts := []string{" token", "izer", "'s", " ", "\n", "\t", "1024", "\"", "\\", "é", "数据", "🙂", "<|endoftext|>"}
	random := rand.New(rand.NewPCG(seed, 0))
	var lines strings.Builder
	for range 2000 {
		var text strings.Builder
		for range random.IntN(200) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		require.NoError(t, json.NewEncoder(&lines).Encode(map[string]string{"text": text.String()}))
	}
	return lines.String()
}

func gzipped(t *testing.T, text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	return dir
}

func read(t *testing.T, dir, name string) []byte {
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return data
}
