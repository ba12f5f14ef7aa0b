package chat

import "github.com/tokgen/tokgen/internal/jinja"

// A Delta is more of a reply. It marshals to the delta of a chunk in an OpenAI stream.
type Delta struct {
	Content, Reasoning string
	Call               *CallDelta // nil unless this is more of a tool call
	// Incomplete is set on the last delta if a call was cut off or could not be read. The
	// arguments that were sent of that call are no valid JSON, and its text has come as content.
	Incomplete bool
}

// A CallDelta is more of a tool call. Only a call's first has its id and its name.
type CallDelta struct {
	Index     int // of the call, from 0
	ID, Name  string
	Arguments string // the next part of their JSON
}

// incomplete is the member that marks a message or a delta as such.
const incomplete = "incomplete"

// Incomplete reports whether m was parsed from a reply in which a call was cut off or could not be
// read. That call is not among its ToolCalls: its text is in the content.
func (m *Message) Incomplete() bool { return m.Get(incomplete).v.Truth() }

// MarshalJSON implements json.Marshaler.
func (d Delta) MarshalJSON() ([]byte, error) {
	var members []Member
	members = appendText(members, "content", d.Content)
	members = appendText(members, "reasoning_content", d.Reasoning)
	if d.Call != nil {
		members = append(members, Member{"tool_calls", Value{v: array([]Value{d.Call.value()})}})
	}
	if d.Incomplete {
		members = append(members, Member{incomplete, Value{v: jinja.Boolean(true)}})
	}
	return Value{v: object(members)}.MarshalJSON()
}

func (c *CallDelta) value() Value {
	members := []Member{{"index", Value{v: jinja.Integer(c.Index)}}}
	if c.Name != "" {
		members = append(members, Member{"id", Text(c.ID)}, Member{"type", Text("function")})
	}
	function := append(appendText(nil, "name", c.Name), Member{"arguments", Text(c.Arguments)})
	return Value{v: object(append(members, Member{"function", Value{v: object(function)}}))}
}

// appendText leaves out a text that is empty.
func appendText(members []Member, name, text string) []Member {
	if text == "" {
		return members
	}
	return append(members, Member{name, Text(text)})
}
