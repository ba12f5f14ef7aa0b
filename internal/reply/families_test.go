package reply_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/runtime/chat"
)

// turns makes a template from how it writes the assistant's message m, and how its prompt ends.
// In that, a call is c, its function f, and an argument k and v.
func turns(assistant, prompt string) string {
	return strings.NewReplacer(
		"EACH", "{% for c in m.tool_calls %}{% set f = c.function %}",
		"ARGUMENTS", "{% for k, v in f.arguments.items() %}",
		"DONE", "{% endfor %}",
		"CALLS", "{% if m.tool_calls %}",
		"MUSED", "{% if m.reasoning_content %}",
		"FI", "{% endif %}",
		"COMMA", "{{ '' if loop.last else ', ' }}",
		"⏎", `{{ '\n' }}`,
	).Replace(`{% if tools %}<|turn|>tools⏎{{ tools|tojson }}<|stop|>⏎FI{% for m in messages %}<|turn|>{{ m.role }}` +
		`{% if m.role == 'assistant' %}` + assistant + `{% else %}⏎{{ m.content }}<|stop|>⏎FIDONE` +
		`{% if add_generation_prompt %}<|turn|>assistant` + prompt + `FI`)
}

const (
	thought = `⏎MUSED<think>⏎{{ m.reasoning_content }}⏎</think>⏎⏎FI{{ m.content }}`
	// thinking opens the reasoning or closes it, if the request says which.
	thinking = `⏎{% if enable_thinking is defined %}<think>⏎{% if not enable_thinking %}⏎</think>⏎⏎FIFI`
	rawValue = `{{ v if v is string else v|tojson }}`
)

// families has a template for each way of writing a reply.
var families = map[string]string{
	"object": turns(thought+`EACH⏎<tool_call>⏎{"name": "{{ f.name }}", "arguments": {{ f.arguments|tojson }}}⏎</tool_call>DONE<|stop|>⏎`, thinking),

	"array": turns(`⏎{{ m.content }}CALLS[CALL][EACH{% if c.id|length != 9 %}{{ raise_exception('id') }}FI`+
		`{"name": "{{ f.name }}", "arguments": {{ f.arguments|tojson }}, "id": "{{ c.id }}"}COMMADONE]FI<|stop|>`, `⏎`),

	"bare": turns(`⏎CALLSEACH{% if f.name in built_in|default([]) %}<|code|>{{ f.name }}.call(ARGUMENTS{{ k + '="' + v + '"' }}COMMADONE)<|more|>`+
		`{% else %}{"name": "{{ f.name }}", "parameters": {{ f.arguments|tojson }}}{{ '<|stop|>' if loop.last }}FIDONE{% else %}{{ m.content }}<|stop|>FI`, `⏎`),

	"fields": turns(`⏎{{ m.content }}EACH[CALL]{{ f.name }}[WITH_ID]{{ c.id }}[ARGS]{{ f.arguments|tojson }}DONE<|stop|>`, `⏎`),

	"counted": turns(thought+`CALLS<|calls|>EACH<|call|>functions.{{ f.name }}:{{ loop.index0 }}<|with|>{{ f.arguments|tojson }}<|called|>DONE<|all_called|>FI<|stop|>`, `⏎`),

	"fenced": turns("⏎{{ m.content.split('</think>')[-1] }}CALLS<|calls|>EACH<|call|>function<|is|>{{ f.name }}⏎```json⏎{{ f.arguments|tojson }}⏎```<|called|>⏎DONE<|all_called|>FI<|stop|>", `⏎<think>⏎`),

	"parameters": turns(thought+`EACH⏎<tool_call>⏎<function={{ f.name }}>⏎ARGUMENTS<parameter={{ k }}>⏎`+
		`{{ v|tojson if v is mapping else v }}⏎</parameter>⏎DONE</function>⏎</tool_call>DONE<|stop|>⏎`, thinking),

	"keys": turns(thought+`EACH<tool_call>{{ f.name }}ARGUMENTS<arg_key>{{ k }}</arg_key><arg_value>`+rawValue+`</arg_value>DONE</tool_call>DONE`, thinking),

	"typed": turns(thought+`CALLS⏎⏎<calls>EACH⏎<invoke name="{{ f.name }}">ARGUMENTS⏎<arg name="{{ k }}" string="{{ (v is string)|tojson }}">`+
		rawValue+`</arg>DONE⏎</invoke>DONE⏎</calls>FI<|stop|>`, thinking),

	"elements": `{% macro show(v) %}{% if v is mapping %}{% for k in v if v[k] is not none %}<|x|><a:{{ k }}>{{ show(v[k]) }}<|x|></a:{{ k }}>{% endfor %}` +
		`{% elif v is sequence and v is not string %}{% for x in v %}<|x|><a:li>{{ show(x) }}<|x|></a:li>{% endfor %}{% else %}` + rawValue + `{% endif %}{% endmacro %}` +
		turns(thought+`EACH<|call|>{{ f.name }}>{{ show(f.arguments) }}<|called|>DONE<|stop|>`, `⏎`),

	"quoted": `{% macro show(v) %}{% if v is string %}<|q|>{{ v }}<|q|>{% elif v is mapping %}{{ '{' }}{% for k in v %}{{ k }}:{{ show(v[k]) }}{{ ',' if not loop.last }}{% endfor %}}` +
		`{% elif v is sequence %}[{% for x in v %}{{ show(x) }}{{ ',' if not loop.last }}{% endfor %}]{% else %}{{ v|tojson }}{% endif %}{% endmacro %}` +
		turns(`⏎MUSED<|aside|>thought⏎{{ m.reasoning_content }}<|back|>FIEACH<|call|>call:{{ f.name }}{{ show(f.arguments) }}<|called|>DONE{{ m.content }}<|stop|>`, `⏎`),

	"python": turns(thought+`CALLS<|calls|>[EACH{{ f.name }}(ARGUMENTS{{ k }}={{ ([v]|string)[1:-1] }}COMMADONE)COMMADONE]<|all_called|>FI<|stop|>`, `⏎`),

	"unescaped": turns(thought+`CALLS<|calls|>[EACH{{ f.name }}(ARGUMENTS{{ k }}={{ "'" + v + "'" if v is string else v }}COMMADONE)COMMADONE]<|all_called|>FI<|stop|>`, `⏎`),

	"channels": turns(`MUSED<|channel|>analysis<|message|>{{ m.reasoning_content }}<|stop|><|turn|>assistantFI`+
		`CALLS{% set f = m.tool_calls[0].function %} to=functions.{{ f.name }}<|channel|>commentary json<|message|>{{ f.arguments|tojson }}<|call|>`+
		`{% else %}<|channel|>final<|message|>{{ m.content }}<|return|>FI`, ``),

	"wrapped": turns(`⏎MUSED<|plan|>{{ m.reasoning_content }}<|planned|>FICALLS<|act|>[EACH{"tool": "{{ f.name }}", "with": {{ f.arguments|tojson }}}COMMADONE]<|acted|>`+
		`{% else %}<|say|>{{ m.content }}<|said|>FI<|stop|>`, `⏎`),

	"plain": `{% for m in messages %}{{ m.role|upper }}: {{ m.content }} </s>{% endfor %}{% if add_generation_prompt %}ASSISTANT:{% endif %}`,
}

