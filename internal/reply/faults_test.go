package reply_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/runtime/chat"
)

// A sample is a reply of a family, and the message that it is.
type sample struct {
	family, reply string
	want          reading
	request       string // members of its body
}

func (s sample) newRequest(tb testing.TB) *chat.Request {
	if s.request == "" {
		return request(tb)
	}
	return request(tb, s.request)
}

// check reads the reply as text in every split, and as ids.
func (s sample) check(t *testing.T, c *chat.Template) {
	r := s.newRequest(t)
	assert.Equal(t, s.want, summary(parseText(t, c, r, s.reply)), "%s: %q", s.family, s.reply)
	assert.Equal(t, s.want, summary(parseIDs(t, c, r, encode(c, s.reply))), "%s: %q as ids", s.family, s.reply)
	checkSplits(t, c, r, s.reply)
}

func checkAll(t *testing.T, samples ...sample) {
	t.Parallel()
	for _, s := range samples {
		s.check(t, family(t, s.family))
	}
}

func called(calls ...string) reading { return reading{Calls: calls} }

// unread is a reply that is all one call which cannot be read.
func unread(family, reply string) sample {
	return sample{family: family, reply: reply, want: reading{Content: reply, Incomplete: true}}
}

// onlyText is a reply that is all content.
func onlyText(family, reply string) sample {
	return sample{family: family, reply: reply, want: reading{Content: reply}}
}

func hermes(name, arguments string) string {
	return "<tool_call>\n{\"name\": \"" + name + "\", \"arguments\": " + arguments + "}\n</tool_call>"
}

func parameter(key, value string) string {
	return "<tool_call>\n<function=f>\n<parameter=" + key + ">\n" + value + "\n</parameter>\n</function>\n</tool_call>"
}

const (
	thinkingOn  = `"chat_template_kwargs": {"enable_thinking": true}`
	thinkingOff = `"chat_template_kwargs": {"enable_thinking": false}`
)

func TestChunksDoNotMatter(t *testing.T) {
	checkAll(t,
		sample{family: "object", reply: "<think>\nhm\n</think>\n\nLook.\n" + hermes("f", `{"s": "é船"}`) + "\n" + hermes("get_tide", "{}") + "<|stop|>\n",
			want: reading{Reasoning: "hm", Content: "Look.", Calls: []string{`f{"s":"é船"}`, "get_tide{}"}}},
		sample{family: "object", reply: hermes("f", "{}") + " Done.", want: reading{Content: " Done.", Calls: []string{"f{}"}}},
	)
}

func TestHalfAMarkerDoesNotLeak(t *testing.T) {
	c := family(t, "parameters")
	p, err := c.NewParser(request(t))
	require.NoError(t, err)
	deltas, err := p.AppendText(nil, "<tool_call>\n<function=f>\n<parameter=s>\nRome\n</param")
	require.NoError(t, err)
	require.Len(t, deltas, 1)
	assert.Equal(t, `{"s": "Rome`, deltas[0].Call.Arguments) //nolint:testifylint // it is only a prefix

	deltas, err = p.AppendText(nil, "eter>\n</function>")
	require.NoError(t, err)
	assert.Equal(t, []chat.Delta{{Call: &chat.CallDelta{Arguments: `"}`}}}, deltas)
}

func TestThePromptSaysWhereTheReplyStarts(t *testing.T) {
	continuing := func(member, text string) string {
		return fmt.Sprintf(`"add_generation_prompt": false, "continue_final_message": %q, `+
			`"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "", %[1]q: %q}]`, member, text)
	}
	checkAll(t,
		sample{"object", "hm</think>4", reading{Reasoning: "hm", Content: "4"}, thinkingOn},
		sample{"object", "<think>\nhm\n</think>\n\n4", reading{Reasoning: "hm", Content: "4"}, thinkingOn},
		sample{"object", "hm", reading{Reasoning: "hm"}, thinkingOn},
		sample{"object", "4", reading{Content: "4"}, thinkingOff},
		sample{"object", "\n4", reading{Content: "\n4"}, thinkingOff},
		sample{"fenced", "hm\n</think>\n\n4<|stop|>", reading{Reasoning: "hm", Content: "4"}, ""},
		sample{"object", "4", reading{Content: "4"}, `"messages": [{"role": "user", "content": "<think>\n"}], "add_generation_prompt": false`},
		sample{"object", " six<think>", reading{Content: " six<think>"}, continuing("content", "It is at")},
		sample{"object", " so\n</think>\n\n4", reading{Reasoning: " so", Content: "4"}, continuing("reasoning_content", "And")},
		sample{"plain", "  4 </s>", reading{Content: " 4"}, `"tools": null`},
		sample{"plain", " 4 ", reading{Content: "4"}, `"tools": null`},
	)
}

