package chat

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// An entry is a message on its way to a template, whichever API's words it came in.
type entry struct {
	from   int      // the index of the request's message, or -1 for its System
	source *Message // whose other members go along, in their order; nil if there is none
	role   string

	// content is a string, or any JSON that is no list of parts. It counts while parts is empty.
	content   jinja.Value
	parts     []entryPart
	reasoning jinja.Value
	calls     []entryCall

	// These are of a tool's result.
	callID, name string
	answers      *entryCall // once link has found it
	failed       bool

	trusted       bool // all of it
	partlyTrusted bool // it was joined from messages of which some were
}

// An entryPart is a text if its value is a string, and else a part as it came.
type entryPart struct {
	value       jinja.Value
	isMedia     bool
	kind        chatfmt.MediaKind
	from, index int // of the message, and in its content
}

func (p *entryPart) isText() bool { return p.value.Kind() == jinja.String }

func (e *entry) isSystem() bool { return e.role == "system" || e.role == "developer" }

func isResultRole(role string) bool {
	switch role {
	case "tool", "function", "ipython", "observation", "tool_results":
		return true
	}
	return false
}

func (e *entry) slot() chatfmt.Slot {
	switch {
	case len(e.calls) > 0:
		return chatfmt.BesideCalls
	case e.role == "user":
		return chatfmt.OfUser
	case e.role == "assistant":
		return chatfmt.OfAssistant
	case isResultRole(e.role):
		return chatfmt.OfResult
	}
	return chatfmt.OfSystem
}

func (e *entry) hasContent() bool {
	return len(e.parts) > 0 || e.content.Kind() > jinja.String || strings.TrimSpace(e.content.Text()) != ""
}

// place names a message as its request has it.
func place(from int) string {
	if from < 0 {
		return "system"
	}
	return indexed("messages", from)
}

func (p *entryPart) place() string {
	if p.from < 0 {
		return indexed("system", p.index)
	}
	return indexed(place(p.from)+".content", p.index)
}

// quoted is for a request's text in an error.
func quoted(s string) string { return strconv.Quote(s[:min(len(s), 60)]) }

// read makes the entries of the request.
func (a *adapter) read() error {
	a.entries, a.calls = emptied(a.entries), emptied(a.calls)
	a.json = parser{}
	if system := a.System.v; system.Truth() {
		e := entry{from: -1, role: "system", content: jinja.Untrusted("")}
		if err := a.readContent(&e, system); err != nil {
			return err
		}
		a.entries = append(a.entries, e)
	}
	for i := range a.Messages {
		m := &a.Messages[i]
		at := len(a.entries)
		a.entries = append(a.entries, entry{})
		e := &a.entries[at]
		e.from, e.source, e.trusted = i, m, m.Trusted
		e.role, e.content = a.roleFor(m.Role), jinja.Untrusted(m.Content)
		if len(m.Members) > 0 {
			if err := a.readMessage(at); err != nil {
				return err
			}
		}
	}
	return a.json.exceeded()
}

// readMessage completes the last entry, which is at an index. The results in it go before it.
func (a *adapter) readMessage(at int) error {
	e := a.entries[at]
	a.entries = slices.Delete(a.entries, at, at+1)
	err := a.readMembers(&e)
	if onlyResults := len(a.entries) > at && !e.hasContent() && len(e.calls) == 0; !onlyResults {
		a.entries = append(a.entries, e)
	}
	return err
}

func (a *adapter) roleFor(role string) string {
	switch {
	case role == "developer" && !a.habits.Developer:
		return "system"
	case role == "function":
		return "tool"
	}
	return role
}

