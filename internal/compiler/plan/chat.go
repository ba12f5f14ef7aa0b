package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/grammar"
	"github.com/tokgen/tokgen/internal/compiler/plan/habits"
	"github.com/tokgen/tokgen/internal/compiler/plan/probe"
	"github.com/tokgen/tokgen/internal/compiler/plan/response"
	"github.com/tokgen/tokgen/internal/compiler/plan/turns"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/jinja/parse"
)

// parseChat returns the chat templates as package chat wants them: a block of the configured tokens, each a
// keyword with its text, then the default template and any for tools. It also returns the texts
// that they spell out. A fault in the source's own is left in u, for those who want a chat.
func parseChat(u *unit.Unit, t *spec.Tokenizer) (*jinja.Node, []string, error) {
	s := &t.Settings
	root := jinja.Node{Op: jinja.Block, Kids: []jinja.Node{{Op: jinja.Block}}}
	tokens := map[string]string{}
	maps.Copy(tokens, s.Tokens)
	var literals []string
	var fault error
	for _, template := range s.Templates {
		tree, err := parseTemplate(template.Text, s.TemplateIsGiven)
		if err == nil {
			literals = append(literals, parse.Literals(&tree)...)
			root.Kids = append(root.Kids, tree)
			err = supplyTokens(tokens, &tree, t)
		} else {
			literals = append(literals, template.Text)
		}
		if err != nil && fault == nil {
			fault = fmt.Errorf("%s: %w", template.Origin, err)
		}
	}
	switch {
	case fault != nil && s.TemplateIsGiven:
		return nil, nil, fault
	case len(s.Templates) == 0 || s.NoChat:
		return nil, literals, nil
	case fault != nil:
		u.ChatErr = fault
		return nil, literals, nil //nolint:nilerr // it is in u
	}
	for _, name := range slices.Sorted(maps.Keys(tokens)) {
		root.Kids[0].Kids = append(root.Kids[0].Kids, jinja.Node{Op: jinja.Keyword, Text: name, Kids: []jinja.Node{{Op: jinja.StringConst, Text: tokens[name]}}})
	}
	return &root, literals, nil
}

// Study learns the ways of the templates that root has, and stores both in m, which is whole but for that.
func Study(u *unit.Unit, m *engine.Model, s *spec.Settings, root *jinja.Node) {
	stored := chatfmt.Chat{Trees: root.Encode(), Source: chatSource(s, root)}
	u.Note("chat", fmt.Sprintf("the template of %s is stored in %d bytes", s.Templates[0].Origin, len(stored.Trees)))
	for i := range root.Kids[1:] {
		subject := probe.New(u, m, s, &root.Kids[0], &root.Kids[1+i])
		subject.ForTools = i > 0
		for _, learn := range []func(*probe.Subject){habits.Learn, turns.Learn, grammar.Learn, response.Learn} {
			learn(subject)
			subject.Apply()
		}
		stored.Ways = append(stored.Ways, subject.Ways)
	}
	m.Chat = stored.Pack()
}

// controlTest returns the definition of a control token for a source whose chat templates spell
// out these texts.
func controlTest(t *spec.Tokenizer, literals []string) func(spec.AddedToken) bool {
	outside := map[string]bool{}
	for _, a := range t.Added {
		outside[a.Content] = true
	}
	for _, token := range t.Model.Vocab {
		delete(outside, token.Text)
	}
	listed := map[string]bool{}
	for _, text := range t.Controls {
		listed[text] = true
	}
	spelled := strings.Join(literals, "\x00")
	return func(a spec.AddedToken) bool {
		switch {
		case a.Special || listed[a.Content] || outside[a.Content] && added.LooksLikeControl(a.Content):
			return true
		case t.Settings.Controls != nil:
			return slices.Contains(t.Settings.Controls, a.Content)
		}
		return strings.Contains(spelled, a.Content) && strings.TrimFunc(a.Content, jinja.IsSpace) != ""
	}
}

// OrdinaryControls lists the control tokens that are not special.
func OrdinaryControls(t *spec.Tokenizer) (texts []string, err error) {
	_, literals, err := parseChat(new(unit.Unit), t)
	if err != nil {
		return nil, err
	}
	isControl := controlTest(t, literals)
	for _, a := range t.Added {
		if !a.Special && isControl(a) {
			texts = append(texts, a.Content)
		}
	}
	return texts, nil
}

// roles finds the configured tokens.
func roles(t *spec.Tokenizer, m *engine.Model) (ids [format.Roles]uint32) {
	for role, name := range spec.RoleNames() {
		if id, ok := m.ID(t.Settings.Tokens[name]); ok && t.Settings.Tokens[name] != "" {
			ids[role] = id + 1
		}
	}
	return ids
}
