package spec

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/tokgen/tokgen/conformance/answers"
)

const formats = "../../../conformance/testdata/formats/"

func formatFile(tb testing.TB, name string) []byte {
	data, err := os.ReadFile(formats + name)
	require.NoError(tb, err)
	return data
}

func folder(tb testing.TB, name string) Source {
	entries, err := os.ReadDir(formats + name)
	require.NoError(tb, err)
	s := Source{Beside: map[string][]byte{}}
	for _, e := range entries {
		if s.Beside[e.Name()] = formatFile(tb, name+"/"+e.Name()); strings.HasPrefix(e.Name(), "vocab.") {
			s.Data, s.Name = s.Beside[e.Name()], e.Name()
		}
	}
	return s
}

func TestWrittenFilesReadAsTheirSource(t *testing.T) {
	files := map[string][]byte{}
	for _, name := range answers.Testdata().Names() {
		files[name], _ = answers.Testdata().Tokenizer(name)
	}
	for name, c := range recorded(t).Spellings {
		files[name] = c.Saved
	}
	for name, data := range files {
		want := mustParse(t, data)
		written, warnings, err := want.JSON()
		require.NoError(t, err)
		assert.Empty(t, warnings)
		withoutPaths := regexp.MustCompile(`Path:"[^"]*"`)
		spell := func(t *Tokenizer) string {
			return withoutPaths.ReplaceAllString(fmt.Sprintf("%#v", []any{
				t.Added, t.Normalizers, t.PreTokenizers, t.Model, t.PostProcessors, t.Decoders, t.HasDecoder,
			}), "")
		}
		got := mustParse(t, written)
		assert.Equal(t, spell(want), spell(got), name)
		assert.Equal(t, []any{want.Truncation, want.Padding}, []any{got.Truncation, got.Padding}, name)
	}
}

func TestSpelledScoresAreReadBack(t *testing.T) {
	rng, off := rand.New(rand.NewPCG(1, 2)), 0
	for range 10_000 {
		want := float64(float32(-20 * rng.Float64()))
		if got, _ := parseScore([]byte(spellScore(want))); got != want {
			off++
			require.Equal(t, math.Float64bits(want), math.Float64bits(math.Nextafter(got, want)), "%v", want)
		}
	}
	assert.Less(t, off, 300, "a quarter are off in their shortest spelling")
}

func TestCutBinaryFilesAreNamed(t *testing.T) {
	for _, name := range []string{"unigram.model", "t5.gguf"} {
		data := formatFile(t, name)
		for n := 12; n < len(data); n += 1 + n/50 {
			_, err := Parse(data[:n])
			require.ErrorContains(t, err, "cut off", "%s to %d", name, n)
		}
	}
}

// endless is weights that never end.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	clear(p)
	e.read += len(p)
	return len(p), nil
}

func TestGGUFIsReadNoFurtherThanItMust(t *testing.T) {
	data, weights := formatFile(t, "llama.gguf"), &endless{}
	got, err := GGUFMetadata(io.MultiReader(bytes.NewReader(data), weights))
	require.NoError(t, err)
	assert.Equal(t, data, got)

	key := []byte("tokenizer.ggml.tokens\x09\x00\x00\x00\x08\x00\x00\x00")
	billion := binary.LittleEndian.AppendUint64(bytes.Clone(data[:bytes.Index(data, key)+len(key)]), 1e9)
	_, err = GGUFMetadata(io.MultiReader(bytes.NewReader(billion), weights))
	require.ErrorContains(t, err, "claims 1000000000 entries")
	assert.Less(t, weights.read, 1<<20)
}