func (a *adapter) readMembers(e *entry) (err error) {
	var refusal string
	for i := range e.source.Members {
		member := &e.source.Members[i]
		v := member.Value.v
		if member.Value.IsNull() {
			continue
		}
		switch member.Name {
		case "content":
			if e.source.Content == "" {
				err = a.readContent(e, v)
			}
		case "tool_calls":
			err = a.readCalls(e, member.Value)
		case "function_call":
			if v.Truth() {
				err = a.readCall(e, v, jinja.Value{})
			}
		case "tool_call_id":
			e.callID = idOf(v)
		case "name":
			e.name = stringOf(v)
		case "refusal":
			refusal = stringOf(v)
		case "reasoning_content", "thinking", "reasoning":
			if v.Kind() == jinja.String && e.reasoning.Text() == "" {
				e.reasoning = v
			}
		case "audio":
			if v.Get("id").Truth() {
				err = unsupported("the audio of " + place(e.from))
			}
		}
		if err != nil {
			return err
		}
	}
	if refusal != "" {
		e.parts = append(e.asParts(), entryPart{value: jinja.Untrusted(refusal)})
	}
	return nil
}

// asParts returns the content as parts. JSON becomes its text.
func (e *entry) asParts() []entryPart {
	switch {
	case len(e.parts) > 0:
		return e.parts
	case e.content.Kind() > jinja.String:
		return []entryPart{{value: jinja.Untrusted(jsonText(e.content))}}
	case e.content.Text() != "":
		return []entryPart{{value: e.content}}
	}
	return nil
}

func (a *adapter) readContent(e *entry, content jinja.Value) error {
	isList := content.Kind() == jinja.List
	if !isList || isResultRole(e.role) && !areParts(content.Items()) {
		e.content = content
		return nil
	}
	var thoughts []string
	for i, item := range content.Items() {
		part := entryPart{value: item, from: e.from, index: i}
		var err error
		switch kind := typeOf(item); {
		case kind == "tool_result" && e.role == "user":
			err = a.readResult(e, part)
		case kind == "tool_use":
			err = a.readCall(e, item, jinja.Value{})
		case isThought(item) && e.role == "assistant":
			thoughts = appendThought(thoughts, item)
		case kind != "redacted_thinking": // which only its maker can read
			err = a.readPart(e, part)
		}
		if err != nil {
			return err
		}
	}
	if len(thoughts) > 0 {
		e.reasoning = jinja.Untrusted(strings.Join(thoughts, "\n"))
	}
	return nil
}

// readResult adds the entry of a tool_result block. It goes before the rest of its message.
func (a *adapter) readResult(user *entry, block entryPart) error {
	e := entry{
		from:    user.from,
		role:    "tool",
		content: jinja.Untrusted(""),
		callID:  idOf(block.value.Get("tool_use_id")),
		failed:  block.value.Get("is_error").Truth(),
		trusted: user.trusted,
	}
	if err := a.readInner(&e, block, block.value.Get("content")); err != nil {
		return err
	}
	a.entries = append(a.entries, e)
	return nil
}

// readInner adds the content that lies inside a block.
func (a *adapter) readInner(e *entry, block entryPart, content jinja.Value) error {
	switch content.Kind() {
	case jinja.Undefined, jinja.None:
	case jinja.String:
		e.addText(content)
	case jinja.List:
		for _, item := range content.Items() {
			block.value = item
			if err := a.readPart(e, block); err != nil {
				return err
			}
		}
	default:
		e.addText(jinja.Untrusted(jsonText(content)))
	}
	return nil
}

func (e *entry) addText(text jinja.Value) {
	if stringOf(text) != "" {
		e.parts = append(e.parts, entryPart{value: text})
	}
}

func (a *adapter) readPart(e *entry, part entryPart) error {
	item := part.value
	if text, ok := textOf(item); ok {
		e.addText(text)
		return nil
	}
	kind := typeOf(item)
	if content, ok := documentText(item); ok {
		for _, heading := range [...]string{"title", "source", "context"} {
			e.addText(item.Get(heading))
		}
		return a.readInner(e, part, content)
	}
	part.kind, part.isMedia = mediaKindOf(item)
	if !part.isMedia && !a.habits.Knows(kind) && !a.Verbatim {
		return unsupported("the part of type " + quoted(kind) + " at " + part.place())
	}
	e.parts = append(e.parts, part)
	return nil
}
