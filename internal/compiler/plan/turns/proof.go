package turns

import (
	"errors"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/runtime/tok"
)

// proofs go from plain chats to involved ones, so that a doubt names no more than it must.
var proofs = []string{
	"ua", "uau", "uaua", "uauauau", "suaua", "ur", "urur", "unun", "uaa", "uaau", "au", "aua", "saua", "uasua",
	"uc", "uct", "ucta", "uetau", "udtta", "uctcta", "uctauctau", "uftfta", "suftrur",
}

// prove adds a doubt for each kind of chat that gets a wrong mask.
func (l *learner) prove() error {
	l.apply()
	for _, letters := range proofs {
		s := l.script(letters)
		for _, s.prompt = range []bool{false, true} {
			if err := l.proveOn(s); err != nil {
				return err
			}
		}
	}
	for _, letters := range []string{"uaua", "suaua", "aua", "saua"} {
		s := l.script(letters)
		s.tools = true
		if err := l.proveOn(s); err != nil {
			return err
		}
	}
	return nil
}

func (l *learner) proveOn(s script) error {
	shape := s.shape() &^ l.base.shape()
	if slices.ContainsFunc(l.turns.Doubts, func(d chatfmt.Doubt) bool { return shape&d.Shape == d.Shape }) {
		return nil
	}
	why := l.fault(s)
	if why == "" {
		return nil
	}
	if shape == 0 {
		return errors.New(why)
	}
	why = "in a chat with " + describe(shape) + ", " + why
	l.turns.Doubts = append(l.turns.Doubts, chatfmt.Doubt{Shape: shape, Why: why})
	l.apply()
	// Adapting a request may change its shape.
	if _, err := l.render(s); err == nil {
		return errors.New(why)
	}
	return nil
}

// fault says what is wrong with a probe's mask, if anything.
func (l *learner) fault(s script) string {
	p, err := l.render(s)
	if errors.Is(err, errRefused) {
		return ""
	}
	if err != nil {
		return "a turn of the assistant starts or ends unlike the others"
	}
	for _, at := range anyWord.FindAllStringIndex(p.folded, -1) {
		inside := slices.ContainsFunc(p.spans, func(span tok.Span) bool { return span.Start <= at[0] && at[1] <= span.End })
		outside := !slices.ContainsFunc(p.spans, func(span tok.Span) bool { return span.Start < at[1] && at[0] < span.End })
		switch word := p.folded[at[0]:at[1]]; {
		case replyWord.MatchString(word) && !inside:
			return "the template writes a reply outside the turn of its message"
		case word[2] == 'n' && !outside:
			return "the assistant's name cannot be told from its reply"
		case !replyWord.MatchString(word) && !outside:
			return "the template writes another role's text within the assistant's turn"
		}
	}
	asked := strings.LastIndex(p.folded, word('u', len(s.letters)-1))
	if n := len(p.spans); asked >= 0 && n > 0 && p.spans[n-1].End > asked {
		return "what follows the user's last message cannot be told from a reply"
	}
	return ""
}

func (s script) shape() (shape chatfmt.Shape) {
	roles := strings.Map(func(letter rune) rune {
		if strings.ContainsRune("sut", letter) {
			return letter
		}
		return 'a'
	}, s.letters)
	for thing, has := range map[chatfmt.Shape]bool{
		chatfmt.HasSystem:    s.system || strings.Contains(roles, "s"),
		chatfmt.HasCalls:     strings.ContainsAny(s.letters, "cdef"),
		chatfmt.HasResults:   strings.Contains(roles, "t"),
		chatfmt.HasReasoning: strings.ContainsAny(s.letters, "rf"),
		chatfmt.HasName:      strings.Contains(s.letters, "n"),
		chatfmt.HasRepeat:    strings.Contains(roles, "aa"),
		chatfmt.HasOpening:   strings.HasPrefix(strings.TrimPrefix(roles, "s"), "a"),
		// A chat with calls is laid out alike whether or not it offers tools.
		chatfmt.HasTools: s.tools && !strings.ContainsAny(s.letters, "cdef"),
	} {
		if has {
			shape |= thing
		}
	}
	return shape
}

func describe(shape chatfmt.Shape) string {
	var things []string
	for i, thing := range []string{
		"a system message", "tools", "tool calls", "tools' results", "reasoning", "a named assistant",
		"two replies in a row", "a reply before any user's message",
	} {
		if shape>>i&1 != 0 {
			things = append(things, thing)
		}
	}
	return strings.Join(things, " and ")
}
