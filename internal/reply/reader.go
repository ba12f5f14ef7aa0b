// Package reply reads what a model writes into content, reasoning and tool calls.
//
// A Reader runs a grammar that the plan has derived from the model's chat template. It decides
// nothing while a marker may still be arriving, so the result does not depend on how the reply is
// split. What looked like a call and is none turns back into text. That text is then read again
// with no call starting in it, so each byte is read at most twice.
package reply

import (
	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// A Reader reads one reply.
type Reader struct {
	Output

	grammar *chatfmt.Grammar
	tools   Tools
	in      Input
	ended   bool

	state *chatfmt.State
	home  *chatfmt.State // the state whose text in.Bytes[mark:] would turn back into
	at    int            // the next byte to read
	mark  int            // all before it is in the output, or was framing
	field int            // where the state's own text starts
	skip  string         // white space that is framing if it comes next

	plainUntil int  // no call starts before this place
	glanced    int  // the place after the last at which a text ended with no marker of its own
	opened     bool // a call or a header has started since mark
	guessed    bool // and plain text may start in the same way

	call     draft
	held     []*Call // whole calls in open reasoning, which count only if the reply ends with them
	value    value
	literal  LiteralReader
	elements []element // those that are open
}

// NewReader returns a reader of the reply to a prompt. promptEnd is the trusted text that ends it.
func NewReader(g *chatfmt.Grammar, tools Tools, ids IDs, promptEnd string) *Reader {
	r := &Reader{Output: Output{IDs: ids}, grammar: g, tools: tools}
	lead := findLead(g.Leads, promptEnd)
	r.home = &g.States[pick(lead.Reasons, chatfmt.InReasoning, chatfmt.InContent)]
	r.enter(lead.To)
	r.skip = lead.After
	return r
}

// ExpectsSpace reports whether a space that starts the reply is the template's framing.
func (r *Reader) ExpectsSpace() bool { return r.skip != "" && r.skip[0] == ' ' }

// Continue reads the start of the reply that the prompt has, and leaves its text out of the output.
func (r *Reader) Continue(text string, origin Origin, isReasoning bool) {
	if isReasoning {
		r.enter(chatfmt.InReasoning)
	}
	r.Write([]byte(text), origin)
	r.skip = ""
	if !r.opened {
		r.at = len(r.in.Bytes)
		r.mark = r.at
	}
	r.Content, r.Reasoning = Text{}, Text{}
}

// Write reads more of the reply.
func (r *Reader) Write(text []byte, origin Origin) {
	if r.at == len(r.in.Bytes) && r.skip == "" && len(text) > 0 && r.pass(text, origin) {
		return
	}
	r.in.Add(text, origin)
	r.run()
}

// Finish ends the reply.
func (r *Reader) Finish() {
	r.ended = true
	for r.run(); r.textOf(r.state) == nil; r.run() {
		if r.state.Rests {
			r.release()
			return
		}
		r.giveUp()
	}
}

func (r *Reader) run() {
	for r.skipFraming() && r.step() {
		continue
	}
	if r.at == len(r.in.Bytes) && r.textOf(r.state) != nil {
		r.in.Reset()
		r.at, r.mark = 0, 0
		r.plainUntil, r.glanced = 0, 0
	}
}

// skipFraming reports whether there is anything else to read.
func (r *Reader) skipFraming() bool {
	for ; r.skip != "" && r.at < len(r.in.Bytes); r.skip = r.skip[1:] {
		if r.in.Bytes[r.at] != r.skip[0] {
			r.skip = ""
			break
		}
		if r.mark == r.at {
			r.mark++
		}
		r.at++
	}
	return r.at < len(r.in.Bytes)
}

// step reads up to the next state, and reports false if that takes more input.
func (r *Reader) step() bool {
	switch r.state.Reads {
	case chatfmt.Gap:
		return r.readGap()
	case chatfmt.Name, chatfmt.ID, chatfmt.NamedID, chatfmt.Key:
		return r.readField()
	case chatfmt.Arguments, chatfmt.Literal:
		return r.readLiteral()
	case chatfmt.Nested:
		return r.readElement()
	}
	return r.readText()
}

// textOf returns nil unless a state reads content or reasoning.
func (r *Reader) textOf(s *chatfmt.State) *Text {
	switch s.Reads {
	case chatfmt.Content:
		return &r.Content
	case chatfmt.Reasoning:
		return &r.Reasoning
	}
	return nil
}

func (r *Reader) readGap() bool {
	r.at = r.in.pastSpace(r.at)
	if r.at == len(r.in.Bytes) {
		return false
	}
	m := r.match(r.at)
	switch {
	case m.pending:
		return false
	case m.edge == nil:
		r.giveUp()
	default:
		r.follow(m)
	}
	return true
}

// readText reads content, reasoning or a value that only a marker ends.
func (r *Reader) readText() bool {
	s := r.state
	text := r.in.Bytes
	end := len(text)
	for i := r.at; i < len(text); i++ {
		if !startsMarker(s, text[i]) {
			continue
		}
		m := r.match(i)
		if m.pending {
			end = i
			break
		}
		if m.edge == nil || s.Reads == chatfmt.Quoted && !r.endsQuoted(i, m) || m.edge.Slips && !r.isSlip(i, m) {
			continue
		}
		if m.end == i {
			if i < r.glanced { // what followed has turned back into text
				continue
			}
			r.glanced = i + 1
		}
		r.take(i - sharedSuffix(text[r.at:i], m.edge.Before))
		r.follow(m)
		return true
	}
	if r.ended {
		r.take(end - sharedSuffix(text[r.at:], s.Trail))
		r.at = end
		return false
	}
	for held := 0; held < s.Hold && end > r.at && IsSpace(text[end-1]); held++ {
		end--
	}
	r.take(end)
	return false
}

// take adds the input up to end to the state's text.
func (r *Reader) take(end int) {
	text := r.in.Bytes[r.at:end]
	r.at = end
	if out := r.textOf(r.state); out != nil {
		out.Add(text)
		r.mark = end
	} else {
		r.value.add(&r.call.Arguments, text)
	}
}

// follow leaves the state by an edge.
func (r *Reader) follow(m match) {
	e := m.edge
	to := &r.grammar.States[e.To]
	leavesCalls := len(r.held) > 0 && r.textOf(to) != nil
	if leavesCalls || !r.leave() {
		r.giveUp()
		return
	}
	if e.Commits && !r.commit() {
		r.giveUp()
		return
	}
	r.at = m.end
	r.skip = e.After
	if e.Opens {
		r.call = draft{}
		r.opened = true
		r.guessed = e.Bare
	}
	if e.Settles || e.Commits {
		r.settle()
	}
	r.enter(e.To)
}

// settle is for when all up to here is read.
func (r *Reader) settle() {
	if len(r.held) > 0 {
		return
	}
	r.mark = r.at
	r.opened, r.guessed = false, false
	r.home = &r.grammar.States[chatfmt.InContent]
}

func (r *Reader) enter(state int) {
	r.state = &r.grammar.States[state]
	r.field = -1
	if r.textOf(r.state) != nil {
		r.home = r.state
		r.mark = r.at
		r.opened = false
	} else if !r.startField() {
		r.giveUp()
	}
}

// giveUp turns all since the mark back into text.
func (r *Reader) giveUp() {
	r.state = r.home
	r.skip = ""
	if !r.opened && len(r.held) == 0 {
		r.keepFraming()
		return
	}
	mentioned := r.home.Reads == chatfmt.Reasoning && !r.ended
	if !r.guessed && !mentioned {
		r.Incomplete = true
	}
	r.abandon()
	r.held = nil
	r.opened, r.guessed = false, false
	r.plainUntil = max(r.at, r.in.pastSpace(r.mark)+1)
	r.at = r.mark
}

// keepFraming is for markers that seemed to end the reply. White space alone is read again, since
// some of it may be the framing of a marker that follows.
func (r *Reader) keepFraming() {
	end := r.at
	r.at = r.mark
	if r.in.pastSpace(r.mark) < end {
		r.take(end)
	}
}

// release gives out the calls that have ended open reasoning.
func (r *Reader) release() {
	if r.opened {
		r.Incomplete = true // in a header
	}
	for _, c := range r.held {
		r.Announce(c)
	}
	r.held = nil
}