func TestATrustedRequestMayStartACall(t *testing.T) {
	r := request(t, `"add_generation_prompt": false, "continue_final_message": true`)
	r.Messages = append(r.Messages, chat.Message{Role: "assistant", Content: "<tool_call>\n{\"name\": \"", Trusted: true})
	const rest = "f\", \"arguments\": {\"a\": 1}}\n</tool_call>"
	assert.Equal(t, called(`f{"a":1}`), summary(parseText(t, family(t, "object"), r, rest)))

	r.Messages[1].Trusted = false
	assert.Empty(t, summary(parseText(t, family(t, "object"), r, rest)).Calls)
}

func TestACallInsideOpenReasoning(t *testing.T) {
	call := hermes("f", `{"a": 1}`)
	checkAll(t,
		sample{family: "object", reply: "<think>ok" + call, want: reading{Reasoning: "ok", Calls: []string{`f{"a":1}`}}},
		sample{family: "object", reply: "<think>ok\n" + call + "\n" + call + "<|stop|>", want: reading{Reasoning: "ok", Calls: []string{`f{"a":1}`, `f{"a":1}`}}},
		sample{family: "parameters", reply: "<think>ok" + parameter("a", "1"), want: reading{Reasoning: "ok", Calls: []string{`f{"a":1}`}}},
		sample{family: "object", reply: "<think>use <tool_call> now</think>4", want: reading{Reasoning: "use <tool_call> now", Content: "4"}},
		sample{family: "object", reply: "<think>as in " + call + ", no</think>4", want: reading{Reasoning: "as in " + call + ", no", Content: "4"}},
		sample{family: "object", reply: "<think>" + call + "</think>" + call, want: reading{Reasoning: call, Calls: []string{`f{"a":1}`}}},
		sample{family: "object", reply: `<think><tool_call>{"name": "f</think>4`, want: reading{Reasoning: `<tool_call>{"name": "f`, Content: "4"}},
		sample{family: "object", reply: "<think>ok" + call[:40], want: reading{Reasoning: "ok" + call[:40], Incomplete: true}},
	)
}

func TestTypesFollowTheSchema(t *testing.T) {
	var samples []sample
	for _, c := range []struct{ schema, text, want string }{
		{`{"type": "string"}`, "00501", `"00501"`},
		{`{"type": "string"}`, "501", `"501"`},
		{`{"type": "string"}`, "null", `"null"`},
		{`{"type": "string"}`, `{"a": 1}`, `"{\"a\": 1}"`},
		{`{"type": "string", "nullable": true}`, "null", `null`},
		{`{"type": ["string", "null"]}`, "None", `null`},
		{`{"type": ["string", "null"]}`, "501", `"501"`},
		{`{"type": ["string", "null"]}`, "nullify", `"nullify"`},
		{`{"anyOf": [{"type": "integer"}, {"type": "string"}]}`, "501", `501`},
		{`{"anyOf": [{"type": "integer"}, {"type": "string"}]}`, "1.5", `"1.5"`},
		{`{"oneOf": [{"$ref": "#/$defs/zip"}, {"type": "boolean"}]}`, "501", `"501"`},
		{`{"allOf": [{"$ref": "#/$defs/zip"}]}`, "true", `"true"`},
		{`{"$ref": "#/$defs/loop"}`, "501", `501`},
		{`{"enum": ["1", "2"]}`, "1", `"1"`},
		{`{"const": 1}`, "1", `1`},
		{`{"type": "boolean"}`, "True", `true`},
		{`{"type": "integer"}`, " 7 ", `7`},
		{`{"type": "integer"}`, "seven", `"seven"`},
		{`{"type": "array"}`, "['a', None]", `["a",null]`},
		{`{}`, "[1]", `[1]`},
		{`{}`, "007", `"007"`},
		{`{}`, `"a"`, `"\"a\""`},
	} {
		const defs = `"$defs": {"zip": {"type": "string"}, "loop": {"anyOf": [{"$ref": "#/$defs/loop"}, {"$ref": "#/$defs/loop"}]}}`
		tools := `"tools": [` + tool("f", `{"properties": {"zip": `+c.schema+`}, `+defs+`}`) + `]`
		samples = append(samples, sample{"parameters", parameter("zip", c.text), called(`f{"zip":` + c.want + `}`), tools})
	}
	const anthropic = `"tools": [{"name": "f", "input_schema": {"$ref": "#/$defs/p", "$defs": {"p": {"properties": {"zip": {"type": "string"}}}}}}]`
	checkAll(t, append(samples,
		sample{"parameters", parameter("zip", "501"), called(`f{"zip":"501"}`), anthropic},
		sample{family: "typed", reply: `<calls><invoke name="f"><arg name="a" string="true">1</arg><arg name="s" string="false">2</arg></invoke></calls>`,
			want: called(`f{"a":"1","s":2}`)},
	)...)
}

