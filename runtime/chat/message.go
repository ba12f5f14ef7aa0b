package chat

import (
	"cmp"
	"iter"

	"github.com/tokgen/tokgen/internal/jinja"
)

// A ToolCall is the assistant's call of a function.
type ToolCall struct {
	ID, Name  string
	Arguments string // JSON text
}

// Assistant returns an assistant's message, as if read from OpenAI's JSON. Its content is null if
// it has calls and no text.
func Assistant(content, reasoning string, calls ...ToolCall) Message {
	m := Message{Role: "assistant", Content: content}
	if content == "" && len(calls) > 0 {
		m.noContent = true
		m.Members = append(m.Members, Member{"content", Value{v: jinja.Null()}})
	}
	if reasoning != "" {
		m.Members = append(m.Members, Member{"reasoning_content", Text(reasoning)})
	}
	if len(calls) > 0 {
		items := make([]jinja.Value, len(calls))
		for i, call := range calls {
			function := object([]Member{{"name", Text(call.Name)}, {"arguments", Text(call.Arguments)}})
			items[i] = object([]Member{{"id", Text(call.ID)}, {"type", Text("function")}, {"function", Value{v: function}}})
		}
		m.Members = append(m.Members, Member{"tool_calls", new(parser).withCalls(jinja.NewList(items))})
	}
	return m
}

func (m *Message) member(name string) Value {
	for _, member := range m.Members {
		if member.Name == name {
			return member.Value
		}
	}
	return Value{}
}

// ToolCalls returns the message's calls.
func (m *Message) ToolCalls() (calls []ToolCall) {
	for _, call := range m.member("tool_calls").v.Items() {
		function := call
		if inner := call.Get("function"); inner.Kind() == jinja.Dict {
			function = inner
		}
		arguments := function.Get("arguments")
		text := arguments.Text()
		if arguments.Kind() > jinja.None && arguments.Kind() != jinja.String {
			data, _ := arguments.AppendJSON(nil)
			text = string(data)
		}
		calls = append(calls, ToolCall{call.Get("id").Text(), function.Get("name").Text(), cmp.Or(text, "{}")})
	}
	return calls
}

// Reasoning returns the message's reasoning, under whichever name it came.
func (m *Message) Reasoning() string {
	for _, name := range reasoningNames {
		if text := m.member(name).v; text.Kind() == jinja.String && text.Text() != "" {
			return text.Text()
		}
	}
	return ""
}

// functions yields each tool's name and the schema of its parameters, which may be undefined.
func (r *Request) functions() iter.Seq2[string, jinja.Value] {
	return func(yield func(string, jinja.Value) bool) {
		for _, tool := range r.Tools {
			function := tool.v
			if inner := function.Get("function"); inner.Kind() == jinja.Dict {
				function = inner
			}
			schema := function.Get("parameters")
			if schema.Kind() <= jinja.None {
				schema = function.Get("input_schema")
			}
			if !yield(function.Get("name").Text(), schema) {
				return
			}
		}
	}
}
