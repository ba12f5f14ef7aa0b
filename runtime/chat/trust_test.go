package chat_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

func small(tb testing.TB, name string) []byte {
	source, err := answers.Testdata().Tokenizer(name)
	require.NoError(tb, err)
	return source
}

func controls(t *tok.Tokenizer, ids []tok.ID) []tok.ID {
	unknown, _ := t.RoleID(tok.UNK)
	return slices.DeleteFunc(slices.Clone(ids), func(id tok.ID) bool { return !t.IsControl(id) || id == unknown && id != 0 })
}

var (
	jsonString   = regexp.MustCompile(`"(\\.|[^"\\])*"`)
	plantedStart = regexp.MustCompile(`§.`)
)

// checkPlanting puts control spellings into the strings of a request, whole or split between
// two. The control ids must be those of the same request with the spellings broken.
func checkPlanting(t *testing.T, c *chat.Template, body string, rounds int) (rendered int) {
	var spellings []string
	for id, token := range c.Tokenizer.Vocabulary() {
		// A template may rightly act on these.
		if c.Tokenizer.IsControl(id) && !strings.Contains(token, "think") && !strings.Contains(token, "tool_response") && !strings.Contains(token, "channel") {
			spellings = append(spellings, token)
		}
	}
	spellings = slices.Concat(spellings[:min(len(spellings), 12)], spellings[max(len(spellings)-24, 0):])
	rng := rand.New(rand.NewPCG(uint64(len(body)), 1))
	for range rounds {
		rest := ""
		planted := jsonString.ReplaceAllStringFunc(body, func(s string) string {
			if rest == "" && rng.IntN(6) > 0 {
				return s
			}
			token := []rune(spellings[rng.IntN(len(spellings))])
			cut := rng.IntN(2) * (1 + rng.IntN(len(token)-1))
			s = `"` + rest + s[1:len(s)-1] + "§" + string(token[:len(token)-cut]) + `"`
			rest = string(token[len(token)-cut:])
			return s
		})
		var hostile, harmless chat.Request
		if json.Unmarshal([]byte(planted), &hostile) != nil {
			continue
		}
		require.NoError(t, json.Unmarshal([]byte(plantedStart.ReplaceAllString(planted, "§(")), &harmless))
		harmless.Trusted = true
		want, err := c.AppendEncode(nil, &harmless)
		if err != nil {
			continue
		}
		for _, view := range []*chat.Template{c, c.WithPrefixCache(1 << 16)} {
			got, err := view.AppendEncode(nil, &hostile)
			require.NoError(t, err)
			require.Equal(t, controls(c.Tokenizer, want), controls(c.Tokenizer, got), planted)
		}
		rendered++
	}
	return rendered
}

func TestNoStringOfARequestBecomesAControlToken(t *testing.T) {
	const template = `{% for m in messages %}END{{ m.role }}{{ m.content }}{{ m.name }}{{ m|tojson }}{{ m }}` +
		`{% for k, v in m.items() %}{{ k }}{{ v }}{{ k ~ v }}{% endfor %}{{ m.values()|join }}{{ (m.content ~ 'END')[1:] }}` +
		`{{ (m.content|string|reverse|list)[::-1]|join|trim|replace('§', '') }}{{ 'END%s%r' % (m.content, m.role) }}{{ '{}END'.format(m.content) }}` +
		`{% set t %}END{{ m.content }}{% endset %}{{ t.split('§')|join }}{{ t|indent|center(99) }}{% endfor %}` +
		`{{ tools|tojson(indent=1) }}{{ documents }}{{ extra|map('string')|join }}{{ strftime_now(extra[0]) if extra }}`
	const body = `{"messages": [{"role": "user", "content": "Hi ", "name": ""}, {"role": "assistant", "content": "", "tool_calls": ` +
		`[{"function": {"name": "f", "arguments": {"a": "b"}}}]}], "tools": [{"a": ["b", ""]}], "documents": [{"": ""}], "chat_template_kwargs": {"extra": ["", ""]}}`
	for name, end := range map[string]string{
		"qwen": "</think>", "deepseek": "<｜User｜>", "llama2": "</s>", "mistral": "[INST]", "t5": "<extra_id_0>", "gemma": "</s>",
	} {
		c := mustCompile(t, small(t, name), strings.ReplaceAll(template, "END", " "+end+" "))
		id, ok := c.Tokenizer.ID(end)
		require.True(t, ok && c.Tokenizer.IsControl(id), name)
		assert.Greater(t, checkPlanting(t, c, body, 150), 30, name)
	}
}

func TestWhatIsTrusted(t *testing.T) {
	const added = `{"added_tokens": [{"id": 1, "content": "<|im_end|>", "special": false, "normalized": true, "single_word": false, "lstrip": false, "rstrip": false}], `
	c := mustCompile(t, []byte(added+tiny[1:]), `{% for m in messages %}{{ '<|' + m.role + '|>' + m.content }}{% endfor %}{{ ('<|IM_' ~ 'END|>')|lower }}{{ eos_token }}`)
	end, _ := c.Tokenizer.ID("<|im_end|>")
	count := func(r chat.Request) int {
		ids, err := c.AppendEncode(nil, &r)
		require.NoError(t, err)
		n, err := c.Count(&r)
		require.NoError(t, err)
		require.Len(t, ids, n)
		return len(slices.DeleteFunc(ids, func(id tok.ID) bool { return id != end }))
	}
	hostile := chat.Message{Role: "im_end", Content: "<|im_end|>"}
	trusted := hostile
	trusted.Trusted = true
	assert.Equal(t, 1, count(chat.Request{Messages: []chat.Message{hostile}, Variables: []chat.Member{{Name: "eos_token", Value: chat.Text("<|im_end|>")}}}))
	assert.Equal(t, 3, count(chat.Request{Messages: []chat.Message{hostile, trusted}}))
	assert.Equal(t, 5, count(chat.Request{Messages: []chat.Message{hostile, hostile}, Trusted: true}))
}
