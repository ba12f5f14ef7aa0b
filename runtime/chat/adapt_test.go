package chat_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/generated/smollm2"
	"github.com/tokgen/tokgen/runtime/chat"
)

// ownTemplates have between them the habits that published ones have.
func ownTemplates() map[string]string {
	const toolNames = `{% for t in tools or [] %}<tool>{{ t.function.name }}{% endfor %}`
	return map[string]string{
		// It writes all that it is given, but only strings as content.
		"open": `{% if tools %}{{ tools|tojson }}{% endif %}{{ reasoning_effort }}{% for m in messages %}<m>{{ m.role }}:` +
			`{% if m.reasoning is defined %}({{ m.reasoning }}){% endif %}{{ m.content if m.content is string }}` +
			`{% if 'tool_calls' in m %}!{% for c in m.tool_calls %}{{ c.function|tojson }}{% endfor %}{% endif %}{% if m.is_error %}?{% endif %}{% endfor %}`,
		// It has no place for anything but two roles.
		"poor":   `{% for m in messages %}{% if m.role == 'user' %}<u>{{ m.content }}{% elif m.role == 'assistant' %}<a>{{ m.content }}{% endif %}{% endfor %}`,
		"either": `{% for m in messages %}{% if m.role in ['user', 'system'] %}<u>{% else %}<a>{% endif %}{{ m.content }}{% endfor %}`,
		// It wants turns to alternate and short ids, and writes the system message only at the end.
		"strict": toolNames + `{% set ns = namespace(n=0) %}{% for m in messages if not (m.role == 'system' and m == messages[0]) %}` +
			`{% if m.tool_calls %}{% for c in m.tool_calls %}{% if c.id|length != 9 %}{{ raise_exception('bad id') }}{% endif %}` +
			`<call>{{ c.id }} {{ c.function.name }}{{ c.function.arguments|tojson }}{% endfor %}` +
			`{% elif m.role == 'tool' %}{% if m.tool_call_id|length != 9 %}{{ raise_exception('bad id') }}{% endif %}<r>{{ m.tool_call_id }} {{ m.content }}` +
			`{% elif m.role != ['user', 'assistant'][ns.n % 2] %}{{ raise_exception('alternate') }}` +
			`{% else %}{% set ns.n = ns.n + 1 %}{{ '<u>' if m.role == 'user' else '<a>' }}` +
			`{% if loop.last and m.role == 'user' and messages[0].role == 'system' %}{{ messages[0].content + ' | ' }}{% endif %}{{ m.content }}{% endif %}{% endfor %}`,
		// It writes one call, and what goes with that only until the answer.
		"single": `{% for t in tools or [] %}<tool>{{ t.function.name + '/' + t.function.description }}{% endfor %}` +
			`{% if messages[0].role in ['system', 'developer'] %}<sys>{{ messages[0].role }} {{ messages[0].content }}{% endif %}` +
			`{% for m in messages %}{% if m.tool_calls %}{% if m.content and m.thinking %}{{ raise_exception('not both') }}{% endif %}` +
			`{% if not messages[loop.index:]|selectattr('role', 'eq', 'assistant')|rejectattr('tool_calls')|list %}({{ m.content or m.thinking }}){% endif %}` +
			`<call>{{ m.tool_calls[0].function.name }}{{ m.tool_calls[0].function.arguments|tojson }}` +
			`{% elif m.role == 'tool' %}<r>{{ m.name }}={{ m.content|tojson }}{% elif m.role == 'user' %}<u>{{ m.content }}` +
			`{% elif m.role == 'assistant' %}<a>{{ m.content }}{% endif %}{% endfor %}`,
		// It writes calls only where content is null, and prints arguments. Tools are in the system message.
		"null": `{% for m in messages %}{% if m.role == 'system' %}<sys>{{ m.content }}{{ m.tools }}{% elif m.role == 'user' %}<u>{{ m.content }}` +
			`{% elif m.role == 'observation' %}<r>{{ m.content }}{% elif m.role == 'assistant' and m.content is none %}` +
			`{% for c in m.tool_calls %}<call>{{ c.name }}{{ c.arguments }}{% endfor %}{% elif m.role == 'assistant' %}<a>{{ m.content }}{% endif %}{% endfor %}`,
		// It takes only parts, and numbers its images.
		"parts": toolNames + `{% set ns = namespace(n=0) %}{% for m in messages %}<m>{{ m.role }}:{% if m.role == 'user' %}{% for p in m.content %}` +
			`{% if p.type == 'text' %}{{ p.text }}{% elif 'image_url' in p %}{% set ns.n = ns.n + 1 %}<img>{{ ns.n }}</img>` +
			`{% elif p.type == 'audio' %}<snd>{% endif %}{% endfor %}{% else %}{{ m.content[0].text }}{% endif %}` +
			`{% for c in m.tool_calls %}<call>{{ c.function.name }}{{ c.function.arguments|tojson }}{% endfor %}{% endfor %}`,
		// It labels results by their place, and writes the first for each id alone.
		"labels": toolNames + `{% set ns = namespace(names=[], seen=[]) %}{% for m in messages %}{% if m.role != 'tool' %}<m>{{ m.content }}` +
			`{% for c in m.tool_calls %}<call>{{ c.function.name }}{{ c.function.arguments|tojson }}{% set ns.names = ns.names + [c.function.name] %}{% endfor %}` +
			`{% elif m.tool_call_id not in ns.seen %}<r>{{ ns.names[ns.seen|length] }}={{ m.content }}{% set ns.seen = ns.seen + [m.tool_call_id] %}{% endif %}{% endfor %}`,
	}
}

