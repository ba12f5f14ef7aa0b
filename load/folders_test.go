package load_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/source"
	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

var foldersFile = flag.String("folders", "../conformance/testdata/folders/answers.jsonl.gz", "a `file` from conformance/record_folders.py")

// A recordedFolder has AutoTokenizer's answers.
type recordedFolder struct {
	Copies, Settings, Roles map[string]string
	Class                   string
	Cases                   []answers.Case
	Pair                    [2][]int64
	Size                    int
	Decodes                 bool // false where the reference decodes by flags that a token no longer has
	Added                   map[string]tok.ID
}

func writeFolder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func contentOf(t *testing.T, path ...string) string {
	data, err := answers.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func (f *recordedFolder) check(t *testing.T, dir string, tokenizer *tok.Tokenizer) {
	full := tokenizer.With(tok.Options{ParseSpecial: true, AddSpecial: true, SkipSpecial: true})
	for text, want := range f.Added {
		id, _ := full.ID(text)
		require.Equal(t, want, id, "the id of %q", text)
	}
	for _, c := range f.Cases {
		require.Equal(t, fmt.Sprint(c.FullIDs), fmt.Sprint(full.Encode(c.Text)), "%q", c.Text)
		text, err := full.Decode(c.FullIDs)
		require.NoError(t, err)
		if f.Decodes {
			require.Equal(t, c.DecodedSkip, text)
		}
	}
	var pair tok.Tensors
	require.NoError(t, full.EncodeTensors(&pair, []string{"Clay pot"}, []string{"the lid"}, tok.Layout{}))
	got := [2][]int64{pair.IDs, pair.TypeIDs}
	require.Equal(t, f.Pair, got)

	require.Equal(t, f.Size, full.VocabSize())
	src, err := source.Read(t.Context(), dir, t.Output())
	require.NoError(t, err)
	parsed, err := src.Parse()
	require.NoError(t, err)
	require.Equal(t, f.Roles, parsed.Settings.Tokens)
}

func TestFoldersGiveAutoTokenizersIDs(t *testing.T) {
	folders, err := answers.ReadLines[recordedFolder](*foldersFile)
	require.NoError(t, err)
	equal, refused := 0, 0
	for i, f := range folders {
		t.Run(fmt.Sprint(i, f.Class), func(t *testing.T) {
			defer func() {
				if t.Failed() {
					t.Log(f.Copies, f.Settings)
				}
			}()
			dir := writeFolder(t, f.Settings)
			for name, from := range f.Copies {
				require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(contentOf(t, answers.Testdata().Models, from)), 0o600))
			}
			m, err := load.Open(t.Context(), dir, uncached)
			if err != nil {
				require.Regexp(t, `config\.json: (\w+_token|tokenizer_class|model_type|split_special_tokens|auto_map): `, err.Error())
				t.Log("refused:", strings.TrimPrefix(err.Error(), dir))
				refused++
				return
			}
			f.check(t, dir, m.Tokenizer)
			equal++
		})
	}
	t.Logf("of %d folders, %d are equal and %d are refused by name", len(folders), equal, refused)
	assert.Less(t, refused, len(folders)/5)
}

// A settingCase has the ids of transformers 5.27.1, without the template's.
type settingCase struct {
	config, text string
	want         []tok.ID
}

func (c settingCase) check(t *testing.T, file string) {
	dir := writeFolder(t, map[string]string{"tokenizer.json": file, "tokenizer_config.json": c.config})
	m, err := load.Open(t.Context(), dir, uncached)
	require.NoError(t, err)
	assert.Equal(t, c.want, m.Tokenizer.With(tok.Options{ParseSpecial: true}).Encode(c.text), c.config)
}

func TestSettingsOfGPT2(t *testing.T) {
	t.Parallel()
	file := contentOf(t, "../examples/gpt2/tokenizer.json")
	for _, c := range []settingCase{
		{`{"added_tokens_decoder": {"50257": {"content": "<|turn|>", "special": true}}}`, "<|turn|>hi", []tok.ID{50257, 5303}},
		{`{"additional_special_tokens": ["<|aux|>"]}`, "a<|aux|>", []tok.ID{64, 50257}},
		{`{"pad_token": "[PAD]"}`, "[PAD]", []tok.ID{50257}},
		{`{"added_tokens_decoder": {"50256": {"content": "<|endoftext|>", "special": true, "rstrip": true}}}`, "<|endoftext|> a", []tok.ID{50256, 64}},
		{`{"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": true}`, "Clay pot", []tok.ID{15551, 1787}},
	} {
		c.check(t, file)
	}
}

func TestSharedSettings(t *testing.T) {
	if *shared == "" {
		t.Skip("needs -shared")
	}
	for model, c := range map[string]settingCase{
		"llama-2":           {`{"tokenizer_class": "LlamaTokenizer", "legacy": false}`, "<s>[INST] hi", []tok.ID{1, 29961, 25580, 29962, 7251}},
		"bert-base-uncased": {`{"tokenizer_class": "BertTokenizer", "do_lower_case": false}`, "Hi", []tok.ID{100}},
	} {
		c.check(t, contentOf(t, *shared, "models", model+".json"))
	}
}

func TestAChatHasItsClassesTokensDespiteInfinity(t *testing.T) {
	dir := writeFolder(t, map[string]string{
		"tokenizer.json": contentOf(t, answers.Testdata().Models, "llama2.json"),
		"config.json":    `{"time_step_limit": [NaN, -Infinity]}`,
		"tokenizer_config.json": `{"tokenizer_class": "LlamaTokenizer", "model_max_length": Infinity,
			"chat_template": "{{ bos_token }}\"NaN\" {{ messages[0].content }} Infinity"}`,
	})
	m, err := load.Open(t.Context(), dir, uncached)
	require.NoError(t, err)
	text, err := m.Chat.Render(&chat.Request{Messages: []chat.Message{{Role: "user", Content: "to"}}})
	require.NoError(t, err)
	assert.Equal(t, `<s>"NaN" to Infinity`, text)

	m, err = load.Open(t.Context(), filepath.Join(dir, "tokenizer.json"), uncached)
	require.NoError(t, err)
	assert.Nil(t, m.Chat, "a path to the file is the bare file")
}
