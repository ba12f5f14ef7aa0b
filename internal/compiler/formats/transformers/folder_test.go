package transformers_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/formattest"
	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

const (
	config   = transformers.ConfigFile
	tinyBPE  = `{"pre_tokenizer":{"type":"ByteLevel","add_prefix_space":false},"model":{"vocab":{"a":0,"b":1,"ab":2},"merges":["a b"]}}`
	tinyList = "[UNK]\n[CLS]\n[SEP]\n[unusedX]\nhi\n"
)

// parse takes names and contents in turn.
func parse(data string, files ...string) (*spec.Tokenizer, error) {
	s := formats.Source{Data: []byte(data), Beside: map[string][]byte{}}
	for i := 0; i < len(files); i += 2 {
		s.Beside[files[i]] = []byte(files[i+1])
	}
	return s.Parse()
}

func TestAFaultInTheSettingsIsAnError(t *testing.T) {
	for _, name := range transformers.SettingsFiles() {
		damages := []string{"", "\xff\x00"}
		if strings.HasSuffix(name, ".json") {
			damages = append(damages, "Entry not found", `{"a": 1,}`, `{"a": 1`, `[]`, `{"a": Infin}`)
		}
		for _, damage := range damages {
			_, err := parse(tinyBPE, name, damage)
			assert.ErrorContains(t, err, name+": ", "%q", damage)
		}
	}
	for text, want := range map[string]string{
		`{"eos_token": 2}`: "eos_token: want a token",
		`{"added_tokens_decoder": {"x": {"content": "a"}}}`:              `added_tokens_decoder["x"]: want an id`,
		`{"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": "no"}`: "add_prefix_space: want true or false",
		`{"tokenizer_class": "HerbertTokenizer"}`:                        "HerbertTokenizer, which is not supported; to take the tokenizer.json as it is",
		`{"tokenizer_class": "BertTokenizer"}`:                           "is for WordPiece and not for this BPE model",
		`{"tokenizer_class": "RobertaTokenizer", "cls_token": null}`:     "cls_token: RobertaTokenizer needs this token",
		`{"auto_map": {"AutoTokenizer": ["own.Own", null]}}`:             "auto_map: ",
		`{"split_special_tokens": true}`:                                 "split_special_tokens: ",
		`{"fast_tokenizer_files": ["tokenizer.4.json"]}`:                 "fast_tokenizer_files: ",
		`{"chat_template": [{"name": "rag", "template": "x"}]}`:          `named "rag", but none named "default"`,
	} {
		_, err := parse(tinyBPE, config, text)
		assert.ErrorContains(t, err, want)
	}
	_, err := formats.Source{Data: []byte(tinyBPE), Beside: map[string][]byte{"chat_template.jinja": {}}, NoChat: true}.Parse()
	assert.NoError(t, err, "a template that is not wanted")
}

func TestSomeRepositoriesKeepTheirPipeline(t *testing.T) {
	for repository, want := range map[string]int{"deepseek-ai/DeepSeek-Coder-1b": 1, "other/model": 2} {
		files := map[string][]byte{"config.json": []byte(`{"model_type": "qwen3"}`)}
		transformers.NoteRepository(files, repository)
		parsed, err := formats.Source{Data: []byte(tinyBPE), Beside: files}.Parse()
		require.NoError(t, err)
		assert.Len(t, parsed.PreTokenizers, want, repository)
	}
}

func TestALoneVocabularyShowsItsCase(t *testing.T) {
	for more, isLowered := range map[string]bool{"": true, "Hi\n": false, "É\né\n": false} {
		parsed, err := parse(tinyList + more)
		require.NoError(t, err)
		assert.Equal(t, isLowered, parsed.Normalizers[0].Lowercase, more)
		assert.Equal(t, isLowered, parsed.Normalizers[0].StripAccents, more)
		assert.Empty(t, parsed.Warnings)
	}
	_, err := parse(tinyList + "é\n")
	require.ErrorContains(t, err, "strip_accents")
	_, err = parse("<s>\n[UNK]\n")
	require.ErrorContains(t, err, "names the tokenizer's class")
}

