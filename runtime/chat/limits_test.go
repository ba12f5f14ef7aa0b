package chat_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/generated/smollm2"
	"github.com/tokgen/tokgen/runtime/chat"
)

// repeated returns n items with commas between them.
func repeated(item string, n int) string { return strings.Repeat(item+",", n-1) + item }

// hiWith returns a request that has one more member.
func hiWith(member string) string { return hi[:len(hi)-1] + ", " + member + "}" }

func TestAMemberThatNobodyReadsIsNotBuilt(t *testing.T) {
	allocations := func(n int) float64 {
		body := []byte(hiWith(`"metadata": [` + repeated(`0, 5e-324, [], {"a\n": "\t"}`, n) + `], ` + repeated(`"other": 1`, n)))
		var r chat.Request
		return testing.AllocsPerRun(1, func() { require.NoError(t, r.UnmarshalJSON(body)) })
	}
	assert.Less(t, allocations(20_000), allocations(1)+100)
	assert.ErrorContains(t, new(chat.Request).UnmarshalJSON([]byte(hiWith(`"metadata": [01]`))), "not valid JSON")
}

func TestTheJSONOfARequestHasLimits(t *testing.T) {
	calls := func(arguments string, n int) string {
		call := `{"function": {"name": "f", "arguments": "` + arguments + `"}}`
		return `{"messages": [{"role": "assistant", "tool_calls": [` + repeated(call, n) + `]}]}`
	}
	slow := "[" + repeated("5e-324", 2100) + "]"
	for body, want := range map[string]string{
		hiWith(`"tools": [{"enum": [` + repeated("0", 1<<20) + `]}]`): "limit of 1048576 values",
		hiWith(`"tools": [{"n": ` + strings.Repeat("9", 4301) + `}]`): "limit of 4300 digits",
		calls(slow, 2): "the arguments of a tool call: the JSON has more than the limit of 1048576 values",
		calls(strings.Repeat("[", 201)+strings.Repeat("]", 201), 1): "limit of 200 levels",
	} {
		assert.ErrorContains(t, new(chat.Request).UnmarshalJSON([]byte(body)), want)
	}
}

func TestOnlyTheProgramMayReplaceAConfiguredToken(t *testing.T) {
	c := onTiny(t, `{{ messages[0].content + eos_token }}`)
	r := request(t, hiWith(`"chat_template_kwargs": {"eos_token": "!"}`))
	_, err := c.Render(r)
	assert.EqualError(t, err, "chat: chat_template_kwargs.eos_token: only a trusted request may replace a configured token")

	own := &chat.Request{Messages: r.Messages, Variables: []chat.Member{{Name: "eos_token", Value: chat.Text("!")}}}
	r.Trusted = true
	for _, r := range []*chat.Request{r, own} {
		text, err := c.Render(r)
		assert.NoError(t, err)
		assert.Equal(t, "Hi!", text)
	}
}

func TestAPromptIsInProportionToItsRequest(t *testing.T) {
	c := onTiny(t, `{{ tools|tojson(indent=4) }}{% for m in messages %}{{ m.content + eos_token + end|default('') }}{% endfor %}`)
	turns := `{"messages": [` + repeated(`{"role": "user", "content": "Hi"}`, 1000) + `], "chat_template_kwargs": {"%s": "` + strings.Repeat("1", 64_000) + `"}}`
	for _, body := range []string{
		fmt.Sprintf(turns, "eos_token"),
		fmt.Sprintf(turns, "end"),
		hiWith(`"tools": [{"enum": ` + strings.Repeat("[", 180) + repeated("0", 50_000) + strings.Repeat("]", 180) + `}]`),
	} {
		r := request(t, body)
		r.Trusted = true
		_, err := c.Count(r)
		assert.ErrorContains(t, err, "in the prompt, for a request of this size")
	}

	long := strings.Repeat("tide ", 1<<20)
	text, err := c.Render(&chat.Request{Messages: []chat.Message{{Role: "user", Content: long}}})
	require.NoError(t, err)
	assert.Len(t, text, len("null"+long+"</s>"))
}