func TestValuesStayAsWritten(t *testing.T) {
	checkAll(t,
		sample{family: "parameters", reply: parameter("s", "  x\r\n"), want: called(`f{"s":"  x\r\n"}`)},
		sample{family: "parameters", reply: parameter("s", "\n"), want: called(`f{"s":"\n"}`)},
		sample{family: "parameters", reply: parameter("a", "9007199254740993"), want: called(`f{"a":9007199254740993}`)},
		sample{family: "object", reply: hermes("f", `{"a": 9007199254740993, "b": 1.50E+2}`), want: called(`f{"a":9007199254740993,"b":1.50E+2}`)},
		sample{family: "keys", reply: "<tool_call>f<arg_key>s</arg_key><arg_value>\n x \n</arg_value></tool_call>", want: called(`f{"s":"\n x \n"}`)},
		onlyText("object", " \n a \n"),
	)
	const spaced = "{ \"s\":\"\\u00e9\\/\" ,\n \"a\" : [ 1 ] }"
	m := parseText(t, family(t, "object"), request(t), hermes("f", spaced))
	assert.Equal(t, spaced, m.ToolCalls()[0].Arguments) //nolint:testifylint // the spelling matters
}

func TestADelimiterInsideAValue(t *testing.T) {
	checkAll(t,
		sample{family: "object", reply: hermes("f", `{"s":"}"}`), want: called(`f{"s":"}"}`)},
		sample{family: "object", reply: hermes("f", `{"s":"</tool_call><|stop|>\""}`), want: called(`f{"s":"</tool_call><|stop|>\""}`)},
		sample{family: "parameters", reply: parameter("s", "a</parameter>b</function></tool_call>"), want: called(`f{"s":"a</parameter>b</function></tool_call>"}`)},
		sample{family: "quoted", reply: `<|call|>call:f{s:<|q|>},"\<|q|>,list:[<|q|>]<|q|>]}<|called|>`, want: called(`f{"list":["]"],"s":"},\"\\"}`)},
		sample{family: "python", reply: `<|calls|>[f(s='), g(a=\'\')]')]<|all_called|>`, want: called(`f{"s":"), g(a='')]"}`)},
		sample{family: "unescaped", reply: `<|calls|>[f(s='it's', a=1)]<|all_called|>`, want: called(`f{"a":1,"s":"it's"}`)},
		sample{family: "unescaped", reply: `<|calls|>[f(s='p(\'a\', end=\'\')\n\x41\u00e9')]<|all_called|>`, want: called(`f{"s":"p('a', end='')\nAé"}`)},
		sample{family: "unescaped", reply: `<|calls|>[f(s='C:\dir\new\', path="a\"")]<|all_called|>`, want: called(`f{"path":"a\"","s":"C:\\dir\\new\\"}`)},
	)
}

