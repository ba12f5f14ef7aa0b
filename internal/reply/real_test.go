package reply_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/chat"
)

// afterResult is a chat in which a tool has just answered.
const afterResult = `"messages": [{"role": "user", "content": "Hi"},
	{"role": "assistant", "tool_calls": [{"id": "call00000", "type": "function", "function": {"name": "f", "arguments": "{}"}}]},
	{"role": "tool", "tool_call_id": "call00000", "content": "6"}]`

// realFaults has the faults of faults_test.go in the markers of real templates.
func realFaults() map[string][]sample {
	one := called(`f{"a":1}`)
	call := hermes("f", `{"a": 1}`)
	is := func(reply string, want reading, request ...string) sample {
		return sample{reply: reply, want: want, request: strings.Join(request, ", ")}
	}
	objects := []sample{
		is(call+"\n"+hermes("get_tide", "{}"), called(`f{"a":1}`, "get_tide{}")),
		is(hermes("f", `{"s":"}</tool_call>","a":9007199254740993}`), called(`f{"a":9007199254740993,"s":"}</tool_call>"}`)),
		unread("", "<tool_call>\n"+`{"name": "f", "arguments": {"path":"a`),
		onlyText("", `{"name":"Bo"}`),
	}
	return map[string][]sample{
		"hermes3_tools": objects,
		"qwen3": append([]sample{
			is("<think>ok"+call, reading{Reasoning: "ok", Calls: one.Calls}),
			is("<think>a <tool_call> tag</think>4", reading{Reasoning: "a <tool_call> tag", Content: "4"}),
			is("<think>\nhm\n</think>\n\n4<|im_end|>", reading{Reasoning: "hm", Content: "4"}, afterResult),
			is("4", reading{Content: "4"}, thinkingOff),
		}, objects...),
		"qwen3_5_think": {
			is("hm</think>4", reading{Reasoning: "hm", Content: "4"}),
			is("hm</think>4", reading{Reasoning: "hm", Content: "4"}, afterResult),
			is("4", reading{Content: "4"}, thinkingOff),
			is("ok"+parameter("a", "1"), reading{Reasoning: "ok", Calls: one.Calls}),
		},
		"qwen3_coder": {
			is("<tool_call><function=f><parameter=s>Rome</parameter></function></tool_call>", called(`f{"s":"Rome"}`)),
			is(parameter("s", "00501")+parameter("s", "null")+parameter("ok", "True"), called(`f{"s":"00501"}`, `f{"s":"null"}`, `f{"ok":true}`)),
			is(parameter("s", "  x\r\n")+parameter("a", "9007199254740993"), called(`f{"s":"  x\r\n"}`, `f{"a":9007199254740993}`)),
			is(strings.TrimPrefix(parameter("a", "1"), "<tool_call>\n"), one),
			unread("", "<tool_call>\n<function=f>\n<parameter=s>\na <"),
		},
		"glm4moe": {
			is("\n<think>hm</think>\n<tool_call>f\n<arg_key>s</arg_key>\n<arg_value>1</arg_value>\n</tool_call><|observation|>", reading{Reasoning: "hm", Calls: []string{`f{"s":"1"}`}}),
			unread("", "<tool_call>f\n<arg_key>a</arg_key>\n1</arg_value>\n</tool_call>"),
		},
		"glm5_2": {
			is("hm</think><tool_call>f</tool_call><tool_call>f<arg_key>a</arg_key><arg_value>1</arg_value></tool_call>", reading{Reasoning: "hm", Calls: []string{"f{}", `f{"a":1}`}}),
			is("4<|user|>", reading{Content: "4"}, thinkingOff, afterResult),
		},
		"gptoss": {
			is(`<|channel|>commentary to=functions.f <|constrain|>json<|message|>{"a":1}<|call|>`, one),
			is(` to=functions.f<|channel|>commentary<|channel|>commentary json<|message|>{"a":1}`, one),
			is("<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>4<|return|>", reading{Reasoning: "hm", Content: "4"}, afterResult),
			unread("", `<|channel|>commentary to=functions.f<|message|>{"path":"a`),
		},
		"deepseekv3": {
			is("<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>f\n```json\n{\"s\":\"```\"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>", called("f{\"s\":\"```\"}")),
		},
		"kimi_k2_thinking": {
			is(`<think>hm</think><|tool_calls_section_begin|><|tool_call_begin|>functions.f:3<|tool_call_argument_begin|>{"a":1}<|tool_call_end|>`,
				reading{Reasoning: "hm", Calls: one.Calls}, afterResult),
		},
		"deepseekv4": {
			is(`<｜DSML｜tool_calls><｜DSML｜invoke name="f"><｜DSML｜parameter name="a" string="true">1</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜tool_calls>`, called(`f{"a":"1"}`), thinkingOff),
		},
		"gemma4": {
			is(`<|tool_call>call:f{s:<|"|>"},<|"|>,more:{x:[1]}}<tool_call|><|tool_response>`, called(`f{"more":{"x":[1]},"s":"\"},"}`)),
			is("<|channel>thought\nhm<channel|>4<turn|>", reading{Reasoning: "hm", Content: "4"}, thinkingOn),
			is("<|channel>thought<channel|>4", reading{Content: "4"}, thinkingOn),
			is("4<turn|>", reading{Content: "4"}, afterResult),
		},
		"mistral_nemo":     {is(`[TOOL_CALLS] [{"name": "f", "arguments": {"a": 1}}]`, one)},
		"mistral_small3_2": {is(`[TOOL_CALLS]f[ARGS]{}[TOOL_CALLS]f[CALL_ID]a1B2c3D4e[ARGS]{"a": 1}`, called("f{}", `f{"a":1}`))},
		"llama3_1": {
			onlyText("", `{"name":"Bo"}`),
			is(`{"name": "f", "parameters": {"a": 1}}<|eot_id|>`, one, afterResult),
			is(`<|python_tag|>brave_search.call(query="tide")<|eom_id|>`, called(`brave_search{"query":"tide"}`)),
		},
		"lfm2_2_5": {
			is(`<|tool_call_start|>[f(), g(a=1)]<|tool_call_end|>`, called("f{}", `g{"a":1}`)),
			is(`<|tool_call_start|>[f(from=-1, t=(1,2), s="a\n\"")]<|tool_call_end|>`, called(`f{"from":-1,"s":"a\n\"","t":[1,2]}`)),
		},
	}
}

func TestRealTemplatesHaveNoneOfTheFaults(t *testing.T) {
	for name, samples := range realFaults() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := realTemplate(t, name)
			for _, s := range samples {
				s.check(t, c)
			}
		})
	}
}

func TestRealTemplatesAcceptTheIDs(t *testing.T) {
	c, r := realTemplate(t, "mistral_nemo"), request(t)
	m := parseText(t, c, r, `[TOOL_CALLS][{"name": "f", "arguments": {}, "id": "a1B2c3D4e"}, {"name": "f", "arguments": {}}]`)
	require.Len(t, m.ToolCalls(), 2)
	assert.Equal(t, "a1B2c3D4e", m.ToolCalls()[0].ID)

	r.Verbatim = true // so that the template itself judges them
	r.Messages = []chat.Message{r.Messages[0], m}
	_, err := c.Render(r)
	assert.NoError(t, err)
}
