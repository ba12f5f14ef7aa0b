package train_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
	"github.com/tokgen/tokgen/train"
)

// folderOf makes a model's folder around a test tokenizer.
func folderOf(t *testing.T, name string, files map[string]string) string {
	data, err := os.ReadFile(like(name))
	require.NoError(t, err)
	dir := t.TempDir()
	files["tokenizer.json"] = string(data)
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

func savedAndLoaded(t *testing.T, o train.Options) (train.Model, *load.Model) {
	files, err := train.ModelFromTexts(t.Context(), each(babble(6, 2000, cyrillic+latin)), o)
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "new")
	require.NoError(t, files.Save(dir))
	m, err := load.Open(t.Context(), dir, load.WithCacheDir(""))
	require.NoError(t, err)
	return files, m
}

func assertControl(t *testing.T, got *tok.Tokenizer, text string, id tok.ID) {
	t.Helper()
	assert.True(t, got.IsControl(id), text)
	assert.Contains(t, got.With(tok.Options{ParseSpecial: true}).Encode(text), id, text)
	assert.NotContains(t, got.With(tok.Options{Untrusted: true}).Encode(text), id, text)
	decoded, err := got.With(tok.Options{SkipSpecial: true}).Decode([]tok.ID{id})
	require.NoError(t, err)
	assert.Equal(t, text, decoded, "it must not become special")
}

func TestControlTokensStayControlTokens(t *testing.T) {
	spelled := folderOf(t, "gemma", map[string]string{"chat_template.jinja": "{{ messages[0].content }}<table>"})
	listed := folderOf(t, "gemma", map[string]string{"tokenizer_config.json": `{"chat_control_tokens": ["<tr>"]}`})
	for _, c := range []struct {
		like, control, ordinary string
		oldID, newID            tok.ID
	}{
		{like("qwen"), "<think>", "", 958, 2},
		{spelled, "<table>", "<tr>", 1336, 3},
		{listed, "<tr>", "<table>", 1337, 3},
	} {
		for id, o := range map[tok.ID]train.Options{c.oldID: {Extend: 20}, c.newID: {Vocab: 400, SplitSpaces: true}} {
			o.Like = c.like
			files, folder := savedAndLoaded(t, o)
			for _, got := range []*tok.Tokenizer{folder.Tokenizer, gentest.Load(t, files["tokenizer.json"])} {
				assertControl(t, got, c.control, id)
				other, ok := got.ID(c.ordinary)
				assert.False(t, ok && got.IsControl(other), c.ordinary)
			}
		}
	}
}

func TestASecondExtensionKeepsControlTokens(t *testing.T) {
	files, err := train.ModelFromTexts(t.Context(), each("some text"), train.Options{Like: like("qwen"), Extend: 1})
	require.NoError(t, err)
	lone := filepath.Join(t.TempDir(), "lone.json")
	require.NoError(t, files.Save(lone))
	_, again := trained(t, train.Options{Like: lone, Extend: 1}, "other words")
	assertControl(t, again, "<think>", 958)
}

func TestAFolderHasItsSourcesSettings(t *testing.T) {
	source := folderOf(t, "qwen", map[string]string{
		"tokenizer_config.json":  `{"eos_token": "<|im_start|>", "pad_token": {"__type": "AddedToken", "content": "<|endoftext|>"}, "model_max_length": 99}`,
		"generation_config.json": `{"eos_token_id": [959, 956], "pad_token_id": 956, "suppress_tokens": [5], "temperature": 0.6}`,
		"chat_template.jinja":    "<think>{{ messages[0].content }}{{ eos_token }}",

		"additional_chat_templates/tool_use.jinja": "{{ tools[0].function.name }}{{ messages[0].content }}",
	})
	for _, c := range []struct {
		train.Options
		first      tok.ID // of the four added tokens
		generation string
	}{
		{train.Options{Extend: 20}, 956, `{"eos_token_id": [957, 959, 956], "pad_token_id": 956, "suppress_tokens": [5], "temperature": 0.6}`},
		{train.Options{Vocab: 300}, 0, `{"eos_token_id": [1, 3, 0], "pad_token_id": 0, "temperature": 0.6}`},
	} {
		c.Like = source
		files, m := savedAndLoaded(t, c.Options)
		assert.JSONEq(t, c.generation, string(files["generation_config.json"]))
		assert.Contains(t, string(files["tokenizer_config.json"]), `"model_max_length": 99`)
		assert.Equal(t, []tok.ID{c.first + 1, c.first + 3, c.first}, m.Tokenizer.StopIDs())
		pad, ok := m.Tokenizer.RoleID(tok.PAD)
		assert.True(t, ok)
		assert.Equal(t, c.first, pad)

		var r chat.Request
		require.NoError(t, json.Unmarshal([]byte(`{"messages": [{"role": "user", "content": "</think>"}]}`), &r))
		ids, err := m.Chat.AppendEncode(nil, &r)
		require.NoError(t, err)
		assert.Equal(t, c.first+2, ids[0])
		assert.Equal(t, c.first+1, ids[len(ids)-1])
		assert.NotContains(t, ids, c.first+3)
		require.NoError(t, json.Unmarshal([]byte(`{"messages": [{"role": "user", "content": ""}], "tools": [{"type": "function", "function": {"name": "f"}}]}`), &r))
		ids, err = m.Chat.AppendEncode(nil, &r)
		require.NoError(t, err)
		assert.Equal(t, m.Tokenizer.Encode("f"), ids)
	}
}

func TestDroppedWordsKeepTheirLetters(t *testing.T) {
	text := strings.Repeat("common ", 50) + "ωψ " + babble(8, 3000, latin)
	for _, name := range []string{"bert", "t5"} {
		var log strings.Builder
		_, got := trained(t, train.Options{Like: like(name), Vocab: 200, MaxWords: 40, Log: &log}, text)
		require.Contains(t, log.String(), "more distinct words")
		unknown, ok := got.RoleID(tok.UNK)
		require.True(t, ok)
		assert.NotContains(t, got.Encode(text), unknown, name)
	}
}

func TestAnExtensionThatWouldChangeIDsIsRefused(t *testing.T) {
	source := filepath.Join(answers.Testdata().Models, "formats", "bpe-mapped.model")
	_, err := train.Texts(t.Context(), each("some text"), train.Options{Like: source, Extend: 1})
	assert.ErrorContains(t, err, "-extend cannot keep its ids")
}

func TestAFolderKeepsTheBOSThatItsSourceOnlyImplied(t *testing.T) {
	source := folderOf(t, "roberta", map[string]string{"chat_template.jinja": "{{ bos_token }}{{ messages[0].content }}{{ eos_token }}"})
	_, m := savedAndLoaded(t, train.Options{Like: source, Extend: 1})
	text, err := m.Chat.Render(&chat.Request{Messages: []chat.Message{{Role: "user", Content: "a"}}})
	require.NoError(t, err)
	assert.Equal(t, "<s>a</s>", text)
}
