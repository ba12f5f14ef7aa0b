package chat

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/jinja"
)

// An input is a request as a template gets it.
type input struct {
	*Request
	trace *jinja.Trace // to fill, or nil
	media *foundMedia  // to fill, or nil

	tokens                     []jinja.Node
	messages, tools, documents jinja.Value
	continued                  string // the text that the model is to go on with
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
		return in.tools
	case "documents":
		return in.documents
	case "add_generation_prompt":
		return jinja.Boolean(!in.NoGenerationPrompt)
	case "reasoning_effort":
		if !in.Verbatim {
			return in.effort
		}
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

// tag follows the text to be continued, and shows where to cut the prompt.
const tag = "CONTINUE_FINAL_MESSAGE_TAG "

func (in *input) addTag(last []jinja.Value, member string, trusted bool) error {
	tagged := func(text jinja.Value) jinja.Value {
		in.continued = text.Text()
		if trusted {
			return jinja.Trusted(in.continued + tag)
		}
		return jinja.Join([]jinja.Value{text, jinja.Untrusted(tag)})
	}
	i := valueAt(last, member)
	if i >= 0 && last[i].Kind() == jinja.String {
		text := last[i]
		for j := 1; j < len(last); j += 2 {
			copied := slices.Contains(reasoningNames[:], member) && slices.Contains(reasoningNames[:], last[j-1].Text()) && last[j].Text() == text.Text()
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

// finish hands a prompt to use.
func (in *input) finish(t *jinja.Text, use func(*jinja.Text)) error {
	if in.Trusted {
		t.Untrusted = t.Untrusted[:0]
	}
	if err := in.cutAtTag(t); err != nil {
		return err
	}
	use(t)
	return nil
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
