package habits

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

type object = map[string]any

// The texts of probes. None is in another.
const (
	question = "zqquestion"
	answer   = "zqanswer"
	sequel   = "zqsequel"
	first    = "zqfirst"
	second   = "zqsecond"
	other    = "zqother"
	address  = "zqaddress"
	stray    = "zqstray" // must not come out
)

// These are of the two calls that a probe may have.
var (
	declared = [...]string{"zqdeclared", "zqoffered"} // no call has these names
	names    = [...]string{"zqnameone", "zqnametwo"}
	values   = [...]string{"zqvalueone", "zqvaluetwo"}
	results  = [...]string{"zqresultone", "zqresulttwo"}
	ids      = [...]string{"zqid00001", "zqid00002"}
)

const key = "zqkey" // of a call's one argument

// A prompt is empty if the template failed.
type prompt string

// has reports whether the words are all there.
func (p prompt) has(words ...string) bool {
	for _, w := range words {
		if !strings.Contains(strings.ToLower(string(p)), w) {
			return false
		}
	}
	return true
}

// between returns what follows the first a, up to the next b.
func (p prompt) between(a, b string) (text string, found bool) {
	_, after, _ := strings.Cut(string(p), a)
	text, _, found = strings.Cut(after, b)
	return text, found
}

// run renders messages with more variables.
func (l *learner) run(variables object, messages ...object) prompt {
	if l.needsSystem && messages[0]["role"] != "system" {
		messages = append([]object{l.system("Be brief.")}, messages...)
	}
	all := object{"messages": messages, "tools": nil, "documents": nil}
	all["add_generation_prompt"] = messages[len(messages)-1]["role"] != "assistant"
	switch {
	case l.needsTools:
		all["tools"] = l.declare(function(declared[0]))
	case l.Tools.NeedsList:
		all["tools"] = []object{}
	}
	maps.Copy(all, variables)
	text, _ := l.subject.Run(parsed(all)) // a failure is an answer too
	return prompt(text)
}

func parsed(v any) jinja.Value {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	value, err := jinja.ParseJSON(string(data))
	if err != nil {
		panic(err)
	}
	return value
}

func (l *learner) render(messages ...object) prompt { return l.run(nil, messages...) }

// withTools declares those that the probes' calls name, for a template that looks them up.
func (l *learner) withTools(messages ...object) prompt {
	if l.Lacks&chatfmt.Tools != 0 || l.Tools.Home != "" {
		return l.render(messages...)
	}
	if l.Tools.NeedsSystem && messages[0]["role"] != "system" {
		messages = append([]object{l.system("")}, messages...)
	}
	return l.run(object{"tools": l.declare(function(names[0]), function(names[1]))}, messages...)
}

func function(name string) object {
	properties := object{key: object{"type": "string", "description": "A word."}}
	return object{
		"name":        name,
		"description": "Does it.",
		"parameters":  object{"type": "object", "properties": properties, "required": []string{key}},
	}
}

func (l *learner) declare(functions ...object) (tools []object) {
	if l.Tools.Flat {
		return functions
	}
	for _, f := range functions {
		tools = append(tools, object{"type": "function", "function": f})
	}
	return tools
}

// textPart has a member that shows if the template writes the part itself, and not its text.
func (l *learner) textPart(text string) object {
	return object{"type": "text", cmp.Or(l.TextKey, "text"): text, "zq": stray}
}

// content returns a text in a form that a slot takes.
func (l *learner) content(slot chatfmt.Slot, text string) any {
	if l.Forms[slot].NeedsList() {
		return []object{{"type": "text", cmp.Or(l.TextKey, "text"): text}}
	}
	return text
}

func message(role string, content any) object { return object{"role": role, "content": content} }

func (l *learner) system(text string) object {
	return message("system", l.content(chatfmt.OfSystem, text))
}

func (l *learner) user(text string) object { return message("user", l.content(chatfmt.OfUser, text)) }

func (l *learner) assistant(text string) object {
	return message("assistant", l.content(chatfmt.OfAssistant, text))
}

// call returns the nth of a probe's calls.
func (l *learner) call(n int) object {
	var arguments any = object{key: values[n]}
	if l.Calls.WantsText {
		arguments = `{"` + key + `": "` + values[n] + `"}`
	}
	f := object{"name": names[n], "arguments": arguments}
	call := object{"id": ids[n], "type": "function", "function": f}
	if l.Calls.Flat {
		maps.Copy(call, f)
	}
	return call
}

// caller returns a message that has calls and no text.
func (l *learner) caller(calls ...object) object {
	m := object{"role": "assistant", "content": l.content(chatfmt.BesideCalls, ""), "tool_calls": calls}
	switch l.Calls.Blank {
	case chatfmt.NullContent:
		m["content"] = nil
	case chatfmt.NoContent:
		delete(m, "content")
	}
	return m
}

// result returns that of the nth call.
func (l *learner) result(n int) object {
	return object{
		"role":         cmp.Or(l.ResultRole, "tool"),
		"content":      l.content(chatfmt.OfResult, results[n]),
		"tool_call_id": ids[n],
		"name":         names[n],
	}
}

// with returns a copy of o that has a member set.
func with(o object, name string, v any) object {
	o = maps.Clone(o)
	o[name] = v
	return o
}

func without(o object, names ...string) object {
	o = maps.Clone(o)
	for _, name := range names {
		delete(o, name)
	}
	return o
}