func TestACutOffCallIsIncompleteAndKeepsItsText(t *testing.T) {
	const cut = `<tool_call>` + "\n" + `{"name": "f", "arguments": {"path":"a`
	checkAll(t,
		unread("object", cut),
		unread("object", `<tool_call>{"name": "f", "arguments": {"a": 1}`),
		unread("object", "Look.\n<tool_call>"),
		unread("parameters", "<tool_call>\n<function=f>\n<parameter=s>\na <"),
		unread("parameters", "<tool_call>\n<function=f>\n<parameter=s>\na\n</parameter>\n"),
		unread("python", "<|calls|>[f(a=12"),
		unread("unescaped", "<|calls|>[f(s='g('a')"),
		unread("fields", "[CALL]f"),
		unread("bare", `{"name": "f", "parameters": {"path":"a`),
		sample{family: "object", reply: cut + "<|stop|>", want: reading{Content: cut, Incomplete: true}},
		sample{family: "object", reply: hermes("f", "{}") + "\n" + cut, want: reading{Content: cut, Calls: []string{"f{}"}, Incomplete: true}},
		sample{family: "object", reply: `<tool_call>{"name": "f", "arguments": {"a": 1}}`, want: called(`f{"a":1}`)},
		sample{family: "channels", reply: "<|channel|>analysis<|message|>hm<|stop|><|turn|>assistant<|channel|>final", want: reading{Reasoning: "hm", Incomplete: true}},
	)
	c := family(t, "object")
	assert.Equal(t, reading{Content: "a <", Incomplete: true}, summary(parseText(t, c, request(t), "a <")))
	assert.Equal(t, reading{Content: "a <"}, summary(parseText(t, c, request(t), "a <<|stop|>")))
	assert.Equal(t, reading{Content: "a <"}, summary(parseIDs(t, c, request(t), encode(c, "a <"))), "that byte is no part of a control token")
}

func TestParallelAndEmptyCalls(t *testing.T) {
	both := called("f{}", `g{"a":1}`)
	checkAll(t,
		sample{family: "python", reply: "<|calls|>[f(), g(a=1)]<|all_called|>", want: both},
		sample{family: "python", reply: "<|calls|>[ f( ) ,\n g( a = 1, ) ]", want: both},
		sample{family: "array", reply: `[CALL][{"name": "f"}, {"arguments": {"a": 1}, "name": "g"}]`, want: both},
		sample{family: "object", reply: hermes("f", "null") + hermes("g", `"{\"a\": 1}"`), want: both},
		sample{family: "keys", reply: "<tool_call>f</tool_call><tool_call>g\n<arg_key>a</arg_key>\n<arg_value>1</arg_value>\n</tool_call>", want: both},
		sample{family: "bare", reply: `{"name": "f", "parameters": {}}; {"type": "function", "name": "f", "parameters": {"a": 1}}`, want: called("f{}", `f{"a":1}`)},
	)
}

func TestPlainJSONIsNoCall(t *testing.T) {
	checkAll(t,
		onlyText("bare", `{"name":"Bo"}`),
		onlyText("bare", `{"name": "Bo", "parameters": {}}`),
		onlyText("bare", `{"name": "f", "description": "A tool."}`),
		onlyText("bare", `{"parameters": {"a": 1}}`),
		onlyText("bare", `Send {"name": "f", "parameters": {}}`),
		onlyText("bare", `{"na`),
		onlyText("object", `{"name": "f", "arguments": {}}`),
		sample{"bare", `{"name": "f", "parameters": {}}`, reading{Content: `{"name": "f", "parameters": {}}`}, `"tools": null`},
		sample{family: "bare", reply: `<|code|>{"name": "g", "parameters": {}}<|more|>`, want: called("g{}")},
		sample{family: "bare", reply: `<|code|>search.call(query="a \"b\"")<|more|>`, want: called(`search{"query":"a \"b\""}`)},
	)
}