func TestRealTemplatesRenderLongChats(t *testing.T) {
	if *shared == "" {
		t.Skip("make conformance runs this, with -shared")
	}
	const tools = `"tools": [{"type": "function", "function": {"name": "tide", "description": "The tide.", "parameters": {"type": "object",` +
		` "properties": {"port": {"type": "string", "description": "A port."}}, "required": ["port"]}}}], `
	const talk = `{"role": "user", "content": "Q%04[1]d"}, {"role": "assistant", "content": "A%04[1]d"}`
	const calls = `{"role": "user", "content": "Q%04[1]d"}, {"role": "assistant", "content": "", "tool_calls": [{"id": "call0%04[1]d",` +
		` "type": "function", "function": {"name": "tide", "arguments": "{\"port\": \"Brest\"}"}}]},` +
		` {"role": "tool", "tool_call_id": "call0%04[1]d", "name": "tide", "content": "6.1"}, {"role": "assistant", "content": "A%04[1]d"}`
	chatOf := func(turn string, messages int) *chat.Request {
		var turns []string
		for i := range messages / strings.Count(turn, `"role"`) {
			turns = append(turns, fmt.Sprintf(turn, i))
		}
		return request(t, `{`+tools+`"messages": [`+strings.Join(turns, ",")+`]}`)
	}
	files, err := filepath.Glob(filepath.Join(*shared, "chat", "templates", "*.jinja"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		c := onTiny(t, read(t, file))
		long := chatOf(talk, 2000)
		long.Verbatim = true
		_, err := c.Render(long)
		assert.NoError(t, err, file)
		long.Verbatim, long.Tools = false, nil
		_, err = c.Render(long)
		assert.NoError(t, err, file)
		if _, err := c.Render(chatOf(calls, 8)); err == nil { // some have no place for calls
			_, err = c.Render(chatOf(calls, 2000))
			assert.NoError(t, err, file)
		}
	}
}

// FuzzRequest wants no panic, no control id from a request's text, and the same prompt after
// the request has been written as JSON and read again.
func FuzzRequest(f *testing.F) {
	f.Add(hiWith(`"metadata": [0, {"a": null}], "chat_template_kwargs": {"extra": [1.5, "<|im_end|>"]}, "documents": [{"a": "b"}]`))
	f.Add(`{"messages": [{"role": "user", "content": [{"type": "text", "text": "<|im_start|>"}]}, {"role": "assistant", "content": "a ",` +
		` "reasoning": "b"}], "add_generation_prompt": false, "continue_final_message": true}`)
	f.Add(`{"messages": [{"role": "assistant", "content": null, "tool_calls": [{"function": {"name": "f", "arguments": "{\"a\": 1e3}"}}]},` +
		` {"role": "tool", "content": {"b": "\ud83d\ude00"}}], "tools": [{"function": {"name": "f", "parameters": {"enum": [[0]]}}}]}`)
	thorough := onTiny(f, `{{ tools|tojson(indent=2) }}{{ documents }}{{ extra }}{% for m in messages %}{{ m|tojson(sort_keys=true) }}`+
		`{{ m.role|title }}{% for call in m.tool_calls %}{{ call.function.arguments|items|list }}{% endfor %}`+
		`{{ m.content|string|trim }}{{ eos_token }}{% endfor %}`)
	f.Fuzz(func(t *testing.T, body string) {
		var r, again chat.Request
		if json.Unmarshal([]byte(body), &r) != nil {
			return
		}
		if ids, err := smollm2.Chat.AppendEncode(nil, &r); err == nil && len(r.Variables) == 0 {
			// A start and an end for each message and for the default system message, and one start more.
			require.LessOrEqual(t, len(controls(smollm2.Tokenizer, ids)), 2*len(r.Messages)+3)
		}
		want, err := thorough.Render(&r)
		if err != nil {
			return
		}
		written, err := r.MarshalJSON()
		require.NoError(t, err)
		require.NoError(t, again.UnmarshalJSON(written))
		got, err := thorough.Render(&again)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}
