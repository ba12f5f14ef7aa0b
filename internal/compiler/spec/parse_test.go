package spec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/tokgen/tokgen/conformance/answers"
)

// loading is what conformance/record_loading.py recorded from the reference.
type loading struct {
	Spellings map[string]struct{ File, Saved json.RawMessage }
	Scores    map[string]string
}

func recorded(tb testing.TB) (l loading) {
	data, err := os.ReadFile("testdata/loading.json")
	require.NoError(tb, err)
	require.NoError(tb, json.Unmarshal(data, &l))
	return l
}

func mustParse(tb testing.TB, data []byte) *Tokenizer {
	parsed, err := Parse(data)
	require.NoError(tb, err)
	return parsed
}

// The reference saves a file with every type, default and id spelled out.
func TestSpellingsLoadAsTheReferenceSavesThem(t *testing.T) {
	for name, c := range recorded(t).Spellings {
		t.Run(name, func(t *testing.T) {
			got, want := mustParse(t, c.File), mustParse(t, c.Saved)
			var saved struct {
				Model struct{ Type string }
				Post  struct{ Type string } `json:"post_processor"`
				Added []struct {
					ID             uint32
					Content        string
					LStrip, RStrip bool
				} `json:"added_tokens"`
			}
			require.NoError(t, json.Unmarshal(c.Saved, &saved))
			assert.Equal(t, saved.Model.Type, got.Model.Type)
			for _, p := range got.PostProcessors {
				assert.Equal(t, saved.Post.Type, p.Type)
			}
			require.Len(t, got.Added, len(saved.Added))
			for i, a := range saved.Added {
				assert.Equal(t, AddedToken{Path: got.Added[i].Path, ID: a.ID, Content: a.Content, LStrip: a.LStrip, RStrip: a.RStrip}, got.Added[i])
			}
			assert.Equal(t, name == "unknown types", len(got.Warnings) > 0)
			got.Added, want.Added, got.Warnings = nil, nil, nil
			assert.Equal(t, want, got)
		})
	}
}

func TestScoresRoundAsTheReferenceRounds(t *testing.T) {
	for number, bits := range recorded(t).Scores {
		score, ok := parseScore([]byte(number))
		assert.True(t, ok, number)
		assert.Equal(t, bits, fmt.Sprintf("%016x", math.Float64bits(score)), number)
	}
}

func TestRepeats(t *testing.T) {
	flags := `"single_word":false,"lstrip":false,"rstrip":false,"normalized":false`
	got := mustParse(t, []byte(`{"model":{"vocab":{"a":7,"b":1,"a":0,"b":1},"merges":[]},"added_tokens":[
		{"id":0,"content":"X","special":true,`+flags+`},{"id":0,"content":"X","special":false,`+flags+`}]}`))
	assert.Equal(t, []Token{{Text: "a", ID: 0}, {Text: "b", ID: 1}}, got.Model.Vocab)
	assert.Equal(t, []AddedToken{{Path: "added_tokens[1]", ID: 2, Content: "X", Special: true}}, got.Added)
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
	for _, c := range recorded(f).Spellings {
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
		requireSound(t, parsed)
	})
}

func requireSound(t *testing.T, parsed *Tokenizer) {
	known := map[uint32]bool{}
	for i, token := range parsed.Model.Vocab {
		require.True(t, token.ID <= MaxID && (i == 0 || token.ID >= parsed.Model.Vocab[i-1].ID))
		known[token.ID] = true
	}
	for _, m := range parsed.Model.Merges {
		require.True(t, known[m.Left] && known[m.Right] && known[m.Result])
	}
	for i, a := range parsed.Added {
		require.True(t, a.Content != "" && a.ID <= MaxID && (i == 0 || a.ID > parsed.Added[i-1].ID))
	}
	require.True(t, !parsed.Model.HasUnk || known[parsed.Model.UnkID])
}
