package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	callingTemplate = `{% for t in tools or [] %}{{ t | tojson }}{% endfor %}{% for m in messages %}[{{ m.role }}]` +
		`{% if m.reasoning_content %}<muse>{{ m.reasoning_content }}</muse>{% endif %}{{ m.content or '' }}` +
		`{% for c in m.tool_calls or [] %}<use>{{ c.function | tojson }}</use>{% endfor %}{{ eos_token }}{% endfor %}` +
		`{% if add_generation_prompt %}[assistant]{% if ponder %}<muse>{% endif %}{% endif %}`
	callingReply = "<muse>Hm\nso</muse>On it\u202e<use>{\"name\": \"f\", \"arguments\": {\"n\": 1}}</use><|endoftext|>"
)

func saveChatModel(t *testing.T, template, response string) {
	config, err := json.Marshal(map[string]any{
		"eos_token": "<|endoftext|>", "chat_template": template, "response_template": json.RawMessage(response),
	})
	require.NoError(t, err)
	save(t, "model/tokenizer_config.json", string(config))
}

// parsed returns what a command prints, with the same id for every call.
func parsed(t *testing.T, line string) string {
	out, log := tokgen(t, exitDone, line)
	assert.Empty(t, log, line)
	return regexp.MustCompile(`call_\w{24}`).ReplaceAllString(out, "ID")
}

func TestParse(t *testing.T) {
	inModule(t)
	saveChatModel(t, callingTemplate, "null")
	save(t, "reply.txt", callingReply)
	save(t, "saved.txt", "\uFEFF"+strings.ReplaceAll(callingReply+"\n", "\n", "\r\n"))
	ids, _ := tokgen(t, exitDone, "encode -parse-special model reply.txt")
	save(t, "reply.ids", "["+strings.ReplaceAll(ids, " ", ", ")+"]")
	for _, line := range []string{"parse model reply.txt", "parse model saved.txt", "parse -ids model reply.ids"} {
		got := parsed(t, line)
		assert.JSONEq(t, `{"role": "assistant", "content": "On it\u202e", "reasoning_content": "Hm\nso",
			"tool_calls": [{"id": "ID", "type": "function", "function": {"name": "f", "arguments": "{\"n\": 1}"}}]}`, got, line)
		assert.NotContains(t, got, "\u202e", "a terminal would obey it")
	}
	assert.Equal(t, []string{
		`{"reasoning_content":"Hm\nso"}`,
		`{"content":"On it\u202e"}`,
		`{"tool_calls":[{"index":0,"id":"ID","type":"function","function":{"name":"f","arguments":"{\"n\": 1}"}}]}`,
		"",
	}, strings.Split(parsed(t, "parse -deltas model reply.txt"), "\n"))
	assert.Greater(t, strings.Count(parsed(t, "parse -deltas -ids model reply.ids"), "\n"), 3)

	save(t, "request.json", `{"messages": [{"role": "user", "content": "Hi"}], "chat_template_kwargs": {"ponder": true}}`)
	save(t, "pondered.txt", "a\r\nb\n</muse>c")
	assert.JSONEq(t, `{"role": "assistant", "content": "c", "reasoning_content": "a\r\nb\n"}`,
		parsed(t, "parse -request request.json model pondered.txt"))

	save(t, "cut.txt", `<use>{"name": "f"`)
	out, log := tokgen(t, exitDone, "parse model cut.txt")
	assert.JSONEq(t, `{"role": "assistant", "content": "<use>{\"name\": \"f\"", "incomplete": true}`, out)
	assert.Contains(t, log, "cut off")
}

func TestParseNamesTheCause(t *testing.T) {
	inModule(t)
	save(t, "reply.txt", "1 2\nthree")
	_, log := tokgen(t, exitBadInput, "parse model reply.txt")
	assert.Contains(t, log, "no chat template")
	saveChatModel(t, callingTemplate, "null")
	save(t, "unknown.ids", "99999")
	save(t, "latin.txt", "caf\xe9")
	for line, want := range map[string]string{
		"parse -ids model reply.txt":               `reply.txt:2: "three" is not a token id`,
		"parse -ids model unknown.ids":             "99999",
		"parse model latin.txt":                    "latin.txt: the reply is not UTF-8",
		"parse model none.txt":                     "none.txt",
		"parse -request reply.txt model reply.txt": "reply.txt: chat: ",
	} {
		out, log := tokgen(t, exitBadInput, line)
		assert.Contains(t, log, want, line)
		assert.Empty(t, out, line)
	}
	for _, line := range []string{"parse", "parse model a b", "parse -request - model"} {
		tokgen(t, exitUsage, line)
	}
	saveChatModel(t, "{{ messages[0].content }}", `{"fields": {"content": {}}}`)
	_, log = tokgen(t, exitBadInput, "parse model reply.txt")
	assert.Regexp(t, "replies cannot be read.*neither start_anchor", log)
}

func TestAResponseTemplateIsFollowedAndKept(t *testing.T) {
	inModule(t)
	const response = `{"start_anchor": "[assistant]", "fields": {
		"content": {}, "thinking": {"open": "((", "close": "))"}, "score": {"open": "#", "close": ";", "content": "int"}}}`
	saveChatModel(t, callingTemplate, response)
	save(t, "reply.txt", "((a)) b #7;<|endoftext|>")
	save(t, "other.jinja", strings.NewReplacer("[{{ m.role }}]", "{{ m.role }}:", "[assistant]", "assistant:").Replace(callingTemplate))
	save(t, "text.txt", strings.Repeat("some words to learn from\n", 20))
	tokgen(t, exitDone, "train -like model -vocab 300 -o trained text.txt")
	for _, source := range []string{"model", "trained", "-chat-template model/tokenizer_config.json model/tokenizer.json"} {
		assert.JSONEq(t, `{"role": "assistant", "content": "b", "reasoning_content": "a", "score": 7}`,
			parsed(t, "parse "+source+" reply.txt"), source)
	}
	report, _ := tokgen(t, exitDone, "inspect model")
	assert.Contains(t, report, "as the configuration's response_template says")

	// The derived grammar reads what the response_template cannot, or was not written for.
	const derived = `{"role": "assistant", "content": "((a)) b #7;"}`
	assert.JSONEq(t, derived, parsed(t, "parse -chat-template other.jinja model reply.txt"))
	saveChatModel(t, callingTemplate, strings.Replace(response, `"open": "#"`, `"open_pattern": "(?i)#"`, 1))
	assert.JSONEq(t, derived, parsed(t, "parse model reply.txt"))
	report, _ = tokgen(t, exitDone, "inspect model")
	assert.Contains(t, report, "response_template.fields.score.open_pattern")
}