func TestASlipGivesTheCallOrItsText(t *testing.T) {
	one := called(`f{"a":1}`)
	checkAll(t,
		sample{family: "channels", reply: `<|channel|>commentary to=functions.f <|constrain|>json<|message|>{"a":1}<|call|>`, want: one},
		sample{family: "channels", reply: `<|channel|>commentary to=functions.f<|channel|>commentary json<|message|>{"a":1}`, want: one},
		sample{family: "channels", reply: `<|channel|>analysis to=browser.open code<|message|>{"a":1}<|call|>`, want: called(`browser.open{"a":1}`)},
		sample{family: "channels", reply: `<|channel|>final <|constrain|>json<|message|>{"a":1}<|return|>`, want: reading{Content: `{"a":1}`}},
		sample{family: "channels", reply: `<|channel|>analysis<|message|>hm<|turn|>assistant<|channel|>commentary<|message|>Look.<|stop|><|turn|>assistant to=functions.f<|channel|>commentary<|message|>{"a":1}`,
			want: reading{Reasoning: "hm", Content: "Look.", Calls: one.Calls}},
		onlyText("channels", "No header."),
		onlyText("channels", "a<|channel|>!"),
		unread("channels", "<|channel|>final Hello"),
		sample{family: "python", reply: `<|calls|>[f(from=-1, t=(1,2))]<|all_called|>`, want: called(`f{"from":-1,"t":[1,2]}`)},
		sample{family: "object", reply: hermes("f", "{'a': [1,], s: \"a\nb\\d\",}"), want: called(`f{"a":[1],"s":"a\nb\\d"}`)},
		sample{family: "object", reply: `<tool_call>{"name": "f", "parameters": {"a": 1}}}</tool_call>`, want: one},
		sample{family: "counted", reply: `<|call|>functions.f:0<|with|>{"a":1}<|called|>`, want: one},
		unread("keys", "<tool_call>f<arg_key>a</arg_key>1</arg_value><arg_key>s</arg_key><arg_value>x</arg_value></tool_call>"),
		unread("python", "<|calls|>[f(1, 2)]<|all_called|>"),
		unread("python", "<|calls|>[f(a=x)]<|all_called|>"),
		unread("object", `<tool_call>{"name": "f", "a": 1}</tool_call>`),
		unread("object", hermes("f", "[1]")),
		unread("object", hermes("f", `{"a": 01}`)),
		unread("object", hermes("f", `{"a": 1}, "arguments": {}`)),
		unread("object", "<tool_call>f(1)</tool_call>"),
		sample{family: "object", reply: hermes("f", "x") + hermes("f", `{"a":1}`), want: reading{Content: hermes("f", "x"), Calls: one.Calls, Incomplete: true}},
		sample{family: "object", reply: "a<|stop|>b<|turn|>", want: reading{Content: "a<|stop|>b<|turn|>"}},
	)
}

func TestIDsSurvive(t *testing.T) {
	const nine, long = `^[0-9A-Za-z]{9}$`, `^call_[0-9A-Za-z]{24}$`
	for _, c := range []struct{ family, reply, want string }{
		{"counted", `<|calls|><|call|>functions.get_tide:3<|with|>{}<|called|>`, `^functions\.get_tide:3$`},
		{"array", `[CALL][{"name": "f", "arguments": {}, "id": "a1B2c3D4e"}]`, `^a1B2c3D4e$`},
		{"array", `[CALL][{"name": "f", "arguments": {}}]`, nine},
		{"array", `[CALL][{"name": "f", "arguments": {}, "id": "7"}]`, nine},
		{"fields", `[CALL]f[WITH_ID]x7[ARGS]{}`, `^x7$`},
		{"fields", `[CALL]f[ARGS]{}`, long},
		{"object", hermes("f", "{}"), long},
	} {
		template, r := family(t, c.family), request(t)
		m := parseText(t, template, r, c.reply)
		require.Len(t, m.ToolCalls(), 1, c.reply)
		assert.Regexp(t, c.want, m.ToolCalls()[0].ID)

		r.Verbatim = true // so that the template itself judges the id
		r.Messages = append(r.Messages, m)
		_, err := template.Render(r)
		assert.NoError(t, err)
	}
}

func TestNoTwoCallsOfAChatShareAnID(t *testing.T) {
	c, r := family(t, "fields"), request(t)
	seen := map[string]bool{}
	for range 2 {
		m := parseText(t, c, r, strings.Repeat(`[CALL]f[ARGS]{}`, 2))
		for _, call := range m.ToolCalls() {
			seen[call.ID] = true
		}
		r.Messages = append(r.Messages, m, chat.Message{Role: "user", Content: "Again."})
	}
	assert.Len(t, seen, 4)

	repeated := parseText(t, c, r, strings.Repeat(`[CALL]f[WITH_ID]x[ARGS]{}`, 2))
	assert.NotEqual(t, repeated.ToolCalls()[0].ID, repeated.ToolCalls()[1].ID)
}

func TestElementsAreTypedByTheSchema(t *testing.T) {
	tools := `"tools": [` + tool("f", `{"$defs": {"stop": {"type": "object", "properties": {"zip": {"type": "string"}, "li": {"type": "integer"}}}}, "properties": {
		"s": {"type": "string"},
		"at": {"$ref": "#/$defs/stop"},
		"via": {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/stop"}}, {"type": "null"}]}}}`) + `]`
	spell := strings.NewReplacer("</", "<|x|></a:", "<", "<|x|><a:")
	call := func(arguments string) string { return "<|call|>f>" + spell.Replace(arguments) + "<|called|>" }
	var samples []sample
	for arguments, want := range map[string]string{
		"<via><li><zip>501</zip><li>7</li></li>\n<li></li></via>": `{"via":[{"li":7,"zip":"501"},{}]}`,
		"<at><li>1</li></at><via></via><s></s>":                   `{"at":{"li":1},"s":"","via":[]}`,
		`<via>[{"zip": "1"}]</via>`:                               `{"via":[{"zip":"1"}]}`,
		"<n><n><li>true</li></n><m> a </m></n>":                   `{"n":{"m":" a ","n":[true]}}`,
		"<s><b>a</b></s>":                                         `{"s":"<|x|><a:b>a<|x|></a:b>"}`,
	} {
		samples = append(samples, sample{"elements", call(arguments), called("f" + want), tools})
	}
	checkAll(t, append(samples,
		unread("elements", call("<more><x>1</x></list>")),
		unread("elements", call("<more><x>1</x>2</more>")),
		unread("elements", call(strings.Repeat("<n>", 128)+strings.Repeat("</n>", 128))),
	)...)
}

