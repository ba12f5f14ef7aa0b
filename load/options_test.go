package load_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// startsWithBOS has <s> as 2 and </s> as 3, and its post-processor puts only <s> first, as Llama 3's does.
const startsWithBOS = `{
	"added_tokens": [
		{"id": 2, "content": "<s>", "special": true, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false},
		{"id": 3, "content": "</s>", "special": true, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false}],
	"post_processor": {"type": "TemplateProcessing",
		"single": [{"SpecialToken": {"id": "<s>", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}],
		"pair": [{"Sequence": {"id": "A", "type_id": 0}}, {"Sequence": {"id": "B", "type_id": 1}}],
		"special_tokens": {"<s>": {"id": "<s>", "ids": [2], "tokens": ["<s>"]}}},
	"model": {"type": "BPE", "vocab": {"a": 0, "b": 1}, "merges": []}}`

var sayA = &chat.Request{Messages: []chat.Message{{Role: "user", Content: "a"}}}

func folderWith(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tokenizer.json"), []byte(startsWithBOS), 0o600))
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func TestOptionsThatCannotWork(t *testing.T) {
	for message, option := range map[string]load.Option{
		"64 hex digits":                 load.WithSHA256(""),
		"WithBOS: want a token":         load.WithBOS(""),
		`no special or added token "a"`: load.WithEOS("a"),
		"would be every prompt":         load.WithChatTemplate("Entry not found"),
		"an HTML page":                  load.WithChatTemplate("<!DOCTYPE html>\n<pre>{{ messages }}</pre>"),
		"add -eos TOKEN or -eos none":   load.WithChatTemplate("{{ messages[0].content }}{{ eos_token }}"),
		"it uses sep_token":             load.WithChatTemplate("{{ messages[0].content }}{{ sep_token }}"),
	} {
		_, err := load.Bytes([]byte(startsWithBOS), option, uncached)
		require.ErrorContains(t, err, message)
		_, err = load.Open(t.Context(), folderWith(t, nil), option, uncached)
		require.ErrorContains(t, err, message)
	}
}

func TestBOSAndEOSWithoutAConfiguration(t *testing.T) {
	const template = "{{ bos_token }}{{ messages[0].content }}{{ eos_token }}"
	cache := load.WithCacheDir(t.TempDir())
	for _, c := range []struct {
		template    string
		options     []load.Option
		want, stops []tok.ID
	}{
		{template, []load.Option{load.WithEOS("</s>")}, []tok.ID{2, 0, 3}, []tok.ID{3}},
		{template, []load.Option{load.WithEOS("none")}, []tok.ID{2, 0}, nil},
		{template, []load.Option{load.WithBOS("none"), load.WithEOS("<s>")}, []tok.ID{0, 2}, []tok.ID{2}},
		{"{% set eos_token = 'b' %}" + template, nil, []tok.ID{2, 0, 1}, nil},
		{`{"bos_token": null, "eos_token": "</s>", "chat_template": "` + template + `"}`, nil, []tok.ID{0, 3}, []tok.ID{3}},
	} {
		m, err := load.Bytes([]byte(startsWithBOS), append(c.options, cache, load.WithChatTemplate(c.template))...)
		require.NoError(t, err)
		ids, err := m.Chat.AppendEncode(nil, sayA)
		require.NoError(t, err)
		assert.Equal(t, c.want, ids)
		assert.Equal(t, c.stops, m.Tokenizer.StopIDs())
	}
}

func TestAnUnusableTemplateFailsOnlyChats(t *testing.T) {
	cache := load.WithCacheDir(t.TempDir())
	for template, message := range map[string]string{
		"chatml":                          "never reads the messages",
		"{{ prompt }}":                    "never reads the messages",
		"{{ messages }}{% include 'a' %}": "include",
		"{{ messages }}{{ eos_token }}":   "it uses eos_token",
	} {
		dir := folderWith(t, map[string]string{"chat_template.jinja": template})
		for range 2 { // the second is from the cache
			m, err := load.Open(t.Context(), dir, cache)
			require.NoError(t, err)
			assert.Equal(t, []tok.ID{0, 1}, m.Tokenizer.Encode("ab"))
			require.ErrorContains(t, m.Chat.Err, message)
			_, err = m.Chat.WithPrefixCache(1 << 20).Count(sayA)
			require.ErrorIs(t, err, m.Chat.Err)
		}
	}
}

func TestAFailedDownloadIsNoPrompt(t *testing.T) {
	for _, text := range []string{"Entry not found", "version https://git-lfs.github.com/spec/v1\n", "<!DOCTYPE html>\n<pre>{{ messages }}</pre>"} {
		m, err := load.Open(t.Context(), folderWith(t, map[string]string{"chat_template.jinja": text}), uncached)
		require.NoError(t, err)
		_, err = m.Chat.Render(sayA)
		require.ErrorContains(t, err, "chat_template.jinja", text)
	}
}

func TestRowsArePaddedWithTheConfiguredToken(t *testing.T) {
	m, err := load.Open(t.Context(), folderWith(t, map[string]string{"tokenizer_config.json": `{"pad_token": "</s>"}`}), uncached)
	require.NoError(t, err)
	assert.EqualValues(t, 3, m.Tokenizer.Layout().PadID)
}

func TestTheCacheMayBeUnderHome(t *testing.T) {
	home := t.TempDir()
	t.Chdir(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("TOKGEN_CACHE", "~/c")
	for dir, opts := range map[string][]load.Option{"c": nil, "d": {load.WithCacheDir("~/d")}} {
		_, err := load.Bytes([]byte(startsWithBOS), opts...)
		require.NoError(t, err)
		assert.Len(t, entries(filepath.Join(home, dir)), 1)
	}
	assert.Empty(t, entries("."))
}
