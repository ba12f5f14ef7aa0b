package chat

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/tokgen/tokgen/internal/jinja"
)

// A Request is the body of an OpenAI chat-completions request, as far as a template needs it.
// json.Unmarshal fills it and ignores all other members.
type Request struct {
	Messages         []Message
	Tools, Documents []Value // objects; a template may tell nil from an empty list

	// NoGenerationPrompt is add_generation_prompt set to false.
	NoGenerationPrompt bool
	// Continue names the member of the last message that the model is to go on with, usually
	// "content". It is continue_final_message, and needs NoGenerationPrompt.
	Continue string
	// Variables are chat_template_kwargs, such as enable_thinking.
	Variables []Member

	Now     time.Time `json:"-"` // for strftime_now; zero means the clock
	Trusted bool      `json:"-"` // control spellings in the request become ids, as in transformers
}

// A Message is one entry of a chat.
type Message struct {
	Role, Content string
	Trusted       bool `json:"-"` // as for a Request, but for this message alone
	// Members are all the others, such as "tool_calls", in order. Content that is no string, such
	// as a list of parts, is the member "content", which counts while Content is empty.
	Members []Member

	roleAt, contentAt int // how many of Members come before them
	contentFirst      bool
	noContent         bool
}

// each yields a message's members in the order given.
func (m *Message) each(yield func(string, Value) bool) {
	hasContent := m.Content != "" || !m.noContent && !slices.ContainsFunc(m.Members, func(member Member) bool { return member.Name == "content" })
	for i := range len(m.Members) + 1 {
		role, content := i == min(m.roleAt, len(m.Members)), hasContent && i == min(m.contentAt, len(m.Members))
		if content && m.contentFirst && !yield("content", Text(m.Content)) ||
			role && !yield("role", Text(m.Role)) ||
			content && !m.contentFirst && !yield("content", Text(m.Content)) {
			return
		}
		if i < len(m.Members) && m.Members[i].Name != "role" && (!hasContent || m.Members[i].Name != "content") && !yield(m.Members[i].Name, m.Members[i].Value) {
			return
		}
	}
}

func malformed(path, want string, found jinja.Value) error {
	kind := [...]string{
		jinja.Undefined: "nothing", jinja.None: "null", jinja.Bool: "true or false", jinja.Int: "a number", jinja.Float: "a number",
		jinja.String: "a string", jinja.List: "an array", jinja.Dict: "an object",
	}[found.Kind()]
	return errors.New("chat: " + path + ": want " + want + ", found " + kind)
}

func indexed(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }

// UnmarshalJSON implements json.Unmarshaler. It leaves Now and Trusted as they are.
func (r *Request) UnmarshalJSON(data []byte) error {
	body, err := JSON(string(data))
	if err != nil || body.isNull() {
		return err
	}
	if body.v.Kind() != jinja.Dict {
		return malformed("the request", "an object", body.v)
	}
	get := func(name, want string, kinds ...jinja.Kind) jinja.Value {
		v := body.v.Get(name)
		if err == nil && v.Kind() > jinja.None && !slices.Contains(kinds, v.Kind()) {
			err = malformed(name, want, v)
		}
		return v
	}
	values := func(name string) (list []Value) {
		if v := get(name, "an array", jinja.List); v.Kind() == jinja.List {
			for list = []Value{}; len(list) < len(v.Items()); {
				list = append(list, Value{v: v.Items()[len(list)]})
			}
		}
		return list
	}
	prompt, more := get("add_generation_prompt", "true or false", jinja.Bool), get("continue_final_message", "true or false", jinja.Bool, jinja.String)
	read := Request{
		Tools: values("tools"), Documents: values("documents"), NoGenerationPrompt: prompt.Kind() == jinja.Bool && !prompt.Truth(), Now: r.Now, Trusted: r.Trusted,
	}
	if variables := get("chat_template_kwargs", "an object", jinja.Dict); err == nil {
		read.Variables = members(variables)
	}
	if more.Truth() {
		read.Continue = cmp.Or(more.Text(), "content")
	}
	messages := values("messages")
	read.Messages = make([]Message, len(messages))
	for i := 0; err == nil && i < len(messages); i++ {
		if want, member, found := read.Messages[i].read(messages[i].v); want != "" {
			err = malformed(indexed("messages", i)+member, want, found)
		}
	}
	if err == nil {
		err = read.checkMembers()
	}
	if err == nil {
		*r = read
	}
	return err
}

// MarshalJSON implements json.Marshaler. It writes the members that UnmarshalJSON reads.
func (r Request) MarshalJSON() ([]byte, error) {
	messages := make([]Value, len(r.Messages))
	for i := range messages {
		messages[i] = r.Messages[i].value()
	}
	body := []Member{{"messages", Value{v: array(messages)}}}
	add := func(name string, v jinja.Value, present bool) {
		if present {
			body = append(body, Member{name, Value{v: v}})
		}
	}
	add("tools", array(r.Tools), r.Tools != nil)
	add("documents", array(r.Documents), r.Documents != nil)
	add("add_generation_prompt", jinja.Boolean(false), r.NoGenerationPrompt)
	add("continue_final_message", jinja.Boolean(true), r.Continue == "content")
	add("continue_final_message", jinja.Doubted(r.Continue), r.Continue != "content" && r.Continue != "")
	add("chat_template_kwargs", object(r.Variables), r.Variables != nil)
	return Value{v: object(body)}.MarshalJSON()
}

// read fills m, or says what it wants in place of which member.
func (m *Message) read(v jinja.Value) (want, member string, found jinja.Value) {
	if v.Kind() != jinja.Dict {
		return "an object", "", v
	} else if role := v.Get("role"); role.Kind() != jinja.String {
		return "a string", ".role", role
	}
	*m = Message{Trusted: m.Trusted, noContent: true}
	seenRole := false
	for pair := range slices.Chunk(v.Items(), 2) {
		switch name := pair[0].Text(); {
		case name == "role":
			m.Role, m.roleAt, seenRole = pair[1].Text(), len(m.Members), true
		case name == "content" && pair[1].Kind() == jinja.String:
			m.Content, m.contentAt, m.contentFirst, m.noContent = pair[1].Text(), len(m.Members), !seenRole, false
		default:
			m.Members = append(m.Members, Member{name, newValue(pair[1])})
		}
	}
	return "", "", v
}

// UnmarshalJSON implements json.Unmarshaler. It leaves Trusted as it is.
func (m *Message) UnmarshalJSON(data []byte) error {
	v, err := JSON(string(data))
	if err != nil {
		return err
	}
	if want, member, found := m.read(v.v); want != "" {
		return malformed("message"+member, want, found)
	}
	return nil
}

func (m *Message) value() Value {
	var all []Member
	for name, v := range m.each {
		all = append(all, Member{name, v})
	}
	return Value{v: object(all)}
}

// MarshalJSON implements json.Marshaler.
func (m Message) MarshalJSON() ([]byte, error) { return m.value().MarshalJSON() }
