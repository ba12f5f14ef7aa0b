package chat

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// A Request is the body of an OpenAI chat-completions request or of an Anthropic Messages request.
// json.Unmarshal fills it. Members that are no part of the prompt, such as "model" and "stream",
// are for [Request.Get] and [Request.Rest]. Do not embed a Request to read those: its UnmarshalJSON
// would be the outer struct's, and leave the other fields zero.
type Request struct {
	Messages         []Message
	Tools, Documents []Value // objects; a template may tell nil from an empty list

	// NoGenerationPrompt is add_generation_prompt set to false.
	NoGenerationPrompt bool
	// Continue names the member of the last message that the model is to go on with, usually
	// "content". It is continue_final_message, and needs NoGenerationPrompt.
	Continue string
	// Variables are chat_template_kwargs, such as enable_thinking. One that comes from JSON may
	// replace a configured token, such as eos_token, only in a Trusted request.
	Variables []Member

	Now     time.Time `json:"-"` // for strftime_now; zero means the clock
	Trusted bool      `json:"-"` // control spellings in the request become ids, as in transformers
	// Verbatim gives the template the request as it is, so the result is apply_chat_template's,
	// even where that leaves something out.
	Verbatim bool `json:"-"`

	System    Value   // Anthropic's: a string, or an array of blocks
	Functions []Value // OpenAI's older name for tools

	effort jinja.Value // reasoning_effort
	rest   []string    // runs of members, as JSON
}

// A Message is one entry of a chat.
type Message struct {
	Role, Content string
	Trusted       bool `json:"-"` // as for a Request, but for this message alone
	// Members are all the others, such as "tool_calls", in order. Content that is no string, such
	// as a list of parts, is the member "content", which counts while Content is empty.
	Members []Member

	// These keep the order of the JSON, which a template can see.
	roleAt, contentAt int  // how many of Members come before them
	contentFirst      bool // the content came before the role
	noContent         bool // the JSON had no content that is a string
}

// usesContent reports whether Content is the message's member "content".
func (m *Message) usesContent() bool {
	if m.Content != "" {
		return true
	}
	isContent := func(member Member) bool { return member.Name == "content" }
	return !m.noContent && !slices.ContainsFunc(m.Members, isContent)
}

// each yields a message's members in the order given.
func (m *Message) each(yield func(string, Value) bool) {
	usesContent := m.usesContent()
	// The caller may have shortened Members since they were read.
	roleAt := min(m.roleAt, len(m.Members))
	contentAt := min(m.contentAt, len(m.Members))
	for i := 0; ; i++ {
		contentIsHere := usesContent && i == contentAt
		if contentIsHere && m.contentFirst && !yield("content", Text(m.Content)) {
			return
		}
		if i == roleAt && !yield("role", Text(m.Role)) {
			return
		}
		if contentIsHere && !m.contentFirst && !yield("content", Text(m.Content)) {
			return
		}
		if i == len(m.Members) {
			return
		}
		member := &m.Members[i]
		hidden := member.Name == "role" || usesContent && member.Name == "content"
		if !hidden && !yield(member.Name, member.Value) {
			return
		}
	}
}

// UnmarshalJSON implements json.Unmarshaler. It leaves Now, Trusted and Verbatim as they are.
func (r *Request) UnmarshalJSON(data []byte) error {
	var p parser
	body, err := p.parseBytes(data, chatfmt.PromptMembers[:]...)
	if err != nil || body.Kind() == jinja.None {
		return err
	}
	if err := checkBody(body); err != nil {
		return err
	}
	// An error must leave r as it was.
	fresh := Request{Now: r.Now, Trusted: r.Trusted, Verbatim: r.Verbatim}
	if err := fresh.read(&p, body); err != nil {
		return err
	}
	*r = fresh
	return nil
}

// read fills r from a body that checkBody has passed.
func (r *Request) read(p *parser, body jinja.Value) error {
	r.Tools = values(body.Get("tools"))
	r.Documents = values(body.Get("documents"))
	r.System = Value{v: either(body, "system")}
	r.Functions = values(body.Get("functions"))
	r.readRest(p, body)
	r.Variables = variables(body.Get("chat_template_kwargs"))
	if prompt := body.Get("add_generation_prompt"); prompt.Kind() == jinja.Bool {
		r.NoGenerationPrompt = !prompt.Truth()
	}
	if continued := body.Get("continue_final_message"); continued.Truth() {
		r.Continue = cmp.Or(continued.Text(), "content")
	}
	messages := body.Get("messages").Items()
	r.Messages = make([]Message, len(messages))
	for i, message := range messages {
		if want, member, found := r.Messages[i].read(p, message); want != "" {
			return malformed(indexed("messages", i)+member, want, found)
		}
	}
	return cmp.Or(p.exceeded(), r.checkMembers())
}