func TestDeclaredNamesMayHaveAnySign(t *testing.T) {
	tools := `"tools": [` + tool("get [x]", `{"properties": {"a b": {}, "$c[]": {}}}`) + `]`
	want := called(`get [x]{"$c[]":"z","a b":"y","s":"x"}`)
	checkAll(t,
		sample{"unescaped", `<|calls|>[get [x](s='x', a b='y', $c[]='z')]<|all_called|>`, want, tools},
		sample{"object", hermes("get [x]", `{"s": "x", "a b": "y", "$c[]": "z"}`), want, tools},
		sample{"counted", `<|call|>functions.get [x]:0<|with|>{}`, called("get [x]{}"), tools},
		sample{family: "unescaped", reply: `<|calls|>[f(s='x', a b='y')]<|all_called|>`, want: called(`f{"s":"x', a b='y"}`)},
	)
}

func TestWhatModelsWriteAndNoHistoryShows(t *testing.T) {
	one := called(`f{"a":1}`)
	const inner = "<function=f>\n<parameter=a>\n1\n</parameter>\n</function>"
	checkAll(t,
		sample{family: "parameters", reply: inner + "\n</tool_call>", want: one},
		sample{family: "parameters", reply: parameter("s", "x\n<parameter=a>\n1"), want: called(`f{"a":1,"s":"x"}`)},
		sample{family: "parameters", reply: parameter("s", "x<parameter=a>\n<parameter=s>\n<parameter=z>"), want: called(`f{"s":"x<parameter=a>\n<parameter=s>\n<parameter=z>"}`)},
		onlyText("parameters", "As in "+inner),
		onlyText("parameters", "<function=g>\n</function>"),
		sample{family: "fields", reply: `[CALL]f{"a": 1}`, want: one},
		sample{family: "quoted", reply: "<|aside|>thought<|back|>4", want: reading{Content: "4"}},
		sample{family: "wrapped", reply: `<|act|>{"name": "f", "arguments": {"a": 1}}<|acted|><|stop|>`, want: one},
		sample{family: "wrapped", reply: `<|say|>Look.<|said|><|act|>{"tool": "f", "with": {"a": 1}}<|acted|>`, want: reading{Content: "Look.", Calls: one.Calls}},
		sample{family: "wrapped", reply: "<|plan|>hm<|planned|><|stop|>", want: reading{Reasoning: "hm"}},
		sample{family: "channels", reply: "<|channel|>commentary to=assistant<|channel|>analysis<|message|>hm", want: reading{Reasoning: "hm"}},
		sample{family: "plain", reply: "4", want: reading{Content: "4"}}, // whose template has no place for the tools
	)
}

func TestAReplyToAResultMayStartWithFraming(t *testing.T) {
	const calls = `EACH<call>` + objectCall + `</call>DONE<|stop|>`
	const unprompted = `{% if add_generation_prompt and messages[-1].role != 'tool' %}`
	for reply, assistant := range map[string]string{
		"<|turn|>assistant\n4": `<|turn|>assistant⏎{{ m.content }}`,
		"  4":                  `{{ '  ' if loop.previtem.role == 'tool' else '<|turn|>assistant\n' }}{{ m.content }}`,
	} {
		template := strings.Replace(turns(assistant+calls, `⏎`), `<|turn|>{{ m.role }}`, `{{ '<|turn|>' + m.role if m.role != 'assistant' }}`, 1)
		c := toy.Chat(t, strings.Replace(template, `{% if add_generation_prompt %}`, unprompted, 1))
		sample{reply: reply, want: reading{Content: "4"}, request: afterResult}.check(t, c)
	}
}
