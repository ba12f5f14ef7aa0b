package formats

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/formattest"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

func mustParse(tb testing.TB, data []byte) *spec.Tokenizer {
	parsed, err := Parse(data)
	require.NoError(tb, err)
	return parsed
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	for _, name := range []string{"gpt2", "llama2", "bert", "t5"} {
		original, err := answers.Testdata().Tokenizer(name)
		require.NoError(t, err)
		want := mustParse(t, original)

		var indented bytes.Buffer
		require.NoError(t, json.Indent(&indented, original, "", "\t"))
		crlf := bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte("\r\n"))
		variants := map[string][]byte{
			"CRLF":        crlf,
			"BOM":         append([]byte("\uFEFF"), original...),
			"escapes":     []byte(strings.NewReplacer("▁", `\u2581`, "Ġ", `\u0120`, `"type"`, `"\u0074ype"`, "/", `\/`).Replace(string(original))),
			"sorted keys": sortKeys(t, original),
		}
		for variant, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
			variants[variant], err = unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(crlf)
			require.NoError(t, err)
		}
		for variant, data := range variants {
			assert.Equal(t, want, mustParse(t, data), "%s, %s", name, variant)
		}
	}
}

func sortKeys(t *testing.T, data []byte) []byte {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	var tree any
	require.NoError(t, d.Decode(&tree))
	sorted, err := json.Marshal(tree)
	require.NoError(t, err)
	return sorted
}

// FuzzParse checks the promises that later passes rely on.
func FuzzParse(f *testing.F) {
	recorded, err := os.ReadFile("hfjson/testdata/loading.json")
	require.NoError(f, err)
	var loading struct {
		Spellings map[string]struct{ File json.RawMessage }
	}
	require.NoError(f, json.Unmarshal(recorded, &loading))
	for _, c := range loading.Spellings {
		if len(c.File) < 2000 { // long inputs make slow runs
			f.Add([]byte(c.File))
		}
	}
	for _, c := range errorCases(f) {
		f.Add([]byte(c.input))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := Parse(data)
		if err != nil {
			require.NotContains(t, err.Error(), "\x1b")
			return
		}
		formattest.RequireSound(t, parsed)
	})
}
