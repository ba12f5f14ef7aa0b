package gguf

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/formattest"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// endless is weights that never end.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	clear(p)
	e.read += len(p)
	return len(p), nil
}

func TestAFileIsReadNoFurtherThanItMust(t *testing.T) {
	data, weights := formattest.File(t, "llama.gguf"), &endless{}
	got, err := Metadata(io.MultiReader(bytes.NewReader(data), weights))
	require.NoError(t, err)
	assert.Equal(t, data, got)

	key := []byte("tokenizer.ggml.tokens\x09\x00\x00\x00\x08\x00\x00\x00")
	billion := binary.LittleEndian.AppendUint64(bytes.Clone(data[:bytes.Index(data, key)+len(key)]), 1e9)
	_, err = Metadata(io.MultiReader(bytes.NewReader(billion), weights))
	require.ErrorContains(t, err, "claims 1000000000 entries")
	assert.Less(t, weights.read, 1<<20)
}

func TestAFileBringsItsSettings(t *testing.T) {
	parsed, err := Parse(formattest.File(t, "llama.gguf"))
	require.NoError(t, err)
	s := parsed.Settings
	assert.Equal(t, map[string]string{"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}, s.Tokens)
	assert.Equal(t, []spec.Template{{Origin: "tokenizer.chat_template", Text: "{% for m in messages %}{{ m.content + eos_token }}{% endfor %}"}}, s.Templates)
}

func TestStopsAndControlsAreTheReferences(t *testing.T) {
	cases, err := answers.ReadLines[struct {
		File            []byte
		Stops, Controls []uint32
	}](formattest.Folder + "controls/answers.jsonl.gz")
	require.NoError(t, err)
	for _, c := range cases {
		parsed, err := Parse(c.File)
		require.NoError(t, err)
		eos := spec.Index(parsed.Model.Vocab)[parsed.Settings.Tokens["eos_token"]]
		stops := slices.Concat(parsed.Settings.Stops, []uint32{eos})
		slices.Sort(stops)
		assert.Equal(t, c.Stops, slices.Compact(stops), "%v", parsed.Model.Vocab)
		controls := []uint32{}
		for _, a := range parsed.Added {
			if a.Special {
				controls = append(controls, a.ID)
			}
		}
		assert.Equal(t, c.Controls, controls, "%v", parsed.Model.Vocab)
	}
}

func FuzzGGUF(f *testing.F) {
	le := binary.LittleEndian
	text := func(b []byte, s string) []byte { return append(le.AppendUint64(b, uint64(len(s))), s...) }
	key := func(b []byte, name string, typ uint32) []byte { return le.AppendUint32(text(b, keyPrefix+name), typ) }
	list := func(b []byte, name string, items ...string) []byte {
		b = le.AppendUint64(le.AppendUint32(key(b, name, typeArray), typeString), uint64(len(items)))
		for _, item := range items {
			b = text(b, item)
		}
		return b
	}
	for model := range models {
		b := le.AppendUint64([]byte("GGUF\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"), 8)
		b = text(key(text(key(b, "model", typeString), model), "pre", typeString), "mpt")
		b = list(list(b, "tokens", "</s>", "a", "▁", "▁a"), "merges", "▁ a")
		b = append(le.AppendUint64(le.AppendUint32(key(b, "token_type", typeArray), 0), 4), 3, 1, 4, 1)
		for _, role := range []string{"unknown", "bos", separator} {
			b = append(key(b, role+"_token_id", 0), 0)
		}
		_, err := Parse(b)
		require.NoError(f, err)
		f.Add(b)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if head, err := Metadata(bytes.NewReader(data)); err == nil {
			require.True(t, bytes.HasPrefix(data, head))
		}
		parsed, err := Parse(data)
		formattest.RequireOutcome(t, parsed, err)
	})
}