func calling(content string, namesAndIDs ...string) string {
	var all []string
	for i := 0; i < len(namesAndIDs); i += 2 {
		all = append(all, fmt.Sprintf(`{"id": %q, "function": {"arguments": "{\"k\":1}", "name": %q}}`, namesAndIDs[i+1], namesAndIDs[i]))
	}
	return `{"role": "assistant", ` + content + `"tool_calls": [` + strings.Join(all, ", ") + `]}`
}

func result(id, content string) string {
	return `{"role": "tool", "tool_call_id": "` + id + `", "content": ` + content + `}`
}

func TestATemplateGetsARequestAsItWantsIt(t *testing.T) {
	u, a, s := says("user", `"U"`), says("assistant", `"A"`), says("system", `"S"`)
	const image = `{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA=="}}`
	const text = `{"type": "text", "text": "T"}`
	const long = "call_0123456789abcdefg"
	withArguments := func(arguments string) string {
		return `{"role": "assistant", "tool_calls": [{"id": "abcdefghi", "function": {"name": "f", "arguments": ` + arguments + `}}]}`
	}
	// A want that starts with "no:" is in the text of an ErrUnsupported.
	for name, cases := range map[string][][2]string{
		"open": {
			{chatOf("", says("user", twoParts)), "<m>user:oneQ\ntwoQ"},
			{chatOf(`"reasoning_effort": "low"`, says("developer", `["a", {"type": "text"}, {"type": "input_text", "text": "b"}]`)), "low<m>system:a\nb"},
			{chatOf(`"output_config": {"effort": "max"}, "system": [`+text+`, `+text+`]`, u), "max<m>system:T\nT<m>user:U"},
			{chatOf(`"reasoning_effort": "low", "chat_template_kwargs": {"reasoning_effort": "high"}`, u), "high<m>user:U"},
			{chatOf("", `{"role": "assistant", "content": null, "refusal": "No.", "tool_calls": []}`), "<m>assistant:No."},
			{chatOf("", says("assistant", `[{"type": "refusal", "refusal": "No."}]`)), "<m>assistant:No."},
			{chatOf("", `{"role": "assistant", "thinking": "hm", "content": "A"}`), "<m>assistant:(hm)A"},
			{chatOf("", calling("", "f", "1")), `<m>assistant:!{"name": "f", "arguments": {"k": 1}}`},
			{chatOf("", withArguments(`"null"`)), `<m>assistant:!{"name": "f", "arguments": {}}`},
			{chatOf("", withArguments(`"[1]"`)), `<m>assistant:!{"name": "f", "arguments": [1]}`},
			{chatOf("", withArguments(`"{\"cut"`)), `no:arguments that are no JSON object, in the call of "f" in messages[0]`},
			{
				chatOf(`"tools": [{"function": {"strict": true, "parameters": {"z": 1, "a": 2}, "name": "f"}, "type": "function"}], "functions": [{"name": "g"}]`, u),
				`[{"type": "function", "function": {"name": "f", "parameters": {"z": 1, "a": 2}, "strict": true}}, {"type": "function", "function": {"name": "g"}}]<m>user:U`,
			},
			{
				chatOf("", says("user", `[`+text+`, {"type": "tool_result", "content": "R", "is_error": true}, {"type": "tool_result", "content": [`+text+`, `+text+`]}]`)),
				"<m>tool:R?<m>tool:T\nT<m>user:T",
			},
			{chatOf("", result("1", `[{"type": "file", "path": "a"}]`)), `<m>tool:[{"type": "file", "path": "a"}]`},
			{
				chatOf("", says("user", `[{"type": "document", "title": "N", "source": {"type": "text", "data": "D"}}, {"type": "search_result", "source": "W", "content": [`+text+`]}]`)),
				"<m>user:N\nD\nW\nT",
			},
			{chatOf(`"add_generation_prompt": false, "continue_final_message": "thinking"`, `{"role": "assistant", "thinking": "hm"}`), "<m>assistant:(hm"},
			{chatOf("", says("user", `[`+text+`, `+image+`]`)), "no:the image at messages[0].content[1]"},
			{chatOf("", says("user", `[{"type": "file", "file": {"file_id": "x"}}]`)), "no:the file at messages[0].content[0]"},
			{chatOf(`"system": [{"type": "odd"}]`, u), `no:the part of type "odd" at system[0]`},
			{chatOf("", says("assistant", `[{"type": "server_tool_use", "name": "web_search"}]`)), `no:"server_tool_use"`},
			{chatOf("", `{"role": "assistant", "audio": {"id": "x"}}`), "no:the audio of messages[0]"},
			{chatOf(`"tools": [{"type": "web_search_20250305", "name": "web_search"}]`, u), `no:the tool of type "web_search_20250305" at tools[0]`},
			{chatOf(`"tools": [{"type": "custom", "custom": {"name": "sql"}}]`, u), `no:the tool of type "custom"`},
			{chatOf("", `{"role": "assistant", "tool_calls": [{"type": "custom", "custom": {"name": "sql"}}]}`), `no:the call of type "custom"`},
			{chatOf(offers+`, "chat_template_kwargs": {"tools": []}`, u), `no:tools, such as "tideQ"`},
			{chatOf(`"documents": [{"text": "D"}]`, u), "no:documents"},
		},
		"poor": {
			{chatOf("", s, u), `no:the role "system" at messages[0]`},
			{chatOf("", says("developer", `"U"`), u), `no:the role "developer" at messages[0]`},
			{chatOf("", u, says("critic", `""`)), `no:the role "critic" at messages[1]`},
			{chatOf("", u, result("1", `"U"`)), `no:the role "tool" at messages[1]`},
			{chatOf("", u, calling(`"content": "f", `, "f", "1")), `no:the tool calls of messages[1], such as "f"`},
			{chatOf(offers, says("user", `"tideQ"`)), "no:tools"},
		},
		"either": {
			{chatOf("", s, u, a), "<u>S<u>U<a>A"},
			{chatOf("", u, result("1", `"R"`)), `no:the role "tool"`},
		},
		"strict": {
			{chatOf("", s, u, a), "<u>S | U<a>A"},
			{chatOf("", s, s, u, a, s, u), "<u>U<a>A<u>S\n\nS\n\nS | U"},
			{
				chatOf("", u, calling("", "f", long, "g", "x"), result("x", `"R"`), result(long, `{"a": 1}`)),
				`<u>U<call>89abcdefg f{"k": 1}<call>call00001 g{"k": 1}<r>call00001 R<r>89abcdefg {"a": 1}`,
			},
			{
				chatOf("", u, `{"role": "assistant", "content": "T", "function_call": {"name": "f"}}`, `{"role": "function", "name": "f", "content": "R"}`),
				`<u>U<a>T<call>call00001 f{}<r>call00001 R`,
			},
			{
				chatOf("", u, calling(`"content": "T", `, "f", "abcdefghi"), result("abcdefghi", `"R"`), a, u),
				`<u>U<call>abcdefghi f{"k": 1}<r>abcdefghi R<a>T` + "\n\nA<u>U",
			},
			{chatOf(`"add_generation_prompt": false`, u, calling(`"content": "T", `, "f", "abcdefghi")), "no:content beside the tool calls of the reply"},
			{chatOf("", s), `no:the role "system"`},
		},
		"single": {
			{chatOf(`"functions": [{"name": "f"}]`, says("developer", `"D"`), u, a, s, u), "<tool>f/<sys>developer D\n\nS<u>U<a>A<u>U"},
			{
				chatOf("", u, calling(`"content": "T", `, "f", "1", "g", "2"), result("2", `"G"`), result("1", `{"a": 1}`)),
				`<u>U(T)<call>f{"k": 1}<r>f={"a": 1}()<call>g{"k": 1}<r>g="G"`,
			},
			{chatOf("", u, calling(`"content": "T", "reasoning": "hm", `, "f", "1")), "<u>U(hm\n\nT)" + `<call>f{"k": 1}`},
			{chatOf("", u, calling(`"content": "T", "reasoning": "hm", `, "f", "1"), result("1", `"R"`), a), `<u>U<a>T<call>f{"k": 1}<r>f="R"<a>A`},
			{chatOf(`"add_generation_prompt": false`, u, calling("", "f", "1", "g", "2")), "no:several tool calls in the reply"},
		},
		"null": {
			{
				chatOf(`"functions": [{"name": "f"}]`, u, calling(`"content": "T", `, "f", "1"), result("1", `"R"`), says("assistant", `[`+uses+`]`)),
				`<sys>[{"type": "function", "function": {"name": "f"}}]<u>U<a>T<call>f{"k":1}<r>R<call>tideQ{"z": "brestQ"}`,
			},
			{chatOf("", u, withArguments(`"{\"cut"`)), `<u>U<call>f{"cut`},
		},
		"parts": {
			{chatOf("", says("system", twoParts), u, a, says("user", twoParts)), "<m>system:oneQ\ntwoQ<m>user:U<m>assistant:A<m>user:oneQtwoQ"},
			{chatOf("", says("user", `[`+image+`, `+text+`, {"type": "input_audio", "input_audio": {}}, {"image_url": "a"}]`)), "<m>user:<img>1</img>T<snd><img>2</img>"},
			{chatOf("", says("user", `[{"type": "tool_result", "content": [`+text+`, `+image+`]}]`), a), "<m>tool:T<m>user:<img>1</img><m>assistant:A"},
			{chatOf("", says("user", `[{"type": "video"}]`)), "no:the video at messages[0].content[0]"},
			{chatOf("", u, says("assistant", `[`+text+`, `+image+`]`)), "no:the image at messages[1].content[1]"},
		},
		"labels": {
			{chatOf("", u, calling("", "f", "1", "g", "2"), result("2", `"G"`), result("1", `"F"`)), `<m>U<m><call>f{"k": 1}<call>g{"k": 1}<r>f=F<r>g=G`},
			{chatOf("", u, calling("", "f", "1"), result("1", `"R"`), calling("", "g", "1"), result("1", `"R"`)), `<m>U<m><call>f{"k": 1}<r>f=R<m><call>g{"k": 1}<r>g=R`},
		},
	} {
		c := onTiny(t, ownTemplates()[name])
		for _, pair := range cases {
			got, err := c.Render(request(t, pair[0]))
			if what, refused := strings.CutPrefix(pair[1], "no:"); refused {
				assert.ErrorIs(t, err, chat.ErrUnsupported, "%s %s", name, pair[0])
				assert.ErrorContains(t, err, what, name)
			} else if assert.NoError(t, err, "%s %s", name, pair[0]) {
				assert.Equal(t, pair[1], got, "%s %s", name, pair[0])
			}
		}
	}
}