var compiled sync.Map

// once compiles a template for the first test that asks for it.
func once(name string, compile func() *chat.Template) *chat.Template {
	get, _ := compiled.LoadOrStore(name, sync.OnceValue(compile))
	return get.(func() *chat.Template)()
}

// family returns one of families, on a tokenizer in which its tags are control tokens.
func family(tb testing.TB, name string) *chat.Template {
	return once(name, func() *chat.Template {
		controls := append(toy.Tags(families[name]), "<|constrain|>")
		switch name { // as with the models that write so
		case "parameters":
			controls = []string{"<|turn|>", "<|stop|>", "<think>", "</think>", "<tool_call>", "</tool_call>"}
		case "elements":
			controls = slices.DeleteFunc(controls, func(tag string) bool { return strings.Contains(tag, ":") })
		}
		return toy.ChatOn(tb, toy.Tokenizer(tb, controls...), families[name])
	})
}

const objectCall = `{"name": "{{ f.name }}", "arguments": {{ f.arguments|tojson }}}`

// rarities has ways of writing a reply that few templates have, or none yet.
var rarities = map[string]string{
	"signs": `⏎MUSED◁考▷{{ m.reasoning_content }}◁/考▷FI{{ m.content }}EACH⟦call {{ f.name }}⟧ARGUMENTS⟦arg {{ k }}⟧` + rawValue + `⟦/arg⟧DONE⟦/call⟧DONE`,

	"names as tags": `⏎{{ m.content }}EACH⏎<use>⏎<{{ f.name }}>⏎ARGUMENTS<_{{ k }}>⏎` + rawValue + `⏎</_{{ k }}>⏎DONE</{{ f.name }}>⏎</use>DONE`,

	"name last": `⏎{{ m.content }}EACH<call>{{ f.arguments|tojson }}<to>{{ f.name }}</call>DONE`,

	"nested": `⏎{{ m.content }}CALLS⏎{"tool_calls": [EACH{"id": "{{ c.id }}", "function": ` + objectCall + `}COMMADONE]}FI`,

	"lines": `⏎{{ m.content }}EACH<call>⏎name: {{ f.name }}⏎with:⏎ARGUMENTS  {{ k }}: {{ v|tojson }}⏎DONE</call>DONE`,

	"words": `⏎MUSEDThought: {{ m.reasoning_content }}⏎FI{% if m.content %}Answer: {{ m.content }}⏎FIEACHAction: {{ f.name }}⏎Action Input: {{ f.arguments|tojson }}⏎DONE`,

	"ended often": `⏎{{ m.content }}CALLS<calls>EACH<call>` + objectCall + `</call>{{ '</calls>' if not loop.first }}DONEFI`,

	"numbered": `⏎{{ m.content }}EACH<call_{{ loop.index }}>` + objectCall + `</call_{{ loop.index }}>DONE`,

	"reasoning last": `⏎{{ m.content }}MUSED<why>{{ m.reasoning_content }}</why>FIEACH<call>` + objectCall + `</call>DONE`,
}
