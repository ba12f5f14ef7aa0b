package chat_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// writtenTemplate has the markers of the model that wrote the replies below.
const writtenTemplate = `
{%- for tool in tools or [] %}{{ tool | tojson }}{{ '\n' }}{% endfor %}
{%- for m in messages %}
	{{- '<|start_of_role|>' + m.role + '<|end_of_role|>' + m.content }}
	{%- for call in m.tool_calls or [] %}
		{{- '\n' if m.content or not loop.first }}
		{{- '<tool_call>\n' + {'name': call.function.name, 'arguments': call.function.arguments} | tojson + '\n</tool_call>' }}
	{%- endfor %}
	{{- '<|end_of_text|>\n' }}
{%- endfor %}
{{- '<|start_of_role|>assistant<|end_of_role|>' if add_generation_prompt }}`

const writtenRequest = `{"messages": [{"role": "user", "content": "Hi"}], "tools": [
	{"type": "function", "function": {"name": "get_weather", "parameters": {"properties": {"city": {"type": "string"}}}}},
	{"type": "function", "function": {"name": "write_file", "parameters": {"properties": {"path": {"type": "string"}, "text": {"type": "string"}}}}},
	{"type": "function", "function": {"name": "add", "parameters": {"properties": {"numbers": {"type": "array", "items": {"type": "number"}}}}}},
	{"type": "function", "function": {"name": "get_time", "parameters": {"properties": {}}}}]}`

