package load_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/conformance/check"
	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/gguf"
	"github.com/tokgen/tokgen/internal/compiler/formats/hfjson"
	"github.com/tokgen/tokgen/internal/compiler/source"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/tok"
)

var (
	formatsDir = flag.String("formats", "../conformance/testdata/formats", "a `folder` from conformance/record_formats.py")
	shared     = flag.String("shared", "", "the conformance data `folder`")
)

var uncached = load.WithCacheDir("")

// compare reports the three shortest texts that have other ids.
func compare(t *testing.T, tokenizer *tok.Tokenizer, cases []answers.Case) {
	t.Helper()
	require.NotEmpty(t, cases)
	full, wrong := tokenizer.With(tok.Options{ParseSpecial: true, AddSpecial: true}), 0
	for _, c := range slices.SortedStableFunc(slices.Values(cases), func(a, b answers.Case) int { return len(a.Text) - len(b.Text) }) {
		got, want := tokenizer.Encode(c.Text), check.PlainIDs(tokenizer, c)
		if ids, spans := tokenizer.EncodeSpans(c.Text); !slices.Equal(got, ids) || len(spans) != len(ids) {
			t.Errorf("%.200q: EncodeSpans differs from Encode", c.Text)
		}
		if slices.Equal(got, want) && c.FullIDs != nil {
			got, want = full.Encode(c.Text), c.FullIDs
		}
		if slices.Equal(got, want) {
			continue
		}
		if wrong++; wrong <= 3 {
			for len(got) > 2 && len(want) > 2 && slices.Equal(got[:3], want[:3]) {
				got, want = got[1:], want[1:]
			}
			t.Errorf("%+.80q: got %q, want %q", c.Text, spell(tokenizer, got), spell(tokenizer, want))
		}
	}
	assert.Zero(t, wrong, "of %d texts", len(cases))
}

func spell(t *tok.Tokenizer, ids []tok.ID) (tokens []string) {
	for _, id := range ids[:min(len(ids), 7)] {
		text, _ := t.AppendTokenBytes(nil, id)
		tokens = append(tokens, string(text))
	}
	return tokens
}

func TestFormatsGiveTheirReferencesIDs(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(*formatsDir, "*.jsonl.gz"))
	require.NotEmpty(t, paths)
	for _, path := range paths {
		location := strings.TrimSuffix(path, ".jsonl.gz")
		t.Run(filepath.Base(location), func(t *testing.T) {
			t.Parallel()
			cases, err := answers.ReadLines[answers.Case](path)
			require.NoError(t, err)
			m, err := load.Open(t.Context(), location, uncached)
			require.NoError(t, err)
			compare(t, m.Tokenizer, cases)
			if filepath.Ext(location) == ".tiktoken" {
				return
			}

			src, err := source.Read(t.Context(), location, t.Output())
			require.NoError(t, err)
			parsed, err := src.Parse()
			require.NoError(t, err)
			converted, warnings, err := hfjson.Write(parsed)
			require.NoError(t, err)
			m, err = load.Bytes(converted, uncached)
			require.NoError(t, err)
			if len(warnings) == 0 {
				compare(t, m.Tokenizer, cases)
			}
		})
	}
}

func withPre(t *testing.T, file, name string) []byte {
	data, err := os.ReadFile(filepath.Join(*formatsDir, "splits", file))
	require.NoError(t, err)
	text := func(s string) []byte { return append(binary.LittleEndian.AppendUint64(nil, uint64(len(s))), s...) }
	key := []byte("tokenizer.ggml.pre\x08\x00\x00\x00")
	return bytes.Replace(data, slices.Concat(key, text("?")), slices.Concat(key, text(name)), 1)
}

func TestGGUFPreTokenizers(t *testing.T) {
	groups, err := answers.ReadLines[struct {
		File  string
		Names []string
		Cases []answers.Case
	}](filepath.Join(*formatsDir, "splits/answers.jsonl.gz"))
	require.NoError(t, err)
	later := gguf.PreTokenizers() // than the reference's build, so they can only be seen to load
	for _, g := range groups {
		later = slices.DeleteFunc(later, func(name string) bool { return slices.Contains(g.Names, name) })
		t.Run(g.Names[0], func(t *testing.T) {
			t.Parallel()
			var checked *spec.Tokenizer
			for _, name := range g.Names {
				parsed, err := formats.Parse(withPre(t, g.File, name))
				require.NoError(t, err, name)
				if reflect.DeepEqual(parsed, checked) {
					continue
				}
				checked = parsed
				m, err := load.Bytes(withPre(t, g.File, name), uncached)
				require.NoError(t, err, name)
				if compare(t, m.Tokenizer, g.Cases); t.Failed() {
					t.Fatal(name)
				}
			}
		})
	}
	t.Log("without answers:", later)
	for _, name := range later {
		_, err := load.Bytes(withPre(t, "bytes.gguf", name), uncached)
		assert.NoError(t, err, name)
	}
	_, err = load.Bytes(withPre(t, "bytes.gguf", "llama9"), uncached)
	assert.ErrorContains(t, err, `unknown pre-tokenizer "llama9"`)
	_, err = load.Bytes(bytes.Replace(withPre(t, "bytes.gguf", "qwen2"), []byte("ggml.pre"), []byte("ggml.xyz"), 1), uncached)
	assert.ErrorContains(t, err, "tokenizer.ggml.pre: missing")
}

func TestSharedFormats(t *testing.T) {
	if *shared == "" {
		t.Skip("needs -shared")
	}
	lines, err := answers.ReadLines[struct {
		answers.Case
		File string
	}](filepath.Join(*shared, "formats/gguf-expected.jsonl"))
	require.NoError(t, err)
	files := map[string][]answers.Case{}
	for _, l := range lines {
		files[l.File] = append(files[l.File], l.Case)
	}
	for name, cases := range files {
		data, err := answers.ReadFile(filepath.Join(*shared, "formats", name+".gguf"))
		require.NoError(t, err)
		m, err := load.Bytes(data, uncached)
		require.NoError(t, err)
		compare(t, m.Tokenizer, cases)
	}
}

func TestSharedDeepSeekAsGGUFTakesTheTildeForASymbol(t *testing.T) {
	if *shared == "" {
		t.Skip("needs -shared")
	}
	data, err := answers.ReadFile(filepath.Join(*shared, "models/deepseek.json"))
	require.NoError(t, err)
	parsed, err := formats.Parse(data)
	require.NoError(t, err)

	le := binary.LittleEndian
	file := le.AppendUint64([]byte("GGUF\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"), 4)
	text := func(s string) { file = append(le.AppendUint64(file, uint64(len(s))), s...) }
	for key, value := range map[string]string{"model": "gpt2", "pre": "deepseek-v3"} {
		text("tokenizer.ggml." + key)
		file = le.AppendUint32(file, 8)
		text(value)
	}
	list := func(key string, count int) {
		text("tokenizer.ggml." + key)
		file = le.AppendUint64(le.AppendUint32(le.AppendUint32(file, 9), 8), uint64(count))
	}
	vocab := parsed.Model.Vocab
	list("tokens", len(vocab))
	for _, token := range vocab {
		text(token.Text)
	}
	list("merges", len(parsed.Model.Merges))
	for _, m := range parsed.Model.Merges {
		text(vocab[m.Left].Text + " " + vocab[m.Right].Text)
	}
	m, err := load.Bytes(file, uncached)
	require.NoError(t, err)
	assert.Equal(t, []tok.ID{6883}, m.Tokenizer.Encode(" ~"))
}
