package chat

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/jinja"
)

// An input is a request as transformers hands it to a template.
type input struct {
	*Request
	tokens            []jinja.Node
	parse, parsedSome bool // the arguments of tool calls
	messages          jinja.Value
	continued         string // the text that the model is to go on with
}

func (in *input) lookUp(name string) jinja.Value {
	for _, v := range slices.Backward(in.Variables) {
		if v.Name == name {
			return v.Value.value()
		}
	}
	switch name {
	case "messages":
		return in.messages
	case "tools":
		return array(in.Tools)
	case "documents":
		return array(in.Documents)
	case "add_generation_prompt":
		return jinja.Boolean(!in.NoGenerationPrompt)
	}
	for i := range in.tokens {
		if token := &in.tokens[i]; token.Text == name {
			return jinja.Trusted(token.Kids[0].Text)
		}
	}
	return jinja.Value{}
}

// checkTokens refuses a body that replaces a configured token. With an empty eos_token, a client
// could run its own text on from the system message.
func (in *input) checkTokens() error {
	if in.Trusted {
		return nil
	}
	for _, v := range in.Variables {
		for i := range in.tokens {
			if v.Value.fromBody && v.Name == in.tokens[i].Text {
				return errors.New("chat: chat_template_kwargs." + v.Name + ": only a trusted request may replace a configured token")
			}
		}
	}
	return nil
}

func isUsualRole(role string) bool {
	switch role {
	case "system", "developer", "user", "assistant", "model", "tool", "function", "ipython", "observation":
		return true
	}
	return false
}

// prepare makes the messages. Members that are null are dropped.
func (in *input) prepare() (err error) {
	size := 0
	for i := range in.Messages {
		size += 2 + len(in.Messages[i].Members)
	}
	pairs := make([]jinja.Value, 0, 2*size)
	ends := make([]int, len(in.Messages))
	for i := range in.Messages {
		m := &in.Messages[i]
		start := len(pairs)
		for name, member := range m.each {
			key, v := jinja.Untrusted(name), member.v
			if in.parse && name == "tool_calls" && member.calls.Kind() == jinja.List {
				v = member.calls
				in.parsedSome = true
			}
			if m.Trusted || name == "role" && isUsualRole(m.Role) {
				key, v = key.Trust(), v.Trust()
			}
			if !member.isNull() {
				pairs = append(pairs, key, v)
			}
		}
		if len(m.Members) > 0 {
			pairs = aliasReasoning(pairs, start)
		}
		if i == len(in.Messages)-1 && in.Continue != "" {
			err = in.addTag(pairs[start:], m.Trusted)
		}
		ends[i] = len(pairs)
	}
	in.messages = jinja.Records("messages", pairs, ends)
	return err
}

// valueAt returns the index of a member's value among pairs, or -1.
func valueAt(pairs []jinja.Value, name string) int {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i].Text() == name {
			return i + 1
		}
	}
	return -1
}

// reasoningNames are those that servers give a message's reasoning. Templates read the first two.
var reasoningNames = [...]string{"reasoning_content", "thinking", "reasoning"}

// aliasReasoning works on the message that is at pairs[start:].
func aliasReasoning(pairs []jinja.Value, start int) []jinja.Value {
	for _, name := range reasoningNames {
		if i := valueAt(pairs[start:], name); i >= 0 {
			text := pairs[start+i]
			all := slices.Concat([]jinja.Value{jinja.Trusted("thinking"), text}, pairs[start:], []jinja.Value{jinja.Trusted("reasoning_content"), text})
			return append(pairs[:start], jinja.NewDict(all).Items()...)
		}
	}
	return pairs
}

// tag follows the text to be continued, and shows where to cut the prompt.
const tag = "CONTINUE_FINAL_MESSAGE_TAG "

func (in *input) addTag(last []jinja.Value, trusted bool) error {
	tagged := func(text jinja.Value) jinja.Value {
		in.continued = text.Text()
		if trusted {
			return jinja.Trusted(in.continued + tag)
		}
		return jinja.Untrusted(in.continued + tag)
	}
	i := valueAt(last, in.Continue)
	if i >= 0 && last[i].Kind() == jinja.String {
		text := last[i]
		for j := 1; j < len(last); j += 2 {
			copied := slices.Contains(reasoningNames[:], in.Continue) && slices.Contains(reasoningNames[:], last[j-1].Text()) && last[j].Text() == text.Text()
			if j == i || copied {
				last[j] = tagged(text)
			}
		}
		return nil
	}
	if i >= 0 && last[i].Kind() == jinja.List {
		parts := slices.Clone(last[i].Items())
		for j, part := range slices.Backward(parts) {
			if text := part.Get("text"); text.Kind() == jinja.String {
				parts[j] = part.With("text", tagged(text))
				last[i] = last[i].WithItems(parts)
				return nil
			}
		}
	}
	return in.cannotContinue("has no text to continue")
}

func (in *input) cannotContinue(why string) error {
	member := strconv.Quote(in.Continue[:min(len(in.Continue), 60)])
	return errors.New("chat: " + indexed("messages", len(in.Messages)-1) + "." + member[1:len(member)-1] + ": continue_final_message is set, but this " + why)
}

func (in *input) cutAtTag(t *jinja.Text) error {
	if in.Continue == "" {
		return nil
	}
	text := t.String()
	at := strings.LastIndex(text, strings.TrimSpace(tag))
	if at < 0 || !jinja.Contains(text, strings.TrimFunc(in.continued, jinja.IsSpace)) {
		return in.cannotContinue("is changed or left out by the template")
	}
	if !strings.HasPrefix(text[at:], tag) { // the template trims
		at = len(strings.TrimRightFunc(text[:at], jinja.IsSpace))
	}
	t.Truncate(at)
	return nil
}
