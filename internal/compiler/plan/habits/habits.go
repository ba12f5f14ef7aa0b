// Package habits learns how a chat template wants its requests. It renders small chats in which each
// text is a word that no template has, and sees which of them come out, and how.
package habits

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/probe"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// Learn fills s.Ways.Requests.
func Learn(s *probe.Subject) {
	l := learner{subject: s, Habits: &s.Ways.Requests, members: map[string]bool{}}
	words := map[string]bool{}
	l.gather(s.Tree, words)
	l.Words = slices.Sorted(maps.Keys(words))
	if !l.learnBasics() {
		l.Lacks = chatfmt.Everything
		s.Note("chat", "the template does not write a user's plain message, so each request is checked in full")
		return
	}
	// Each step's probes follow what the earlier ones have found.
	l.learnTextKey()
	l.learnForms(chatfmt.OfSystem, chatfmt.OfAssistant)
	l.learnTools()
	l.learnCalls()
	l.learnRoles()
	l.learnForms(chatfmt.OfSystem, chatfmt.OfUser, chatfmt.BesideCalls, chatfmt.OfResult)
	l.learnJSONResults()
	l.learnMedia()
	l.learnReasoning()
	l.learnText()
	l.learnDocuments()
	l.note()
}

type learner struct {
	*chatfmt.Habits
	subject *probe.Subject
	members map[string]bool // that the template may read of anything
	// These are set if the template fails on any request that has none.
	needsTools, needsSystem bool
}

var word = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{1,31}$`)

func (l *learner) gather(n *jinja.Node, words map[string]bool) {
	if n.Op == jinja.StringConst && word.MatchString(n.Text) {
		words[n.Text] = true
		l.members[n.Text] = true
	}
	if n.Op == jinja.Attr {
		l.members[n.Text] = true
	}
	for i := range n.Kids {
		l.gather(&n.Kids[i], words)
	}
}

// learnBasics finds a way to have a user's message written, and reports whether there is one.
func (l *learner) learnBasics() bool {
	for _, needs := range []struct{ list, tools, system bool }{{}, {list: true}, {system: true}, {list: true, tools: true}} {
		l.Tools.NeedsList, l.needsTools, l.needsSystem = needs.list, needs.tools, needs.system
		for _, content := range []struct {
			form chatfmt.Form
			key  string
		}{{chatfmt.OnlyText, ""}, {chatfmt.OnlyParts, ""}, {chatfmt.OnlyParts, "content"}} {
			l.TextKey = content.key
			for slot := range l.Forms {
				l.Forms[slot] = content.form
			}
			if l.render(l.user(question)).has(question) {
				return true
			}
		}
	}
	*l.Habits = chatfmt.Habits{Words: l.Words}
	return false
}

func (l *learner) lackUnless(works bool, f chatfmt.Feature) {
	if !works {
		l.Lacks |= f
	}
}

func (l *learner) learnDocuments() {
	documents := object{"documents": []object{{"title": other, "text": first, "doc_id": 1}}}
	if !l.Tools.NeedsList && l.run(documents, l.user(question)) == "" {
		// It may loop over the tools where it writes the documents.
		l.Tools.NeedsList = l.run(object{"tools": []object{}}, l.user(question)) == l.render(l.user(question))
	}
	l.lackUnless(l.run(documents, l.user(question)).has(first), chatfmt.Documents)
}

// note says what a user of `tokgen inspect` would otherwise learn from an error.
func (l *learner) note() {
	var has, lacks []string
	add := func(name string, works bool) {
		if works {
			has = append(has, name)
		} else {
			lacks = append(lacks, name)
		}
	}
	add("a system message", l.Lacks&chatfmt.SystemRole == 0)
	add("tools", l.Lacks&chatfmt.Tools == 0)
	add("tool calls", l.Lacks&chatfmt.Calls == 0)
	add("tool results", l.Lacks&chatfmt.ResultRole == 0)
	add("reasoning", len(l.Reasoning) > 0 || l.ReasoningIsPart)
	add("documents", l.Lacks&chatfmt.Documents == 0)
	for kind, name := range [...]string{"images", "audio", "video", "files"} {
		add(name, l.Media[kind].Type != "")
	}
	if len(has) > 0 {
		l.subject.Note("chat", "a request may have "+strings.Join(has, ", "))
	}
	if len(lacks) > 0 {
		l.subject.Note("chat", "there is no place for "+strings.Join(lacks, ", "))
	}
}