// No probe has these shapes, so only the check of each prompt can find the loss.
func TestALossThatNoProbeForesawIsFound(t *testing.T) {
	u, a := says("user", `"ok"`), says("assistant", `"ok"`)
	last := onTiny(t, `{% for m in messages[-6:] %}[{{ m.content|tojson }}]{% endfor %}`)
	_, err := last.Render(request(t, chatOf("", u, a, u, a, u, a)))
	require.NoError(t, err)
	_, err = last.Render(request(t, chatOf("", u, a, u, a, u, a, u)))
	assert.EqualError(t, err, `chat: not supported by the model's template: the content of the role "user" at messages[0]`)

	dumps := onTiny(t, `{% for m in messages %}{% if m.content is string or loop.index > 4 %}{{ m.content }}`+
		`{% else %}{{ m.content|map(attribute='text')|join }}{% endif %}{% endfor %}`)
	text, err := dumps.Render(request(t, chatOf("", u, a, u, a, says("user", twoParts))))
	require.NoError(t, err)
	assert.Equal(t, "okokokokoneQ\ntwoQ", text)

	shouts := onTiny(t, `{% for m in messages %}{{ m.content.split('</hm>')[-1]|upper }}{% endfor %}`)
	text, err = shouts.Render(request(t, chatOf("", u, says("assistant", `"x</hm>so"`))))
	require.NoError(t, err)
	assert.Equal(t, "OKSO", text, "a text that is changed is not lost")
}