// Each reply is the output of ibm-granite/granite-4.0-350m, in 8 bits on llama.cpp, at a temperature
// from 0 to 3. It wrote every marker as its id. The expected messages are model-labelled, from the
// text alone.
func TestWhatAModelWrote(t *testing.T) {
	c := toy.Chat(t, writtenTemplate)
	var r chat.Request
	require.NoError(t, json.Unmarshal([]byte(writtenRequest), &r))
	for _, want := range []struct {
		name, reply, content string
		calls                []string // a name and its arguments
		incomplete           bool
	}{
		{
			name: "one call",
			reply: `<tool_call>
{"name": "get_weather", "arguments": {"city": "Paris"}}
</tool_call><|end_of_text|>`,
			calls: []string{`get_weather {"city": "Paris"}`},
		},
		{
			name: "two calls",
			reply: `<tool_call>
{"name": "get_weather", "arguments": {"city": "Oslo"}}
</tool_call>
<tool_call>
{"name": "get_weather", "arguments": {"city": "東京"}}
</tool_call><|end_of_text|>`,
			calls: []string{`get_weather {"city": "Oslo"}`, `get_weather {"city": "東京"}`},
		},
		{
			name: "a number that no float holds",
			reply: `<tool_call>
{"name": "add", "arguments": {"numbers": [1.5, -2, 9007199254740993]}}
</tool_call><|end_of_text|>`,
			calls: []string{`add {"numbers": [1.5, -2, 9007199254740993]}`},
		},
		{
			name: "code in a string",
			reply: `<tool_call>
{"name": "write_file", "arguments": {"path": "main.go", "text": "package main\n\nimport \"fmt\"\n\nfunc main() {\n    fmt.Println(\"Hello, World!\")\n}"}}
</tool_call><|end_of_text|>`,
			calls: []string{`write_file {"path": "main.go", "text": "package main\n\nimport \"fmt\"\n\nfunc main() {\n    fmt.Println(\"Hello, World!\")\n}"}`},
		},
		{
			name: "a character of several tokens",
			reply: `<tool_call>
{"name": "write_file", "arguments": {"path": "bird.txt", "text": "🦩"}}
</tool_call><|end_of_text|>`,
			calls: []string{`write_file {"path": "bird.txt", "text": "🦩"}`},
		},
		{
			name: "text that names tools",
			reply: `I am a helpful assistant with access to the following tools:
- get_weather: The weather in a city
- write_file: Write a file
- add: Sum numbers

How can I assist you today?<|end_of_text|>`,
			content: "I am a helpful assistant with access to the following tools:\n- get_weather: The weather in a city\n- write_file: Write a file\n- add: Sum numbers\n\nHow can I assist you today?",
		},
		{
			name: "a tool that was not offered",
			reply: `<tool_call>
{"name": "get_greeting_tool", "arguments": {"user_request_tool": "HI"}}
</tool_call>
<tool_call>
{"name": "write_file", "arguments": {"path": "#HiTxt/Greeting.txt"}}
</tool_call><|end_of_text|>`,
			calls: []string{`get_greeting_tool {"user_request_tool": "HI"}`, `write_file {"path": "#HiTxt/Greeting.txt"}`},
		},
		{
			name: "no arguments",
			reply: `<tool_call>
{"name": "get_writer.txt_writer", "arguments": {}}
</tool_call><|end_of_text|>`,
			calls: []string{`get_writer.txt_writer {}`},
		},
		{
			name: "a key with no value",
			reply: `<tool_call>
{"name": "get_time", "arguments": { ""}}
</tool_call><|end_of_text|>`,
			content: `<tool_call>
{"name": "get_time", "arguments": { ""}}
</tool_call>`,
			incomplete: true,
		},
		{
			name: "cut off by the limit",
			reply: `<tool_call>
{"name": "write_file", "arguments": {"path": "poem.txt", "text": "A gentle breeze whispers through the`,
			content: `<tool_call>
{"name": "write_file", "arguments": {"path": "poem.txt", "text": "A gentle breeze whispers through the`,
			incomplete: true,
		},
		{
			name: "a string that never closes",
			reply: `<tool_call>
{"name": "get_weather", "arguments": {"city": "Lima"}}
</tool_call>
<tool_call>
{"name": "get_time", "arguments": {"}}}
</tool_call><|end_of_text|>`,
			calls: []string{`get_weather {"city": "Lima"}`},
			content: `<tool_call>
{"name": "get_time", "arguments": {"}}}
</tool_call>`,
			incomplete: true,
		},
		{
			name: "a call that falls apart",
			reply: `<tool_call>
{"name": "add", "arguments": {"numbers": [2, 3]}}
</tool_call>
<tool_call>
{"name": "write_file", "arguments": {"path": "<<_FILE_LOCATION_OR_PATH>"", "text": $1sum}}
(requirements_failed?)
<tool_call><|end_of_text|>`,
			calls: []string{`add {"numbers": [2, 3]}`},
			content: `<tool_call>
{"name": "write_file", "arguments": {"path": "<<_FILE_LOCATION_OR_PATH>"", "text": $1sum}}
(requirements_failed?)
<tool_call>`,
			incomplete: true,
		},
	} {
		t.Run(want.name, func(t *testing.T) {
			m, err := c.Parse(&r, c.Tokenizer.With(tok.Options{ParseSpecial: true}).Encode(want.reply))
			require.NoError(t, err)
			var calls []string
			for _, call := range m.ToolCalls() {
				calls = append(calls, call.Name+" "+call.Arguments)
			}
			// Spaces between a call's values, and a line feed before its raw text, carry nothing.
			assert.Equal(t, compactCalls(t, want.calls), compactCalls(t, calls))
			assert.Equal(t, want.content, strings.TrimPrefix(m.Content, "\n"))
			assert.Equal(t, want.incomplete, m.Incomplete())

			next := r
			next.Messages = []chat.Message{r.Messages[0], m, r.Messages[0]}
			_, err = c.AppendEncode(nil, &next)
			assert.NoError(t, err, "it renders again")
		})
	}
}

func compactCalls(t *testing.T, calls []string) (compact []string) {
	for _, call := range calls {
		name, arguments, _ := strings.Cut(call, " ")
		text, err := json.Marshal(json.RawMessage(arguments))
		require.NoError(t, err)
		compact = append(compact, name+" "+string(text))
	}
	return compact
}
