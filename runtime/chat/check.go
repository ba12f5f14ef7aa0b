package chat

import (
	"errors"

	"github.com/tokgen/tokgen/internal/jinja"
)

// check refuses a request that no template could render.
func (r *Request) check() error {
	switch {
	case r == nil || len(r.Messages) == 0:
		return errors.New("chat: messages: want at least one message")
	case r.Continue != "" && !r.NoGenerationPrompt:
		return errors.New("chat: continue_final_message needs add_generation_prompt set to false")
	}
	return r.checkMembers()
}

func (r *Request) checkMembers() error {
	for i := range r.Messages {
		m := &r.Messages[i]
		if m.Role == "" {
			return errors.New("chat: " + indexed("messages", i) + ".role: want a role, found an empty string")
		}
		for _, member := range m.Members {
			if want, path, found := checkMember(m.Role, member); want != "" {
				return malformed(indexed("messages", i)+"."+member.Name+path, want, found)
			}
		}
	}
	for side, list := range [...][]Value{r.Tools, r.Documents} {
		for i, v := range list {
			if v.v.Kind() != jinja.Dict {
				return malformed(indexed([]string{"tools", "documents"}[side], i), "an object", v.value())
			}
		}
	}
	for _, v := range r.Variables {
		if v.Name == "messages" {
			return errors.New("chat: chat_template_kwargs.messages: the messages cannot be replaced")
		}
	}
	return nil
}

// checkMember says what it wants in place of which part of a message's member, if anything.
func checkMember(role string, member Member) (want, path string, found jinja.Value) {
	v, isContent := member.Value.v, member.Name == "content"
	switch kind := v.Kind(); {
	case member.Value.isNull(), !isContent && member.Name != "tool_calls":
		return "", "", v
	case isContent && (kind == jinja.String || kind == jinja.Dict && role != "user" && role != "system"):
		return "", "", v
	case isContent && kind != jinja.List:
		return "a string or an array of parts", "", v
	case kind != jinja.List:
		return "an array", "", v
	}
	for i, item := range v.Items() {
		function, text := item.Get("function"), item.Get("text")
		switch {
		case isContent && role != "user" && role != "system" && role != "assistant": // a tool's result may be any JSON
		case item.Kind() != jinja.Dict && (!isContent || item.Kind() != jinja.String):
			return "an object", indexed("", i), item
		case isContent && text.Kind() > jinja.None && text.Kind() != jinja.String:
			return "a string", indexed("", i) + ".text", text
		case !isContent && function.Kind() > jinja.None && function.Kind() != jinja.Dict:
			return "an object", indexed("", i) + ".function", function
		case !isContent && function.Kind() == jinja.Dict && function.Get("name").Kind() != jinja.String:
			return "a string", indexed("", i) + ".function.name", function.Get("name")
		}
	}
	return "", "", v
}
