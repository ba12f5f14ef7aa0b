package grammar

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// What the proof sends through the template. It has what parsers take for syntax.
const (
	hardContent   = contentWord + ` a<b, {"c": [1]} é` + "\n\n - d)."
	hardReasoning = reasoningWord + " if x<y:\n  f('z')."
	hardStrings   = `"kqa": "a \"b\" 'c' <d> & {e}, f)\n\tg\\h é船", "kqb": "00501", "kqc": "null"`
	quotedStrings = `{"kqa": "\"a\"", "kqb": "'b"}`
	otherKinds    = `"kqd": -9007199254740993, "kqe": 1.5, "kqf": false, "kqg": ["x", "y, ]"], "kqh": {"x": "}", "y": [true, 2]}`
)

// proveTexts renders replies without calls, and reads them back.
func (s *study) proveTexts(sc *scene, f frame) error {
	for _, m := range []chat.Message{chat.Assistant(hardContent, ""), chat.Assistant(hardContent, hardReasoning)} {
		if err := s.prove(sc, f, m); err != nil {
			return err
		}
	}
	return nil
}

func (s *study) proveCalls(sc *scene, f frame, form *callForm) error {
	rich := form.call(0, "{"+hardStrings+", "+otherKinds+"}")
	for _, m := range []chat.Message{
		chat.Assistant("", "", form.call(0, oneArgument)),
		chat.Assistant("", "", form.call(0, "{"+hardStrings+"}")),
		chat.Assistant("", "", form.call(0, quotedStrings)),
		chat.Assistant("", "", rich),
		chat.Assistant("", "", form.call(0, "{}"), form.call(1, rich.Arguments), form.call(2, oneArgument)),
		chat.Assistant("", hardReasoning, rich),
		chat.Assistant(hardContent, "", rich, form.call(1, oneArgument)),
		chat.Assistant(hardContent, hardReasoning, rich),
	} {
		if err := s.prove(sc, f, m); err != nil {
			return err
		}
	}
	return nil
}

// prove reads one message back, as text and as ids. It passes if the template does not write it.
func (s *study) prove(sc *scene, f frame, m chat.Message) error {
	history := s.show(sc, m)
	want := shown(m, history)
	if want.Content == "" && len(want.ToolCalls()) == 0 {
		return nil
	}
	text := s.replyIn(history, sc, f)
	p, err := s.Chat().NewParser(sc.request())
	if err != nil {
		return err
	}
	if _, err := p.AppendText(nil, text); err != nil {
		return err
	}
	p.Flush(nil)
	readings := []chat.Message{p.Message()}
	ids := s.Tokenizer.With(tok.Options{ParseSpecial: true}).Encode(text)
	if decoded, _ := s.Tokenizer.Decode(ids); decoded == text {
		got, err := s.Chat().Parse(sc.request(), ids)
		if err != nil {
			return err
		}
		readings = append(readings, got)
	}
	for _, got := range readings {
		if fault := difference(got, want); fault != "" && !s.writesAlike(sc, got, want, history) {
			return fmt.Errorf("%s when %s is read back", fault, describe(want))
		}
	}
	return nil
}

// shown returns the parts of a message that its rendering has.
func shown(m chat.Message, history string) chat.Message {
	keep := func(text, word string) string {
		if strings.Contains(history, word) {
			return text
		}
		return ""
	}
	var made []chat.ToolCall
	for _, call := range m.ToolCalls() {
		if !strings.Contains(history, call.Name) {
			break
		}
		made = append(made, call)
	}
	return chat.Assistant(keep(m.Content, contentWord), keep(m.Reasoning(), reasoningWord), made...)
}

// replyIn returns what the model would have written after a scene's prompt to make this history.
func (s *study) replyIn(history string, sc *scene, f frame) string {
	written := s.phrase(history)
	n := written.shared(sc.prompt)
	rest := strings.TrimPrefix(history, strings.TrimRight(written.upTo(n).String(), spaces))
	if cut, ok := strings.CutPrefix(rest, sc.prompt.upTo(n).after); ok {
		rest = cut
	} else if n == sc.prompt.len() {
		rest = strings.TrimLeft(rest, spaces)
	}
	for _, lead := range f.leads {
		if sc.prompt.hasSuffix(lead) && !strings.Contains(rest, f.shut.last().text) {
			return f.shut.String() + strings.TrimLeft(rest, spaces)
		}
	}
	if n < sc.prompt.len() && !strings.HasPrefix(strings.TrimLeft(rest, spaces), f.shut.squeezed()) {
		return s.reopen(sc, f, n, strings.TrimLeft(rest, spaces))
	}
	return rest
}

// reopen is for a prompt that has closed the reasoning which the history goes on with.
func (s *study) reopen(sc *scene, f frame, shared int, rest string) string {
	if f.exists() && !f.open.isEmpty() && sc.prompt.upTo(shared).hasSuffix(f.open) {
		return f.open.String() + rest
	}
	return rest
}

// writesAlike reports whether a reading differs only in what the template does not keep of a text.
func (s *study) writesAlike(sc *scene, got, want chat.Message, history string) bool {
	made := got.ToolCalls()
	if callsDifference(got, want) != "" || got.Reasoning() == "" && want.Reasoning() != "" {
		return false
	}
	for i, call := range want.ToolCalls() {
		made[i].ID = call.ID
	}
	return s.show(sc, chat.Assistant(got.Content, got.Reasoning(), made...)) == history
}

func difference(got, want chat.Message) string {
	switch fault := callsDifference(got, want); {
	case fault != "":
		return fault
	case got.Reasoning() != want.Reasoning():
		return "the reasoning changes"
	case got.Content != want.Content:
		return "the content changes"
	}
	return ""
}

func callsDifference(got, want chat.Message) string {
	gotCalls, wantCalls := got.ToolCalls(), want.ToolCalls()
	if got.Incomplete() || len(gotCalls) != len(wantCalls) {
		return "a call is missed"
	}
	for i, call := range gotCalls {
		if call.Name != wantCalls[i].Name {
			return "a function's name changes"
		}
		if !reflect.DeepEqual(decode(call.Arguments), decode(wantCalls[i].Arguments)) {
			return "the arguments change"
		}
	}
	return ""
}

// decode returns nil for what is no JSON.
func decode(text string) (v any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&v) != nil {
		return nil
	}
	return v
}

func describe(m chat.Message) string {
	var parts []string
	if m.Reasoning() != "" {
		parts = append(parts, "reasoning")
	}
	if m.Content != "" {
		parts = append(parts, "content")
	}
	if n := len(m.ToolCalls()); n > 0 {
		parts = append(parts, []string{"a call", "several calls"}[min(n, 2)-1])
	}
	return "a reply with " + strings.Join(parts, " and ")
}