func TestGGUFBringsItsSettings(t *testing.T) {
	s := mustParse(t, formatFile(t, "llama.gguf")).Settings
	assert.Equal(t, map[string]string{"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}, s.Tokens)
	assert.Equal(t, []Template{{"tokenizer.chat_template", "{% for m in messages %}{{ m.content + eos_token }}{% endfor %}"}}, s.Templates)
}

func TestTiedScores(t *testing.T) {
	merges := func(texts ...string) error {
		var p pieces
		for _, text := range texts {
			p.add(text, 0, normalPiece)
		}
		_, err := scoredMerges(p.tokens)
		return err
	}
	require.NoError(t, merges("a", "b", "c", "d", "ab", "cd"))
	require.NoError(t, merges("a", "aa", "aaa"))
	require.ErrorContains(t, merges("a", "b", "ab", "ba"), "share the score")
	require.ErrorContains(t, merges("a", "ab"), "no token itself")
}

func TestVocabularyFilesAsUsersSaveThem(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for _, name := range []string{"bert-cased", "bart"} {
		want, err := folder(t, name).Parse()
		require.NoError(t, err)
		for i, save := range []func(string) string{
			func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") + "\r\n" },
			func(s string) string { return strings.ReplaceAll(strings.TrimSpace(s), "\n", "\r") },
			func(s string) string { s, _ = utf16.NewEncoder().String(s); return s },
		} {
			s := folder(t, name)
			for file, data := range s.Beside {
				s.Beside[file] = []byte(save(string(data)))
			}
			s.Data = []byte(save(string(s.Data)))
			got, err := s.Parse()
			require.NoError(t, err)
			assert.Equal(t, want, got, "%s, variant %d", name, i)
		}
	}
	for want, damage := range map[string][2]string{
		"vocab.json: the file is empty":                                            {VocabFile, ""},
		`vocab.json: ["a"]: want an id`:                                            {VocabFile, `{"a": null}`},
		"merges.txt: this is a Git LFS pointer":                                    {MergesFile, "version https://git-lfs.github.com/spec/v1\n"},
		"merges.txt: line 2: want two tokens":                                      {MergesFile, "#version: 0.2\nĠ"},
		"tokenizer_config.json: line 1, column 2":                                  {ConfigFile, "{"},
		`vocab.json: the tokenizer of "HerbertTokenizer" is not supported without`: {ConfigFile, `{"tokenizer_class": "HerbertTokenizer"}`},
	} {
		s := folder(t, "bart")
		s.Beside[damage[0]] = []byte(damage[1])
		s.Data = s.Beside[VocabFile]
		_, err := s.Parse()
		require.Error(t, err)
		assert.True(t, strings.HasPrefix(err.Error(), want), err)
	}
}

// The seeds below are tiny, so that fuzzing makes thousands of runs a second.

func fuzzSource(t *testing.T, s Source) {
	parsed, err := s.Parse()
	if err != nil {
		require.NotContains(t, err.Error(), "\x1b")
		return
	}
	requireSound(t, parsed)
	_, _, err = parsed.JSON()
	require.NoError(t, err)
}

func FuzzGGUF(f *testing.F) {
	le := binary.LittleEndian
	text := func(b []byte, s string) []byte { return append(le.AppendUint64(b, uint64(len(s))), s...) }
	key := func(b []byte, name string, typ uint32) []byte { return le.AppendUint32(text(b, ggufPrefix+name), typ) }
	list := func(b []byte, name string, items ...string) []byte {
		b = le.AppendUint64(le.AppendUint32(key(b, name, ggufArray), ggufString), uint64(len(items)))
		for _, item := range items {
			b = text(b, item)
		}
		return b
	}
	for model := range ggufModels {
		b := le.AppendUint64([]byte("GGUF\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"), 8)
		b = text(key(text(key(b, "model", ggufString), model), "pre", ggufString), "mpt")
		b = list(list(b, "tokens", "</s>", "a", "▁", "▁a"), "merges", "▁ a")
		b = append(le.AppendUint64(le.AppendUint32(key(b, "token_type", ggufArray), 0), 4), 3, 1, 4, 1)
		for _, role := range []string{"unknown", "bos", ggufSeparator} {
			b = append(key(b, role+"_token_id", 0), 0)
		}
		mustParse(f, b)
		f.Add(b)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if head, err := GGUFMetadata(bytes.NewReader(data)); err == nil {
			require.True(t, bytes.HasPrefix(data, head))
		}
		fuzzSource(t, Source{Data: data})
	})
}

func FuzzSentencePiece(f *testing.F) {
	for _, algorithm := range []byte{unigramAlgorithm, bpeAlgorithm} {
		var b []byte
		for i, text := range []string{"<unk>", "a", "b", "ab", "<x>"} {
			b = append(append(b, 10, byte(len(text)+9), 10, byte(len(text))), text...)
			b = append(b, 0x15, 0, 0, byte(i), 0xC0, 0x18, []byte{2, 1, 1, 1, 4}[i])
		}
		b = append(b, 0x12, 2, 0x18, algorithm, 0x1A, 2, 0x18, 1)
		mustParse(f, b)
		f.Add(b)
	}
	f.Fuzz(func(t *testing.T, data []byte) { fuzzSource(t, Source{Data: data}) })
}

func FuzzTekken(f *testing.F) {
	var letters strings.Builder
	for b := range 256 {
		fmt.Fprintf(&letters, `{"rank":%d,"token_bytes":"%s"},`, b, base64.StdEncoding.EncodeToString([]byte{byte(b)}))
	}
	f.Add(`"config":{"pattern":"\\pL+|.","default_vocab_size":259,"default_num_special_tokens":2},"special_tokens":[{"rank":0,"token_str":"<s>"}]`,
		`{"rank":256,"token_bytes":"YWI="}`)
	f.Fuzz(func(t *testing.T, head, tokens string) {
		fuzzSource(t, Source{Data: []byte(`{` + head + `,"vocab":[` + letters.String() + tokens + `]}`)})
	})
}

func FuzzVocabularyFiles(f *testing.F) {
	const config = `{"tokenizer_class":"BertTokenizer","unk_token":{"content":"[UNK]"},"additional_special_tokens":["x"],"strip_accents":true}`
	f.Add([]byte("[UNK]\na\n##a\r\n"), []byte{}, []byte(config), []byte(`{"y":9}`))
	f.Add([]byte(`{"Ġ":0,"a":1,"Ġa":2}`), []byte("#version\nĠ a\n"), []byte(`{"added_tokens_decoder":{"3":{"content":"x"}},"add_bos_token":true}`), []byte("{}"))
	f.Fuzz(func(t *testing.T, vocab, merges, config, added []byte) {
		fuzzSource(t, Source{Data: vocab, Beside: map[string][]byte{MergesFile: merges, ConfigFile: config, addedFile: added}})
	})
}