func TestATemplatesRefusalOfARoleIsUnsupportedToo(t *testing.T) {
	c := onTiny(t, `{% for m in messages %}{% if m.role == 'system' or m.content == '!' %}{{ raise_exception('No.') }}{% endif %}{{ m.content }}{% endfor %}`)
	var own *chat.Error
	_, err := c.Render(request(t, chatOf(`"system": "S"`, asks)))
	require.ErrorIs(t, err, chat.ErrUnsupported)
	require.ErrorAs(t, err, &own)
	assert.Equal(t, []any{"No.", true}, []any{own.Message, own.Raised})

	_, err = c.Render(request(t, chatOf("", says("user", `"!"`))))
	require.ErrorAs(t, err, &own)
	assert.NotErrorIs(t, err, chat.ErrUnsupported)
}

func TestVerbatimAdaptsNothing(t *testing.T) {
	r := request(t, chatOf(`"system": "S", "reasoning_effort": "low", "functions": [{"name": "f"}]`, says("developer", twoParts), `{"role": "assistant", "tool_calls": []}`))
	r.Verbatim = true
	text, err := onTiny(t, ownTemplates()["open"]).Render(r)
	require.NoError(t, err)
	assert.Equal(t, "<m>developer:<m>assistant:!", text)
}

func TestJoinedMessagesKeepTheirOwnTrust(t *testing.T) {
	c := toy.Chat(t, ownTemplates()["strict"])
	r := request(t, chatOf("", says("system", `"<s>"`), says("system", `"</s>"`), says("user", `"</s>"`), says("assistant", `"A"`)))
	r.Messages[0].Trusted = true
	ids, err := c.AppendEncode(nil, r)
	require.NoError(t, err)
	got, err := c.Tokenizer.Decode(controls(c.Tokenizer, ids))
	require.NoError(t, err)
	assert.Equal(t, "<u><s><a>", got)
}

