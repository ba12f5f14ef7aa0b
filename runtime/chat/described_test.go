package chat_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// What a response_template can say is tested in internal/reply/regions.
const describedConfig = `{
	"chat_template": "{% for m in messages %}{{ '<bot>' if m.role == 'assistant' else '<user>' }}{% if m.plan %}<plan>{{ m.plan }}</plan>{% endif %}{{ m.content }}<over>{% endfor %}{% if add_generation_prompt %}<bot>{% endif %}",
	"response_template": {"start_anchor": "<bot>", "fields": {
		"content": {},
		"plan": {"open": "<plan>", "close": "</plan>"},
		"tool_calls": {"open": "<use>", "content": "json"}
	}}
}`

func TestAResponseTemplateReadsIDs(t *testing.T) {
	c := toy.ChatOn(t, toy.Tokenizer(t, "<user>", "<bot>", "<plan>", "</plan>", "<use>", "<over>"), describedConfig)
	const text = `<plan>Look</plan>So <use>{"name": "f", "arguments": {}}<over>`
	r := &chat.Request{Messages: []chat.Message{{Role: "user", Content: "<bot><plan>"}}}

	spelt, err := c.Parse(r, c.Tokenizer.Encode(text))
	require.NoError(t, err)
	assert.Equal(t, chat.Assistant(text, ""), spelt)

	m, err := c.Parse(r, c.Tokenizer.With(tok.Options{ParseSpecial: true}).Encode(text))
	require.NoError(t, err)
	require.Len(t, m.ToolCalls(), 1)
	data, err := json.Marshal(m)
	require.NoError(t, err)
	assert.JSONEq(t, `{"role": "assistant", "content": "So", "plan": "Look",
		"tool_calls": [{"id": "`+m.ToolCalls()[0].ID+`", "type": "function", "function": {"name": "f", "arguments": "{}"}}]}`, string(data))

	r.Messages = append(r.Messages, chat.Message{Role: "assistant", Content: "Once"})
	r.Continue = "content"
	r.NoGenerationPrompt = true
	m, err = c.Parse(r, c.Tokenizer.Encode(" upon"))
	require.NoError(t, err)
	assert.Equal(t, chat.Assistant(" upon", ""), m)
}