func TestCutOffVocabulariesAreRefused(t *testing.T) {
	_, err := parse(tinyList, "config.json", `{"model_type": "bert", "vocab_size": 30522}`)
	require.ErrorContains(t, err, "cut off")
	for _, name := range []string{"opt", "clip"} {
		vocab, merges := string(formattest.File(t, name+"/vocab.json")), string(formattest.File(t, name+"/merges.txt"))
		_, err = parse(vocab, "merges.txt", merges)
		require.ErrorContains(t, err, "names the tokenizer's class")
		lastLine := strings.LastIndexByte(strings.TrimSpace(merges), '\n')
		_, err = parse(vocab, "merges.txt", merges[:lastLine], "config.json", `{"model_type": "`+name+`"}`)
		require.ErrorContains(t, err, "merges.txt: none of its")
	}
}

// tinyPieces returns a SentencePiece model with a piece of each usual kind.
func tinyPieces(algorithm byte) string {
	var model []byte
	for i, text := range []string{"<unk>", "<s>", "</s>", "<u>", "a", "b", "ab"} {
		kind := []byte{2, 3, 3, 4, 1, 1, 1}[i]
		model = append(model, '\n', byte(len(text)+9), '\n', byte(len(text)))
		model = append(append(model, text...), 0x15, 0, 0, 0, 0, 0x18, kind)
	}
	return string(append(model, 0x12, 2, 0x18, algorithm, 0x1a, 0))
}

func FuzzSettingsFiles(f *testing.F) {
	sources := []string{
		tinyBPE, tinyList, tinyPieces(1), tinyPieces(2),
		`{"added_tokens":[{"id":1,"content":"</s>","special":true,"normalized":false,"single_word":false,"lstrip":false,"rstrip":false}],` +
			`"model":{"unk_id":2,"vocab":[["<pad>",0],["</s>",0],["<unk>",0],["en_XX",-1.5]]}}`,
	}
	for class, source := range map[string]uint8{
		"GPT2": 0, "Qwen2": 0, "Cohere": 0, "Whisper": 0, "Nllb": 0, "Bert": 1, "MPNet": 1, "XLMRoberta": 2, "Camembert": 2, "XLNet": 2,
		"Llama": 3, "CodeLlama": 3, "PreTrained": 3, "T5": 4, "Pegasus": 4, "MBart50": 4, "DebertaV2": 4, "Albert": 4,
	} {
		f.Add(source,
			`{"tokenizer_class":"`+class+`Tokenizer","legacy":false,"add_bos_token":true,"extra_ids":2,"offset":3,"model_max_length":Infinity,`+
				`"pad_token":{"__type":"AddedToken","content":"p","lstrip":true},"image_token":"i","additional_special_tokens":["x"]}`,
			`{"vocab_size":9}`, `{"eos_token":{"content":"b"},"extra_special_tokens":["z"]}`, `{"y":9}`, `{"eos_token_id":[1,2]}`)
	}
	for source := range uint8(len(sources)) {
		f.Add(source,
			`{"added_tokens_decoder":{"4":{"content":"x","special":true}},"extra_special_tokens":{"a_token":"a"},"chat_control_tokens":["x"],`+
				`"chat_template":[{"name":"default","template":"t"}],"auto_map":{},"bos_token":null}`,
			`{"model_type":"encoder-decoder","encoder":{"model_type":"llama"},"a":NaN}`, `{}`, `{}`, `{"eos_token_id":1}`)
	}
	f.Fuzz(func(t *testing.T, source uint8, settings, model, tokenMap, added, generation string) {
		parsed, err := parse(sources[int(source)%len(sources)], config, settings, "config.json", model,
			"special_tokens_map.json", tokenMap, "added_tokens.json", added, "generation_config.json", generation)
		formattest.RequireOutcome(t, parsed, err)
	})
}