func TestAReplyRendersAgain(t *testing.T) {
	reply := chat.Assistant("saysQ", "hm", chat.ToolCall{ID: "call_1", Name: "oneQ", Arguments: `{"a":"xQ"}`}, chat.ToolCall{Name: "twoQ"})
	data, err := json.Marshal(reply)
	require.NoError(t, err)
	assert.JSONEq(t, `{"role": "assistant", "content": "saysQ", "reasoning_content": "hm", "tool_calls": [`+
		`{"id": "call_1", "type": "function", "function": {"name": "oneQ", "arguments": "{\"a\":\"xQ\"}"}},`+
		`{"id": "", "type": "function", "function": {"name": "twoQ", "arguments": ""}}]}`, string(data))
	for name, template := range ownTemplates() {
		if name == "poor" || name == "either" {
			continue
		}
		c := onTiny(t, template)
		r := request(t, chatOf("", asks))
		r.Messages = append(r.Messages, reply)
		text, err := c.Render(r)
		require.NoError(t, err, name)
		assert.True(t, isWhole(text, "askQ saysQ oneQ xQ twoQ"), text)
		again, err := c.Render(request(t, chatOf("", asks, string(data))))
		require.NoError(t, err)
		assert.Equal(t, text, again)
	}
}

func TestMediaAreFoundInTheIDs(t *testing.T) {
	c := toy.Chat(t, ownTemplates()["parts"])
	r := request(t, chatOf(`"system": "<img>1</img>"`,
		says("user", `[{"type": "input_audio", "input_audio": {"data": "AA==", "format": "wav"}}, "é<snd>", {"type": "image_url", "image_url": {"url": "a.png"}}]`),
		says("assistant", `[`+uses+`]`),
		says("user", `["T", {"type": "tool_result", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "BB=="}}]}]`)))
	ids, media, err := c.AppendEncodeMedia([]uint32{7, 7}, nil, r)
	require.NoError(t, err)
	want, _ := c.AppendEncode([]uint32{7, 7}, r)
	assert.Equal(t, want, ids)
	var got []string
	for _, m := range media {
		text, err := c.Tokenizer.Decode(ids[m.Start:m.End])
		require.NoError(t, err)
		require.True(t, c.Tokenizer.IsControl(ids[m.Start]))
		got = append(got, fmt.Sprintln(m.Kind, m.Message, m.Part, m.URL(), text))
	}
	assert.Equal(t, []string{
		"audio 0 0 data:audio/wav;base64,AA== <snd>\n", "image 0 2 a.png <img>1</img>\n", "image 2 1 data:image/png;base64,BB== <img>2</img>\n",
	}, got)

	r.Messages = append(r.Messages, chat.Message{Role: "user", Content: "<snd>", Trusted: true})
	ids, media, err = c.AppendEncodeMedia(nil, nil, r)
	assert.ErrorContains(t, err, "their places are unknown")
	assert.Empty(t, ids)
	assert.Empty(t, media)
}

