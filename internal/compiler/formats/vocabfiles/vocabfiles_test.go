package vocabfiles_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/formattest"
	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/formats/vocabfiles"
)

func folder(tb testing.TB, name string) formats.Source {
	entries, err := os.ReadDir(formattest.Folder + name)
	require.NoError(tb, err)
	s := formats.Source{Beside: map[string][]byte{}}
	for _, e := range entries {
		s.Beside[e.Name()] = formattest.File(tb, name+"/"+e.Name())
		if strings.HasPrefix(e.Name(), "vocab.") {
			s.Data, s.Name = s.Beside[e.Name()], e.Name()
		}
	}
	return s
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
		"vocab.json: the file is empty":           {vocabfiles.VocabFile, ""},
		`vocab.json: ["a"]: want an id`:           {vocabfiles.VocabFile, `{"a": null}`},
		"merges.txt: this is a Git LFS pointer":   {vocabfiles.MergesFile, "version https://git-lfs.github.com/spec/v1\n"},
		"merges.txt: line 2: want two tokens":     {vocabfiles.MergesFile, "#version: 0.2\nĠ"},
		"tokenizer_config.json: line 1, column 2": {transformers.ConfigFile, "{"},
		"tokenizer_config.json: tokenizer_class: transformers takes the class HerbertTokenizer, which is not": {transformers.ConfigFile, `{"tokenizer_class": "HerbertTokenizer"}`},
	} {
		s := folder(t, "bart")
		s.Beside[damage[0]] = []byte(damage[1])
		s.Data = s.Beside[vocabfiles.VocabFile]
		_, err := s.Parse()
		require.Error(t, err)
		assert.True(t, strings.HasPrefix(err.Error(), want), err)
	}
}

func FuzzVocabularyFiles(f *testing.F) {
	const config = `{"tokenizer_class":"BertTokenizer","unk_token":{"content":"[UNK]"},"additional_special_tokens":["x"],"strip_accents":true}`
	f.Add([]byte("[UNK]\na\n##a\r\n"), []byte{}, []byte(config), []byte(`{"y":9}`))
	f.Add([]byte(`{"Ġ":0,"a":1,"Ġa":2}`), []byte("#version\nĠ a\n"), []byte(`{"added_tokens_decoder":{"3":{"content":"x"}},"add_bos_token":true}`), []byte("{}"))
	f.Fuzz(func(t *testing.T, vocab, merges, config, added []byte) {
		beside := map[string][]byte{vocabfiles.MergesFile: merges, transformers.ConfigFile: config, "added_tokens.json": added}
		parsed, err := formats.Source{Data: vocab, Beside: beside}.Parse()
		formattest.RequireOutcome(t, parsed, err)
	})
}
