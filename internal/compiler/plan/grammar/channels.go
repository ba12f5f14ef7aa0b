package grammar

import (
	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// channels is a reply made of messages, whose headers name a channel and a recipient in any order.
type channels struct {
	tag       phrase // stands before a channel's name
	reasoning phrase // that, and the name of the channel for reasoning
	body      phrase // ends a header
	next      phrase // starts the header of a further message
	recipient phrase // stands before a function's name
}

// findChannels returns nil unless reasoning, content and calls have headers of one shape.
func findChannels(l *layout, form *callForm) *channels {
	open := l.frame.open
	if form == nil || form.object != nil || form.tagged != nil || len(form.fields) != 2 || open.len() != 3 {
		return nil
	}
	c := &channels{tag: open.upTo(1), reasoning: open.upTo(2), body: open.from(2)}
	header := form.phrase(form.sample[form.fields[0].to:form.fields[1].from])
	if !c.tag.hasTag() || !c.body.hasTag() || !header.hasPrefix(c.tag) || !header.hasSuffix(c.body) {
		return nil
	}
	for _, p := range l.between(start, content) {
		if n := p.len() - open.len(); n > 0 && p.from(n).hasPrefix(c.tag) {
			c.next = p.upTo(n)
		}
	}
	for _, p := range l.between(start, calls) {
		if !p.hasTag() {
			c.recipient = p
		}
	}
	if c.next.isEmpty() || c.recipient.len() < 2 {
		return nil
	}
	return c
}

func (c *channels) build(b *builder) {
	between := b.addRest() // two messages
	header, reasoningHeader, callHeader := b.addRest(), b.addRest(), b.add(chatfmt.Gap)
	name, arguments := b.add(chatfmt.Name), b.add(chatfmt.Arguments)
	arguments.Commits = true
	arguments.Next = between.number
	anyTag := chatfmt.Atom{Kind: chatfmt.Tag}
	// A function's name follows the recipient's namespace, and that of a built-in tool has none.
	recipients := []phrase{c.recipient, c.recipient.upTo(2)}

	for _, s := range []*state{b.opening, between, header, reasoningHeader} {
		e := passes
		if s == b.opening || s == between {
			e = opens
		}
		s.on(c.next, header, e)
		s.on(c.reasoning, reasoningHeader, e)
		s.onAtoms(header, withAtoms(e, append(c.tag.atoms(), anyWord)...))
		for _, recipient := range recipients {
			s.on(recipient, name, e)
		}
		if s == header || s == reasoningHeader { // a message to its own writer is no call
			s.on(recipients[1].plus(c.next.from(c.next.len()-1)), s, ahead(passes, anyTag))
		}
	}
	for s, to := range map[*state]*state{header: b.content, reasoningHeader: b.reasoning, callHeader: arguments} {
		e := settles
		if to == arguments {
			e = passes
		}
		s.on(c.body, to, e)
		s.on(c.tag, s, passes)
		s.onAtoms(s, withAtoms(passes, anyTag, anyWord))
	}
	// The type of the arguments may stand anywhere after the channel.
	for _, s := range []*state{header, reasoningHeader} {
		s.on(b.phrase("json"), s, passes)
	}
	callHeader.onAtoms(callHeader, withAtoms(passes, anyWord))
	name.onAtoms(callHeader, ahead(passes, anyTag))
	name.onAtoms(callHeader, ahead(passes, chatfmt.Atom{Kind: chatfmt.Space}))

	b.reasoning.on(b.frame.shut, between, settles)
	b.content.on(b.frame.shut, between, settles)
	for _, p := range append(b.ends(), b.between(calls, end)...) {
		for _, s := range []*state{b.content, b.reasoning, between} {
			s.on(p, between, settles)
		}
	}
	between.on(b.frame.shut, between, settles)
	for _, s := range []*state{b.content, b.reasoning} { // a message may lack its end
		s.onAtoms(between, ahead(settles, c.next.atoms()...))
		s.onAtoms(between, ahead(settles, c.tag.atoms()...))
	}
	b.addLeads()
}

func withAtoms(e chatfmt.Edge, atoms ...chatfmt.Atom) chatfmt.Edge {
	e.Atoms = atoms
	return e
}
