// Package response compiles a response_template, in which a model's publisher describes its replies.
package response

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/plan/probe"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/format/responsefmt"
	"github.com/tokgen/tokgen/internal/reply/regions"
)

// Learn fills s.Ways.Response, if the settings have a template that can be followed. Otherwise
// replies are read by the grammar in s.Ways.Replies, as far as that is proven.
func Learn(s *probe.Subject) {
	if s.Settings.Response == "" {
		return
	}
	r, err := Compile(s.Settings.Response)
	if err == nil && s.Settings.TemplateIsGiven && !isAnchored(s, r) {
		err = errors.New("response_template: the given chat template does not write its start anchor")
	}
	if err != nil {
		s.Note("replies", "the configuration is not followed: "+err.Error())
		for _, refusal := range []*string{&s.Ways.Replies.Refusal, &s.Ways.Replies.CallsRefusal} {
			if *refusal != "" {
				*refusal += "; and " + err.Error()
			}
		}
		return
	}
	findTokens(s, r)
	s.Ways.Response = r
	derived := s.Ways.Replies
	s.Ways.Replies = chatfmt.Grammar{LateID: derived.LateID, IDLength: derived.IDLength}
	s.Amend("replies", "as the configuration's response_template says")
}

// isAnchored tells a chat template that the response_template was written for from one of another format.
func isAnchored(s *probe.Subject, r *responsefmt.Template) bool {
	prompt, err := s.Render(probe.Request(`{"messages":[{"role":"user","content":"Hi"}]}`))
	return err != nil || regions.HasAnchor(r, prompt)
}

// findTokens fills r.Controls and r.Stops.
func findTokens(s *probe.Subject, r *responsefmt.Template) {
	t := s.Tokenizer
	stops := t.StopIDs()
	// Many configurations do not list the token that ends a turn.
	chat, _ := s.Render(probe.Request(`{"add_generation_prompt":false,
		"messages":[{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"}]}`))
	chat = strings.TrimSpace(chat)
	for id, text := range t.Vocabulary() {
		if !t.IsControl(id) || text == "" || !utf8.ValidString(text) {
			continue
		}
		r.Controls = append(r.Controls, text)
		if slices.Contains(stops, id) || strings.HasSuffix(chat, text) {
			r.Stops = append(r.Stops, text)
		}
	}
	slices.Sort(r.Controls)
	r.Controls = slices.Compact(r.Controls)
}
