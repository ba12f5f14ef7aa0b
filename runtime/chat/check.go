package chat

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/tokgen/tokgen/internal/jinja"
)

func malformed(path, want string, found jinja.Value) error {
	kinds := [...]string{
		jinja.Undefined: "nothing",
		jinja.None:      "null",
		jinja.Bool:      "true or false",
		jinja.Int:       "a number",
		jinja.Float:     "a number",
		jinja.String:    "a string",
		jinja.List:      "an array",
		jinja.Dict:      "an object",
	}
	return errors.New("chat: " + path + ": want " + want + ", found " + kinds[found.Kind()])
}

func indexed(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }

// checkBody refuses JSON that is no object, or has a member of the wrong kind. Any member may be
// null or left out.
func checkBody(body jinja.Value) error {
	if body.Kind() != jinja.Dict {
		return malformed("the request", "an object", body)
	}
	check := func(name, want string, kinds ...jinja.Kind) error {
		if v := body.Get(name); v.Kind() > jinja.None && !slices.Contains(kinds, v.Kind()) {
			return malformed(name, want, v)
		}
		return nil
	}
	return cmp.Or(
		check("add_generation_prompt", "true or false", jinja.Bool),
		check("continue_final_message", "true or false", jinja.Bool, jinja.String),
		check("tools", "an array", jinja.List),
		check("functions", "an array", jinja.List),
		check("documents", "an array", jinja.List),
		check("chat_template_kwargs", "an object", jinja.Dict),
		check("messages", "an array", jinja.List),
	)
}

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
	if err := checkObjects("tools", r.Tools); err != nil {
		return err
	}
	if err := checkObjects("functions", r.Functions); err != nil {
		return err
	}
	if want, path, found := checkMember("system", Member{"content", r.System}); want != "" {
		return malformed("system"+path, want, found)
	}
	if err := checkObjects("documents", r.Documents); err != nil {
		return err
	}
	for _, v := range r.Variables {
		if v.Name == "messages" {
			return errors.New("chat: chat_template_kwargs.messages: the messages cannot be replaced")
		}
	}
	return nil
}

func checkObjects(name string, list []Value) error {
	for i, v := range list {
		if v.v.Kind() != jinja.Dict {
			return malformed(indexed(name, i), "an object", v.value())
		}
	}
	return nil
}

// checkMember says what it wants in place of which part of a message's member, if anything.
func checkMember(role string, member Member) (want, path string, found jinja.Value) {
	v := member.Value.v
	isContent := member.Name == "content"
	switch kind := v.Kind(); {
	case member.Value.IsNull(), !isContent && member.Name != "tool_calls":
		return "", "", v
	case isContent && (kind == jinja.String || kind == jinja.Dict && role != "user" && role != "system"):
		return "", "", v
	case isContent && kind != jinja.List:
		return "a string or an array of parts", "", v
	case kind != jinja.List:
		return "an array", "", v
	}
	for i, item := range v.Items() {
		function := item.Get("function")
		text := item.Get("text")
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
