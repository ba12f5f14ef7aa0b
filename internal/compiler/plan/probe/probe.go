// Package probe lets the plan learn a chat template's ways by rendering it, with the code that
// users will run.
package probe

import (
	"errors"
	"fmt"
	"time"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A Subject is one template under study. It renders every request, with tools or without.
type Subject struct {
	Tree      *jinja.Node       // as parsed
	Tokens    map[string]string // the configured ones, such as eos_token
	Settings  *spec.Settings
	Tokenizer *tok.Tokenizer
	ForTools  bool // this is the second template, for requests with tools

	// Ways is what has been learnt so far.
	Ways chatfmt.Ways

	unit     *unit.Unit
	trees    []byte
	chat     *chat.Template
	runnable *jinja.Node
	runaway  error
}

// maxSteps is far less than a request may take, since a study renders hundreds of probes.
const maxSteps = 1 << 18

// New returns a subject of which nothing is known. tokens is the block of configured tokens.
// Until its study ends, m.Chat is the subject's.
func New(u *unit.Unit, m *engine.Model, s *spec.Settings, tokens, tree *jinja.Node) *Subject {
	root := jinja.Node{Op: jinja.Block, Kids: []jinja.Node{*tokens, *tree}}
	root.Kids[1].M = maxSteps
	subject := &Subject{
		Tree:      tree,
		Tokens:    map[string]string{},
		Settings:  s,
		Tokenizer: &tok.Tokenizer{Impl: m},
		unit:      u,
		trees:     root.Encode(),
	}
	for _, token := range tokens.Kids {
		subject.Tokens[token.Text] = token.Kids[0].Text
	}
	subject.Apply()
	return subject
}

// Apply makes Chat and Render follow Ways as it is now.
func (s *Subject) Apply() {
	stored := chatfmt.Chat{Trees: s.trees, Ways: []chatfmt.Ways{s.Ways}}
	s.Tokenizer.Impl.Engine().Chat = stored.Pack()
	s.chat = &chat.Template{Tokenizer: s.Tokenizer}
}

// Chat returns the template as users would have it. It holds until the next Apply.
func (s *Subject) Chat() *chat.Template { return s.chat }

// Request reads a probe from the JSON of a request's body. Its clock is fixed, so that a plan is
// the same on every day.
func Request(body string) *chat.Request {
	r := &chat.Request{Now: clock()}
	if err := r.UnmarshalJSON([]byte(body)); err != nil {
		panic(fmt.Sprintf("probe: %v in %s", err, body))
	}
	return r
}

// Render returns a probe's prompt. Once the template has passed a limit, every probe fails at once.
func (s *Subject) Render(r *chat.Request) (string, error) {
	if s.runaway != nil {
		return "", s.runaway
	}
	text, err := s.chat.Render(r)
	if e, ok := errors.AsType[*chat.Error](err); ok && e.Limit {
		s.runaway = err
	}
	return text, err
}

// Run returns the prompt for exactly these variables, with none of a request's adaptation. Like
// Render, it fails at once after the template has passed a limit.
func (s *Subject) Run(variables jinja.Value) (text string, err error) {
	if s.runaway != nil {
		return "", s.runaway
	}
	if s.runnable == nil {
		root, err := jinja.Decode(s.trees)
		if err != nil {
			return "", err
		}
		s.runnable = &root.Kids[1]
	}
	lookUp := func(name string) jinja.Value {
		if token, ok := s.Tokens[name]; ok {
			return jinja.Trusted(token)
		}
		return variables.Get(name)
	}
	e := jinja.Render(s.runnable, lookUp, clock(), nil, func(t *jinja.Text) { text = string(t.Bytes) })
	if e == nil {
		return text, nil
	}
	err = &chat.Error{Message: e.Message, Raised: e.Raised, Line: e.Line, Limit: e.Limit}
	if e.Limit {
		s.runaway = err
	}
	return "", err
}

func clock() time.Time { return time.Date(2025, 1, 2, 3, 4, 5, 0, time.UTC) }

// Note records a line for `tokgen inspect`.
func (s *Subject) Note(topic, text string) {
	if s.ForTools {
		text = "with tools: " + text
	}
	s.unit.Note(topic, text)
}

// Amend is Note for a line that takes the place of the last one, if that has the same topic.
func (s *Subject) Amend(topic, text string) {
	if last := len(s.unit.Facts) - 1; last >= 0 && s.unit.Facts[last].Topic == topic {
		s.unit.Facts = s.unit.Facts[:last]
	}
	s.Note(topic, text)
}
