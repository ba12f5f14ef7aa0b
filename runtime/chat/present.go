package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// present makes the template's variables of the entries.
func (a *adapter) present(in *input) (err error) {
	a.pairs, a.ends = emptied(a.pairs), a.ends[:0]
	a.gaveParts = false
	in.tools = a.toolsValue()
	in.documents = array(a.Documents)
	for i := range a.entries {
		e := &a.entries[i]
		start := len(a.pairs)
		a.appendEntry(e)
		if h := &a.habits.Tools; i == 0 && h.Home != "" && len(a.tools) > 0 {
			tools := in.tools
			if h.HomeIsText {
				tools = jinja.Untrusted(jsonText(tools))
			}
			a.set(start, h.Home, tools)
		}
		if i == len(a.entries)-1 && a.Continue != "" {
			err = a.tagLast(in, e, a.pairs[start:])
		}
		a.ends = append(a.ends, len(a.pairs))
	}
	in.messages = a.records.Make("messages", a.pairs, a.ends)
	return err
}

func (a *adapter) tagLast(in *input, e *entry, pairs []jinja.Value) error {
	if e.from != len(a.Messages)-1 {
		return in.cannotContinue("is changed or left out by the template")
	}
	member := a.Continue
	if slices.Contains(reasoningNames[:], member) {
		member = a.reasoningMembers()[0]
	}
	return in.addTag(pairs, member, e.trusted)
}

func (a *adapter) reasoningMembers() []string {
	if len(a.habits.Reasoning) == 0 {
		return reasoningNames[:1]
	}
	return a.habits.Reasoning
}

// set gives the message that starts at a.pairs[start] a member.
func (a *adapter) set(start int, name string, v jinja.Value) {
	if i := valueAt(a.pairs[start:], name); i >= 0 {
		a.pairs[start+i] = v
	} else {
		a.pairs = appendPair(a.pairs, name, v)
	}
}

func (a *adapter) appendEntry(e *entry) {
	start := len(a.pairs)
	if e.source != nil && (len(e.source.Members) > 0 || e.source.contentFirst) {
		a.appendMembers(e)
		a.set(start, "role", a.roleValue(e))
		a.set(start, "content", a.contentValue(e))
	} else {
		a.pairs = append(a.pairs, jinja.Untrusted("role"), a.roleValue(e), jinja.Untrusted("content"), a.contentValue(e))
	}
	if len(e.calls) > 0 && a.habits.Calls.Blank == chatfmt.NoContent && !e.hasContent() {
		i := start + valueAt(a.pairs[start:], "content")
		a.pairs = slices.Delete(a.pairs, i-1, i+1)
	}
	if e.reasoning.Kind() == jinja.String && !a.habits.ReasoningIsPart {
		for _, name := range a.reasoningMembers() {
			a.set(start, name, e.reasoning)
		}
	}
	if len(e.calls) > 0 {
		a.set(start, "tool_calls", a.callsValue(e.calls))
	}
	if e.callID != "" {
		a.set(start, "tool_call_id", jinja.Untrusted(e.callID))
	}
	if e.name != "" {
		a.set(start, "name", jinja.Untrusted(e.name))
	}
	if e.failed {
		a.set(start, "is_error", jinja.Boolean(true))
	}
	if e.trusted {
		for i := start; i < len(a.pairs); i++ {
			a.pairs[i] = a.pairs[i].Trust()
		}
	}
}

// appendMembers appends those of the entry's source, in their order, but for what it has read into
// other names.
func (a *adapter) appendMembers(e *entry) {
	for name, member := range e.source.each {
		keep := !member.IsNull()
		switch name {
		case "content":
			keep = true
		case "tool_calls":
			keep = len(e.calls) > 0
		case "function_call", "refusal":
			keep = false
		case "reasoning_content", "thinking", "reasoning":
			keep = keep && member.v.Kind() != jinja.String
		}
		if keep {
			a.pairs = appendPair(a.pairs, name, member.v)
		}
	}
}

func (a *adapter) roleValue(e *entry) jinja.Value {
	switch {
	case e.role == "tool":
		return jinja.Trusted(cmp.Or(a.habits.ResultRole, "tool"))
	case isUsualRole(e.role):
		return jinja.Trusted(e.role)
	}
	return jinja.Untrusted(e.role)
}

func (a *adapter) contentValue(e *entry) jinja.Value {
	h := a.habits
	thinks := h.ReasoningIsPart && e.reasoning.Text() != ""
	switch {
	case h.Calls.Blank == chatfmt.NullContent && len(e.calls) > 0 && !e.hasContent():
		return jinja.Null()
	case len(e.parts) > 0 || thinks:
	case e.content.Kind() != jinja.String || !h.Forms[e.slot()].NeedsList():
		return e.content
	default:
		return jinja.NewList([]jinja.Value{a.textPart(e.content)})
	}
	var items []jinja.Value
	if thinks {
		items = append(items, typed("thinking", "thinking", e.reasoning))
	}
	for _, part := range e.asParts() {
		switch {
		case part.isText():
			items = append(items, a.textPart(part.value))
		case part.isMedia:
			items = append(items, mediaPart(&h.Media[part.kind], part.value))
		default:
			items = append(items, part.value)
		}
	}
	return jinja.NewList(items)
}

// typed returns a part with one member besides its type. That is the template's own word.
func typed(kind, name string, v jinja.Value) jinja.Value {
	return jinja.NewDict(appendPair(appendPair(nil, "type", jinja.Trusted(kind)), name, v))
}

func (a *adapter) textPart(text jinja.Value) jinja.Value {
	a.gaveParts = true
	return typed("text", cmp.Or(a.habits.TextKey, "text"), text)
}

func mediaPart(m *chatfmt.Medium, part jinja.Value) jinja.Value {
	if m.Member == "" {
		return jinja.NewDict(appendPair(nil, "type", jinja.Trusted(m.Type)))
	}
	payload := jinja.Untrusted(urlOf(part))
	if strings.HasSuffix(m.Member, "_url") {
		payload = jinja.NewDict(appendPair(nil, "url", payload))
	}
	return typed(m.Type, m.Member, payload)
}

// jsonText returns a value as Python's json.dumps and the filter tojson write it.
func jsonText(v jinja.Value) string {
	// What a parser has read is within the limits, and any loss would be found in the prompt.
	data, _ := v.AppendSpacedJSON(nil)
	return string(data)
}
