// Package grammar learns how a model writes its replies.
//
// It renders replies of every shape whose parts are known words, and takes what the template
// writes between two parts as the marker that leads from one to the other (passages.go). A call is
// taken apart in the same way (calls.go). The markers become a state machine, with more edges for
// what models write and histories never show (layout.go, sections.go). That machine must then read
// back harder replies, or it is not kept (prove.go).
package grammar

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/probe"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/runtime/chat"
)

// Learn fills s.Ways.Replies.
func Learn(subject *probe.Subject) {
	s := &study{Subject: subject, lexer: newLexer(subject.Tokenizer)}
	summary, err := s.learn()
	if err != nil {
		s.Ways.Replies = chatfmt.Grammar{Refusal: err.Error()}
		summary = "cannot be read: " + err.Error()
	}
	s.Note("replies", summary)
}

// learn returns a line for `tokgen inspect`.
func (s *study) learn() (string, error) {
	scenes := s.plainScenes()
	scenes = slices.DeleteFunc(scenes, func(sc *scene) bool {
		return !strings.Contains(s.show(sc, chat.Assistant(contentWord, "")), contentWord)
	})
	if len(scenes) == 0 {
		return "", errors.New("the template does not write a question and its answer")
	}
	scenes = append(scenes, s.variedScenes(scenes[0])...)
	form, callsErr := s.findCallForm(scenes[0])
	if callsErr == nil && form != nil {
		var summary string
		if summary, callsErr = s.attempt(scenes, form); callsErr == nil {
			return summary, nil
		}
	}
	if callsErr != nil && !scenes[0].tools {
		return "", callsErr // the tools are in a request's text, so any reply may have calls
	}
	summary, err := s.attempt(scenes, nil)
	if callsErr == nil {
		return summary + "; the template writes no calls, so any are left in the content", err
	}
	s.Ways.Replies.CallsRefusal = callsErr.Error()
	return summary + "; refused for a request with tools: " + callsErr.Error(), err
}

// attempt builds a grammar and proves it. form is nil for one without calls.
func (s *study) attempt(scenes []*scene, form *callForm) (summary string, err error) {
	var all []sighting
	for _, sc := range scenes {
		all = append(all, s.watch(sc, form))
	}
	l := s.newLayout(all, s.findFrame(all))
	b := newBuilder(s.lexer, l)
	summary = "content"
	if l.frame.exists() {
		summary += ", reasoning up to " + strconv.Quote(brief(l.frame.shut))
	}
	if c := findChannels(l, form); c != nil {
		c.build(b)
		summary = "content, reasoning and calls, as messages with channels"
	} else {
		b.addTexts()
		if form != nil {
			s.addForms(b, form)
			b.addResumption(form.resumption())
			summary += fmt.Sprintf(", calls as %v", form)
		} else {
			b.addBroken(s.callTokens())
		}
	}
	if form != nil {
		b.grammar.IDLength = form.idLength()
	}
	s.Ways.Replies = b.finish()
	s.Apply()
	for _, sc := range scenes {
		err = cmp.Or(err, s.proveTexts(sc, l.frame))
		if form != nil && sc.tools == form.scene.tools {
			err = cmp.Or(err, s.proveCalls(sc, l.frame, form))
		}
	}
	return summary, err
}

// addForms adds the usual form of call, and any that the template has for built-in tools.
func (s *study) addForms(b *builder, usual *callForm) {
	if form := s.findBuiltInForm(usual); form != nil {
		own := s.newLayout([]sighting{s.watch(form.scene, form)}, b.frame)
		for _, tail := range own.between(calls, end) {
			b.stops = addPhrase(b.stops, tail)
		}
		b.addEnds()
		b.addCalls(form, own.passages)
		// Models put that form's marker before the usual one too.
		for _, marker := range own.between(start, calls) {
			for _, p := range b.between(start, calls) {
				b.passages.add(start, calls, marker.plus(p))
			}
		}
	}
	b.addCalls(usual, b.passages)
	b.addBroken(b.between(start, calls))
}

// findBuiltInForm looks for a variable that lists the tools whose calls are written as Python.
func (s *study) findBuiltInForm(usual *callForm) *callForm {
	if usual.tagged != nil {
		return nil
	}
	for _, name := range s.variables() {
		sc := *usual.scene
		sc.variable = fmt.Sprintf("%q: [%q]", name, firstName)
		if !strings.Contains(s.show(&sc, chat.Assistant("", "", usual.call(0, oneArgument))), firstKey+"=") {
			continue
		}
		if form, err := s.findCallForm(&sc); err == nil && form != nil && form.tagged != nil {
			return form
		}
	}
	return nil
}

// callTokens returns the control tokens whose names say that they are for calls.
func (s *study) callTokens() (tokens []phrase) {
	for _, text := range slices.Sorted(maps.Keys(s.controls)) {
		if strings.Contains(strings.ToLower(text), "call") && len(tokens) < maxPrefixes {
			tokens = append(tokens, s.phrase(text))
		}
	}
	return tokens
}