func TestATemplateThatWritesAnAddressGetsIt(t *testing.T) {
	c := toy.Chat(t, `{{ raise_exception('no system') if messages[0].role != 'system' }}{% for m in messages %}{% for p in m.content %}`+
		`{{ '<img>' ~ p.url ~ '</img>' if p.type == 'image' else p.text }}{% endfor %}{% endfor %}`)
	r := request(t, chatOf(`"system": "S"`, says("user", `[{"type": "image_url", "image_url": {"url": "a</img>"}}, "T", {"type": "image"}]`)))
	ids, media, err := c.AppendEncodeMedia(nil, nil, r)
	require.NoError(t, err)
	require.Len(t, media, 2)
	var got []string
	for _, some := range [][]uint32{ids, ids[media[0].Start:media[0].End], ids[media[1].Start:media[1].End]} {
		text, err := c.Tokenizer.Decode(some)
		require.NoError(t, err)
		got = append(got, text)
	}
	assert.Equal(t, []string{"S<img>a</img></img>T<img></img>", "<img>a</img></img>", "<img></img>"}, got)
	assert.Len(t, controls(c.Tokenizer, ids), 4)
}

func TestAPlaceholderHasNoSeparator(t *testing.T) {
	c := toy.Chat(t, `{% for m in messages %}{% for p in m.content %}{{ '<sep>' if not loop.first }}`+
		`{{ '<open><img>' if p.type == 'image' else p.text }}{% endfor %}{% endfor %}`)
	ids, media, err := c.AppendEncodeMedia(nil, nil, request(t, chatOf("", says("user", `[{"type": "image"}, "T", {"type": "image"}]`))))
	require.NoError(t, err)
	require.Len(t, media, 2)
	assert.Equal(t, []int{0, 2, 5, 7, 7}, []int{media[0].Start, media[0].End, media[1].Start, media[1].End, len(ids)})
}