func (r *Request) readRest(p *parser, body jinja.Value) {
	r.rest = p.json.Skipped
	r.effort = either(body, "reasoning_effort")
	if r.effort.Kind() == jinja.Undefined {
		r.effort = either(body.Get("output_config"), "effort")
	}
	// A server may want these too.
	for _, name := range [...]string{"reasoning_effort", "output_config"} {
		if v := body.Get(name); v.Kind() != jinja.Undefined {
			r.rest = append(r.rest, `"`+name+`":`+Value{v: v}.String())
		}
	}
}

// Get returns a member of the body that has no field here, such as "model" or "stream". It is null
// if there is none, or if it is past the limits of a Value.
func (r *Request) Get(name string) Value {
	rest, _ := new(parser).parse(r.restText(), name)
	return Value{v: rest.Get(name)}
}

// Rest returns a JSON object of all the members that Get gives, for json.Unmarshal into a server's
// own struct. The messages and tools are not in it, so they are not read again.
func (r *Request) Rest() []byte { return []byte(r.restText()) }

func (r *Request) restText() string { return "{" + strings.Join(r.rest, ",") + "}" }

// MarshalJSON implements json.Marshaler. It writes the members that make the prompt.
func (r Request) MarshalJSON() ([]byte, error) {
	messages := make([]Value, len(r.Messages))
	for i := range messages {
		messages[i] = r.Messages[i].value()
	}
	var body []Member
	add := func(name string, v jinja.Value) { body = append(body, Member{name, Value{v: v}}) }
	if !r.System.IsNull() {
		add("system", r.System.v)
	}
	add("messages", array(messages))
	if r.Functions != nil {
		add("functions", array(r.Functions))
	}
	if r.effort.Kind() != jinja.Undefined {
		add("reasoning_effort", r.effort)
	}
	if r.Tools != nil {
		add("tools", array(r.Tools))
	}
	if r.Documents != nil {
		add("documents", array(r.Documents))
	}
	if r.NoGenerationPrompt {
		add("add_generation_prompt", jinja.Boolean(false))
	}
	if r.Continue == "content" {
		add("continue_final_message", jinja.Boolean(true))
	} else if r.Continue != "" {
		add("continue_final_message", jinja.Untrusted(r.Continue))
	}
	if r.Variables != nil {
		add("chat_template_kwargs", object(r.Variables))
	}
	return Value{v: object(body)}.MarshalJSON()
}

// read fills m, or says what it wants in place of which member.
func (m *Message) read(p *parser, v jinja.Value) (want, member string, found jinja.Value) {
	if v.Kind() != jinja.Dict {
		return "an object", "", v
	}
	if role := v.Get("role"); role.Kind() != jinja.String {
		return "a string", ".role", role
	}
	*m = Message{Trusted: m.Trusted, noContent: true}
	seenRole := false
	for pair := range slices.Chunk(v.Items(), 2) {
		name, value := pair[0].Text(), pair[1]
		switch {
		case name == "role":
			m.Role = value.Text()
			m.roleAt = len(m.Members)
			seenRole = true
		case name == "content" && value.Kind() == jinja.String:
			m.Content = value.Text()
			m.contentAt = len(m.Members)
			m.contentFirst = !seenRole
			m.noContent = false
		case name == "tool_calls":
			m.Members = append(m.Members, Member{name, p.withCalls(value)})
		default:
			m.Members = append(m.Members, Member{name, Value{v: value}})
		}
	}
	return "", "", v
}

// UnmarshalJSON implements json.Unmarshaler. It leaves Trusted as it is.
func (m *Message) UnmarshalJSON(data []byte) error {
	var p parser
	v, err := p.parse(string(data))
	if err != nil {
		return err
	}
	if want, member, found := m.read(&p, v); want != "" {
		return malformed("message"+member, want, found)
	}
	return p.exceeded()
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
