package chat

import (
	"cmp"
	"iter"
	"strings"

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

// Get returns a member of the message, such as "name" or "tool_call_id".
func (m *Message) Get(name string) Value {
	for other, v := range m.each {
		if other == name {
			return v
		}
	}
	return Value{}
}

// Parts returns the parts of the content as they came, such as {"type": "text", "text": "Hi"}.
// Content that is a string is one such part, unless it is empty.
func (m *Message) Parts() []Value {
	if m.Content != "" {
		return []Value{{v: object([]Member{{"type", Text("text")}, {"text", Text(m.Content)}})}}
	}
	return m.Get("content").Items()
}

// Text returns the content if it is a string, and else its text parts, joined with line feeds.
func (m *Message) Text() string {
	var texts []string
	for _, part := range m.Get("content").v.Items() {
		if text, _ := textOf(part); stringOf(text) != "" {
			texts = append(texts, text.Text())
		}
	}
	return cmp.Or(m.Get("content").Text(), strings.Join(texts, "\n"))
}

// ToolCalls returns the message's calls, from tool_calls, function_call and tool_use blocks.
func (m *Message) ToolCalls() (calls []ToolCall) {
	add := func(call jinja.Value) {
		arguments := argumentsOf(call)
		text := stringOf(arguments)
		if arguments.Kind() != jinja.String && arguments.Kind() != jinja.Undefined {
			text = Value{v: arguments}.String()
		}
		calls = append(calls, ToolCall{idOf(call.Get("id")), stringOf(functionOf(call).Get("name")), cmp.Or(text, "{}")})
	}
	for _, part := range m.Get("content").v.Items() {
		if typeOf(part) == "tool_use" {
			add(part)
		}
	}
	for _, call := range m.Get("tool_calls").v.Items() {
		add(call)
	}
	if call := m.Get("function_call").v; call.Kind() == jinja.Dict && call.Truth() {
		add(call)
	}
	return calls
}

// Reasoning returns the message's reasoning, under whichever name or in whichever blocks it came.
func (m *Message) Reasoning() string {
	var texts []string
	for _, part := range m.Get("content").v.Items() {
		if isThought(part) {
			texts = appendThought(texts, part)
		}
	}
	text := strings.Join(texts, "\n")
	for _, name := range reasoningNames {
		text = cmp.Or(text, m.Get(name).Text())
	}
	return text
}

// functions yields each tool's name and the schema of its parameters, which may be undefined.
func (r *Request) functions() iter.Seq2[string, jinja.Value] {
	return func(yield func(string, jinja.Value) bool) {
		for _, list := range [...][]Value{r.Tools, r.Functions} {
			for _, tool := range list {
				function := functionOf(tool.v)
				if !yield(stringOf(function.Get("name")), either(function, "parameters", "input_schema")) {
					return
				}
			}
		}
	}
}