func TestFitKeepsAnthropicsResultsWithTheirCalls(t *testing.T) {
	c := toy.Chat(t, ownTemplates()["open"])
	turn := []string{asks, says("assistant", `[`+uses+`]`), says("user", `[{"type": "tool_result", "tool_use_id": "call00001", "content": "R"}, "T"]`)}
	r := request(t, chatOf(`"system": "S"`, strings.Join(turn, ","), says("assistant", `"A"`), strings.Join(turn, ",")))
	n, err := c.Count(r)
	require.NoError(t, err)
	fitted, err := c.Fit(r, n-1)
	require.NoError(t, err)
	assert.Equal(t, r.Messages[4:], fitted.Messages)
	assert.Equal(t, "S", fitted.System.Text())
	n, _ = c.Count(fitted)
	_, err = c.Fit(r, n-1)
	assert.ErrorIs(t, err, chat.ErrTooLong)
}

func TestGoCodeReadsAMessage(t *testing.T) {
	m := &request(t, chatOf("", `{"role": "assistant", "name": "Bo", "content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "a"}, "b", `+uses+`]}`)).Messages[0]
	assert.Equal(t, []string{"Bo", "a\nb", "hm"}, []string{m.Get("name").Text(), m.Text(), m.Reasoning()})
	assert.Equal(t, []chat.ToolCall{{ID: "call00001", Name: "tideQ", Arguments: `{"z":"brestQ"}`}}, m.ToolCalls())
	assert.Equal(t, "brestQ", m.Parts()[3].Get("input").Get("z").Text())
	assert.Equal(t, "Hi", (&chat.Message{Content: "Hi"}).Parts()[0].Get("text").Text())

	v, err := chat.JSON(`{"n": 12, "f": 0.5, "huge": 99999999999999999999, "list": [true, null]}`)
	require.NoError(t, err)
	n, isInt := v.Get("n").Int()
	f, isFloat := v.Get("f").Float()
	_, fits := v.Get("huge").Int()
	list := v.Get("list").Items()
	assert.Equal(t, []any{12, true, 0.5, true, false}, []any{n, isInt, f, isFloat, fits})
	assert.Equal(t, []any{true, true, true, ""}, []any{list[0].Bool(), list[1].IsNull(), v.Get("none").IsNull(), v.Get("huge").Text()})
	assert.Equal(t, "list [true,null]", v.Members()[3].Name+" "+v.Members()[3].Value.String())
}

func ExampleRequest_Rest() {
	body := []byte(`{"model": "smol", "messages": [{"role": "user", "content": "Hi"}], "stream": true, "max_tokens": 20}`)
	var r chat.Request
	if err := json.Unmarshal(body, &r); err != nil {
		fmt.Println(err)
	}
	fmt.Println(r.Get("model").Text(), r.Get("stream").Bool())

	var options struct {
		Model     string
		MaxTokens int `json:"max_tokens"`
	}
	err := json.Unmarshal(r.Rest(), &options)
	fmt.Println(options, err)
	fmt.Println(smollm2.Chat.Count(&r))
	// Output:
	// smol true
	// {smol 20} <nil>
	// 31 <nil>
}
