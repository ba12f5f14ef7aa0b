package chat_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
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
	repeatTurn := func(turn string, messages int) *chat.Request {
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
		long := repeatTurn(talk, 2000)
		long.Verbatim = true
		_, err := c.Render(long)
		assert.NoError(t, err, file)
		long.Verbatim, long.Tools = false, nil
		_, err = c.Render(long)
		assert.NoError(t, err, file)
		if _, err := c.Render(repeatTurn(calls, 8)); err == nil { // some have no place for calls
			_, err = c.Render(repeatTurn(calls, 2000))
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
	for _, row := range rows() {
		f.Add(row.body)
	}
	for seed := range uint64(8) {
		_, body := plant(seed, "</s>")
		f.Add(body)
	}
	var particular []*chat.Template
	for _, template := range ownTemplates() {
		particular = append(particular, toy.Chat(f, template))
	}
	thorough := onTiny(f, `{{ tools|tojson(indent=2) }}{{ documents }}{{ extra }}{% for m in messages %}{{ m|tojson(sort_keys=true) }}`+
		`{{ m.role|title }}{% for call in m.tool_calls %}{{ call.function.arguments|items|list }}{% endfor %}`+
		`{{ m.content|string|trim }}{{ eos_token }}{% endfor %}`)
	f.Fuzz(func(t *testing.T, body string) {
		var r, again chat.Request
		if json.Unmarshal([]byte(body), &r) != nil {
			return
		}
		if ids, err := smollm2.Chat.AppendEncode(nil, &r); err == nil && len(r.Variables) == 0 {
			// A start and an end for each message and for the system's, and one start more.
			messages := 1
			for i := range r.Messages {
				messages += max(len(r.Messages[i].Parts()), 1) // each may be a tool's result
			}
			require.LessOrEqual(t, len(controls(smollm2.Tokenizer, ids)), 2*messages+1)
		}
		require.True(t, json.Valid(r.Rest()))
		for i := range r.Messages {
			m := &r.Messages[i]
			_, _, _, _ = m.Text(), m.Parts(), m.Reasoning(), m.ToolCalls()
		}
		for _, c := range particular {
			checkAnyRequest(t, c, &r)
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

// checkAnyRequest wants no control id that only the request spells, the text of each message in the
// prompt, and the request left as it was.
func checkAnyRequest(t *testing.T, c *chat.Template, r *chat.Request) {
	before, err := r.MarshalJSON()
	require.NoError(t, err)
	ids, media, err := c.AppendEncodeMedia(nil, nil, r)
	after, _ := r.MarshalJSON()
	require.Equal(t, before, after)
	if err != nil {
		return
	}
	end, _ := c.Tokenizer.ID("</s>")
	require.NotContains(t, ids, end)
	for _, m := range media {
		require.Less(t, m.Start, m.End)
		require.True(t, c.Tokenizer.IsControl(ids[m.Start]))
	}
	text, err := c.Render(r)
	require.NoError(t, err)
	for i := range r.Messages {
		// The templates write a tool's result as JSON, and the end of a chat may be cut.
		if m := &r.Messages[i]; (m.Role == "user" || m.Role == "system") && r.Continue == "" && !r.Verbatim {
			require.Contains(t, text, strings.TrimSpace(m.Content))
		}
	}
}

func TestAdaptingTakesMemoryInProportion(t *testing.T) {
	c := toy.Chat(t, ownTemplates()["strict"])
	const turn = `{"role": "system", "content": "Again."}, {"role": "user", "content": [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]}, ` +
		`{"role": "assistant", "content": [{"type": "text", "text": "c"}, ` + uses + `, ` + uses + `]}, ` + returns + `, ` + returns + `, ` +
		`{"role": "assistant", "content": "d"}`
	allocated := func(turns int) uint64 {
		r := request(t, chatOf(offers, repeated(turn, turns)))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := c.Render(r)
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		return after.TotalAlloc - before.TotalAlloc
	}
	assert.Less(t, allocated(2000), 6*allocated(500))
}

func TestATemplateThatIsSlowOnEveryRequestIsNotStudied(t *testing.T) {
	c := onTiny(t, `{% for i in range(1000) %}{% for j in range(1000) %}{% endfor %}{% endfor %}{% for m in messages %}{{ m.content }}{% endfor %}`)
	text, err := c.Render(request(t, hi))
	require.NoError(t, err)
	assert.Equal(t, "Hi", text)
	_, err = c.NewParser(request(t, hi))
	assert.ErrorIs(t, err, chat.ErrUnsupported)
}
