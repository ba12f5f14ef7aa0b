package grammar

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/probe"
	"github.com/tokgen/tokgen/runtime/chat"
)

// The words of probes. No template has them, and none changes them by escaping.
const (
	askWord       = "uqask"
	againWord     = "uqagain"
	resultWord    = "uqresult"
	contentWord   = "cqtext"
	reasoningWord = "rqtext"
	firstName     = "fqone"
	secondName    = "fqtwo"
	firstKey      = "kqa"
	secondKey     = "kqb"
	valueWord     = "vqa"
	numberWord    = "7391"
)

// parameters has a property for each argument of the proof.
const parameters = `{"type": "object", "required": [], "properties": {
	"kqa": {"type": "string", "description": "A."},
	"kqb": {"type": "string", "description": "B."},
	"kqc": {"type": "string", "description": "C."},
	"kqd": {"type": "integer", "description": "D."},
	"kqe": {"type": "number", "description": "E."},
	"kqf": {"type": "boolean", "description": "F."},
	"kqg": {"type": "array", "description": "G.", "items": {"type": "string"}},
	"kqh": {"type": "object", "description": "H.", "properties": {"x": {"type": "string", "description": "X."}}}}}`

// A scene is a request before its reply.
type scene struct {
	tools    bool
	variable string // a member of chat_template_kwargs, as JSON
	prompt   phrase // what follows the user's text, with the generation prompt
}

func (sc *scene) request(more ...chat.Message) *chat.Request {
	body := `{"messages": [{"role": "user", "content": "` + askWord + `"}]`
	if sc.variable != "" {
		body += `, "chat_template_kwargs": {` + sc.variable + `}`
	}
	if sc.tools {
		const tool = `{"type": "function", "function": {"name": %q, "description": "Does it.", "parameters": ` + parameters + `}}`
		body += fmt.Sprintf(`, "tools": [`+tool+`, `+tool+`]`, firstName, secondName)
	}
	r := probe.Request(body + "}")
	r.Messages = append(r.Messages, more...)
	r.NoGenerationPrompt = len(more) > 0
	return r
}

// A study is what the learning of one grammar shares.
type study struct {
	*probe.Subject
	*lexer
}

// tail returns what a request's prompt has after the user's first message.
func (s *study) tail(r *chat.Request) (string, error) {
	text, err := s.Render(r)
	if err != nil {
		return "", err
	}
	i := strings.LastIndex(text, askWord)
	if i < 0 {
		return "", errors.New("the question is lost")
	}
	return text[i+len(askWord):], nil
}

// show returns how a scene goes on with these messages, or nothing if it cannot.
func (s *study) show(sc *scene, more ...chat.Message) string {
	r := sc.request(more...)
	text, err := s.tail(r)
	if errors.Is(err, chat.ErrUnsupported) { // what the template cannot show whole, it may show in part
		r.Verbatim = true
		text, _ = s.tail(r)
	}
	return text
}

// newScene returns nil if the template fails on it.
func (s *study) newScene(tools bool, variable string) *scene {
	sc := &scene{tools: tools, variable: variable}
	text, err := s.tail(sc.request())
	if err != nil {
		return nil
	}
	sc.prompt = s.phrase(text)
	return sc
}

// plainScenes returns those with no variable set, the one with tools first.
func (s *study) plainScenes() []*scene {
	return slices.DeleteFunc([]*scene{s.newScene(true, ""), s.newScene(false, "")}, func(sc *scene) bool { return sc == nil })
}

// maxVariables bounds the probes for a template that takes very many.
const maxVariables = 24

// variables returns the names that a request may set in chat_template_kwargs.
func (s *study) variables() (names []string) {
	given := []string{"messages", "tools", "documents", "add_generation_prompt", "raise_exception", "strftime_now", "namespace", "range", "dict"}
	for _, v := range s.Tree.Kids[1:] {
		if _, isToken := s.Tokens[v.Text]; !isToken && !slices.Contains(given, v.Text) && !strings.HasSuffix(v.Text, "_token") {
			names = append(names, v.Text)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	return names[:min(len(names), maxVariables)]
}

func rank(variable string) int {
	if speaksOfReasoning(variable) {
		return 0
	}
	return 1
}

func speaksOfReasoning(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "think") || strings.Contains(text, "thought") || strings.Contains(text, "reason")
}

// variedScenes returns those in which one variable changes the generation prompt, or makes the
// template write reasoning.
func (s *study) variedScenes(base *scene) (found []*scene) {
	prompts := []phrase{base.prompt}
	reasons := s.showsReasoning(base)
	for _, name := range s.variables() {
		values := []string{"true", "false"}
		if speaksOfReasoning(name) {
			values = append(values, `"high"`, `"thinking"`, `"enabled"`)
		}
		for _, value := range values {
			sc := s.newScene(base.tools, strconv.Quote(name)+": "+value)
			if sc == nil {
				continue
			}
			isNew := !slices.ContainsFunc(prompts, sc.prompt.equals)
			if isNew || !reasons && speaksOfReasoning(name) && s.showsReasoning(sc) {
				found = append(found, sc)
				prompts = append(prompts, sc.prompt)
				reasons = reasons || s.showsReasoning(sc)
			}
		}
	}
	return found
}

func (s *study) showsReasoning(sc *scene) bool {
	call := chat.ToolCall{ID: plainID(0), Name: firstName, Arguments: oneArgument}
	return strings.Contains(s.show(sc, chat.Assistant(contentWord, reasoningWord)), reasoningWord) ||
		strings.Contains(s.show(sc, chat.Assistant("", reasoningWord, call)), reasoningWord)
}

const oneArgument = `{"` + firstKey + `": "` + valueWord + `"}`

// plainID returns an id that every template accepts.
func plainID(i int) string { return "iqd00000" + string(rune('a'+i)) }

func result(call chat.ToolCall) chat.Message {
	return chat.Message{Role: "tool", Content: resultWord, Members: []chat.Member{
		{Name: "tool_call_id", Value: chat.Text(call.ID)},
		{Name: "name", Value: chat.Text(call.Name)},
	}}
}
