package grammar

import (
	"slices"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A layout is how the parts of a reply follow each other, in all the scenes together. Its passages
// from the start have no header, and none has the markers of reasoning.
type layout struct {
	passages
	frame   frame
	framing []phrase // the headers
	indent  string   // the white space between a header and content
	stops   []phrase // the tokens that end a completion, or pad one
}

func (s *study) newLayout(all []sighting, f frame) *layout {
	l := &layout{passages: passages{}, frame: f}
	for _, seen := range slices.Backward(all) {
		header := f.trimHeader(seen.header())
		l.framing = append(l.framing, header)
		for _, p := range seen.between(start, content) {
			if p.equals(header) {
				l.indent = p.after
			}
		}
	}
	for _, seen := range all {
		l.merge(seen)
	}
	ids := s.Tokenizer.StopIDs()
	if pad, ok := s.Tokenizer.RoleID(tok.PAD); ok && s.Tokenizer.IsControl(pad) {
		ids = append(ids, pad)
	}
	for _, id := range ids {
		if text, _ := s.Tokenizer.Token(id); s.phrase(text).hasTag() {
			l.stops = addPhrase(l.stops, s.phrase(text))
		}
	}
	return l
}

// trimHeader leaves out the reasoning that a header may have, since every turn does.
func (f frame) trimHeader(header phrase) phrase {
	for _, marker := range []phrase{f.open, f.shut} {
		for i := header.len() - 1; i > 0 && !marker.isEmpty(); i-- {
			// The same tag may end the user's turn, as the header's first.
			if header.from(i).hasPrefix(marker) {
				return header.upTo(i)
			}
		}
	}
	return header
}

func (l *layout) merge(seen sighting) {
	header := l.frame.trimHeader(seen.header())
	for _, from := range []part{start, reasoning, content, calls} {
		for _, to := range []part{reasoning, content, calls, end, nextTurn} {
			for _, p := range seen.between(from, to) {
				switch {
				case from == start:
					l.add(start, to, l.frame.strip(p.without(header)))
				case from == reasoning && to == calls && !p.hasPrefix(l.frame.shut):
					l.add(reasoning, calls, p)
				case from == reasoning && (to == content || to == calls):
					l.add(start, to, p.without(l.frame.shut))
				default:
					l.add(from, to, p)
				}
			}
		}
	}
}

// ends returns the markers that end a reply's text. A reply may lack the last tags of one, or all but the last.
func (l *layout) ends() (all []phrase) {
	for _, p := range l.between(content, end) {
		for i := range p.len() {
			atTag := p.units[i].isTag || i+1 < p.len() && p.units[i+1].isTag && p.upTo(i).hasTag()
			if i < maxPrefixes && atTag || i+1 == p.len() {
				all = addPhrase(all, p.upTo(i+1))
			}
		}
		if p.len() > 1 && p.last().isTag {
			all = addPhrase(all, p.from(p.len()-1))
		}
	}
	for _, p := range l.between(content, nextTurn) {
		if p.firstTag() == 0 {
			all = addPhrase(all, p.throughTag())
		}
	}
	for _, stop := range l.stops {
		stop.units = slices.Clone(stop.units)
		stop.units[0].before = l.trail()
		all = addPhrase(all, stop)
	}
	return all
}

// maxPrefixes bounds how far into a passage a reply may break off and still be whole.
const maxPrefixes = 12

func (l *layout) trail() string {
	if ends := l.between(content, end); len(ends) > 0 {
		return ends[0].before()
	}
	return ""
}

// A builder makes the machine for a layout.
type builder struct {
	*machine
	*layout
	reasoned   *state // after the reasoning
	afterCalls *state
}

func newBuilder(lex *lexer, l *layout) *builder {
	b := &builder{machine: newMachine(lex), layout: l}
	b.reasoned = b.add(chatfmt.Gap)
	b.afterCalls = b.addRest()
	return b
}

// add is the machine's. The passages are read only.
func (b *builder) add(reads chatfmt.Reads) *state { return b.machine.add(reads) }

// addTexts adds the edges into and out of reasoning and content.
func (b *builder) addTexts() {
	f := b.frame
	if f.exists() {
		b.opening.on(f.open, b.reasoning, settles)
		b.afterCalls.on(f.open, b.reasoning, settles)
		b.opening.on(f.shut, b.reasoned, settles)
		b.reasoning.on(f.shut, b.reasoned, settles)
		b.opening.on(f.open.plus(f.shut), b.reasoned, settles)
		for _, p := range b.between(content, reasoning) {
			b.content.on(p, b.reasoning, settles)
		}
	}
	for _, p := range b.between(start, content) {
		for _, s := range []*state{b.opening, b.reasoned, b.afterCalls} {
			s.on(p, b.content, settles)
		}
		if p.firstTag() == 0 { // a prompt may open reasoning that the model has no use for
			b.reasoning.on(p, b.content, settles)
		}
	}
	b.addEnds()
	b.addLeads()
}

// addEnds lets a reply end. If more text follows after all, the marker was text too.
func (b *builder) addEnds() {
	ended := b.addRest()
	b.content.Trail = b.trail()
	for _, p := range b.ends() {
		b.content.on(p, ended, passes)
		b.reasoning.on(p, ended, passes)
		ended.on(p, ended, passes)
		b.afterCalls.on(p, b.afterCalls, settles)
	}
}

func (b *builder) addLeads() {
	lead := func(marker phrase, to *state) {
		b.grammar.Leads = append(b.grammar.Leads, chatfmt.Lead{Text: marker.squeezed(), After: marker.after, To: to.number})
	}
	opened := b.add(chatfmt.Gap) // some models open the reasoning once more
	opened.on(b.frame.open, b.reasoning, settles)
	for _, p := range b.frame.leads {
		lead(p, opened)
		b.grammar.Leads[len(b.grammar.Leads)-1].Reasons = true
	}
	for _, p := range b.between(start, content) {
		if p.hasTag() {
			lead(p, b.content)
		}
	}
	if b.frame.exists() {
		lead(b.frame.shut, b.opening)
	}
	lead(phrase{after: b.indent}, b.opening)
}

// addResumption is for a template whose prompt leaves the header or the indent of a reply to the
// model, when that follows a tool's result.
func (b *builder) addResumption(prompt, more phrase) {
	isHeader := func(p phrase) bool {
		return slices.ContainsFunc(b.framing, func(header phrase) bool { return header.hasSuffix(p) })
	}
	switch {
	case more.hasTag() && isHeader(more):
		b.opening.on(more, b.opening, settles)
	case more.isEmpty() && more.after != "" && !prompt.isEmpty() && !isHeader(prompt.from(prompt.len()-1)):
		lead := chatfmt.Lead{Text: prompt.squeezed(), After: prompt.after + more.after, To: b.opening.number}
		b.grammar.Leads = slices.Insert(b.grammar.Leads, len(b.grammar.Leads)-1, lead) // the last fits every prompt
	}
}
