// Package turns learns where a chat template puts what the assistant wrote.
//
// A rendering tells which bytes were written for each of the assistant's messages. Probes with
// planted words show how such a turn starts (heads.go) and ends (ends.go), and further ones
// prove the masks that this gives (proof.go).
package turns

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/probe"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

const topic = "masks"

// Learn fills s.Ways.Turns.
func Learn(s *probe.Subject) {
	if hasGeneration(*s.Tree) {
		s.Ways.Turns.Marked = true
		s.Note(topic, "from the template's generation blocks")
		return
	}
	l := learner{Subject: s}
	if err := l.learn(); err != nil {
		l.turns = chatfmt.Turns{Doubts: []chatfmt.Doubt{{Why: err.Error()}}}
	}
	s.Ways.Turns = l.turns
	l.report()
}

func hasGeneration(n jinja.Node) bool {
	return n.Op == jinja.Generation || slices.ContainsFunc(n.Kids, hasGeneration)
}

// A learner studies one template. Until it applies its turns, masks are whole turns.
type learner struct {
	*probe.Subject
	turns   chatfmt.Turns
	base    script // the least that the template wants of any chat
	runaway error  // the template has passed a limit, which may take seconds each time
}

func (l *learner) learn() error {
	if err := l.findBase(); err != nil {
		return err
	}
	l.learnLastApart()
	l.learnHeads()
	if len(l.turns.Heads) == 0 {
		return errors.New("the template does not write the assistant's messages in a loop over messages")
	}
	l.learnEnds()
	l.learnFirstTurnsHeads()
	if err := l.prove(); err != nil {
		return err
	}
	return l.runaway
}

// findBase tries plain chats until the template renders one with its reply.
func (l *learner) findBase() (err error) {
	var texts []string
	for _, name := range l.variables() {
		texts = append(texts, quote(name)+`: "text"`)
	}
	for _, l.base = range []script{
		{}, {parts: true}, {tools: true}, {system: true}, {system: true, tools: true}, {tools: true, parts: true},
		{documents: true}, {needs: strings.Join(texts, ", ")},
	} {
		l.base.tools = l.base.tools || l.ForTools
		r := l.script("uau").request()
		for _, r.Verbatim = range []bool{false, true} {
			text, fault := l.Render(r)
			switch {
			case fault == nil && strings.Contains(lower(text), word('a', 1)):
				return nil
			case fault == nil:
				err = errors.New("the template leaves out the assistant's text")
			case err == nil && r.Verbatim:
				err = errors.New("the template fails on a plain chat: " + strings.TrimPrefix(fault.Error(), "chat: "))
			}
		}
	}
	return err
}

// variables returns the names that a request may give the template, up to maxVariants.
func (l *learner) variables() (names []string) {
	others := []string{"messages", "tools", "documents", "add_generation_prompt", "raise_exception", "strftime_now", "namespace", "range", "dict"}
	for _, v := range l.Tree.Kids[1:] {
		if !strings.HasSuffix(v.Text, "_token") && !slices.Contains(others, v.Text) && len(names) < maxVariants {
			names = append(names, v.Text)
		}
	}
	return names
}

func (l *learner) learnLastApart() {
	_, inLoop := l.turn(l.script("uau"), 1)
	if _, lastInLoop := l.turn(l.script("ua"), 1); inLoop && !lastInLoop {
		l.turns.LastApart = true
		l.apply()
	}
}

func (l *learner) apply() {
	l.Ways.Turns = l.turns
	l.Apply()
}

func (l *learner) report() {
	t := &l.turns
	for _, doubt := range t.Doubts {
		if doubt.Shape == 0 {
			l.Note(topic, "none: "+doubt.Why)
			return
		}
	}
	start := "has no header"
	if header := t.Heads[0].Text; header != "" {
		start = "starts after " + strconv.Quote(header)
	}
	var ends []string
	for _, e := range t.Ends {
		ends = append(ends, strconv.Quote(e.Text))
	}
	for _, closer := range t.Closers {
		ends = append(ends, strconv.Quote(closer))
	}
	end := "has no end marker"
	if len(ends) > 0 {
		end = "ends with " + strings.Join(slices.Compact(slices.Sorted(slices.Values(ends))), " or ")
	}
	l.Note(topic, "derived: a reply "+start+" and "+end)
	for _, doubt := range t.Doubts {
		l.Note(topic, "none for some chats: "+doubt.Why)
	}
}
