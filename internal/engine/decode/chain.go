package decode

import (
	"slices"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

// A DecodeStep rewrites a stream of tokens, each of which may arrive in fragments. It passes on
// whatever the rest of the stream cannot change, and keeps its state in its link.
type DecodeStep interface {
	write(l *link, text string) // more of the current token; never empty
	end(l *link)                // the token, which may be empty, is complete
}

// A flusher is a DecodeStep that has work left when the tokens run out.
type flusher interface{ flush(l *link) }

// A textRewriter is a DecodeStep whose work on the finished text belongs to no one token.
type textRewriter interface{ rewritesText() }

// DecodeChain is steps that run one after the other.
type DecodeChain []DecodeStep

func (c DecodeChain) changesTokens() bool {
	return slices.ContainsFunc(c, func(step DecodeStep) bool {
		_, ok := step.(textRewriter)
		return !ok
	})
}

// A link is one DecodeStep at work. The last link of a chain has none, and collects the output.
type link struct {
	mode
	step DecodeStep
	next *link
	out  *[]byte

	tokens  int    // how many are complete
	held    []byte // input that is not yet passed on
	kept    []byte // whatever other text the step needs
	count   int
	decided bool
	open    bool // a token that is complete here is not yet ended in the next link
	partial mender
	run     byteRun
	buf     stage.Buffer
}

func (l *link) write(text string) {
	switch {
	case text == "":
	case l.step == nil:
		*l.out = append(*l.out, text...)
	default:
		l.step.write(l, text)
	}
}

// end also clears the state that lasts for one token: held, count and decided.
func (l *link) end() {
	if l.step != nil {
		l.step.end(l)
		l.tokens++
		l.held = l.held[:0]
		l.count = 0
		l.decided = false
	}
}

func (l *link) flush() {
	for ; l != nil; l = l.next {
		if f, ok := l.step.(flusher); ok {
			f.flush(l)
		}
	}
}

// finish passes a token, or the rest of one, to l.
func (l *link) finish(text string) {
	l.write(text)
	l.end()
}

// hold adds text to the held input and returns all of it.
func (l *link) hold(text string) string {
	l.held = append(l.held, text...)
	return view(l.held)
}

// links is a DecodeChain at work.
type links struct {
	all []link
	out []byte
}

// reset prepares for a new sequence, and keeps the memory of the last.
func (ls *links) reset(steps DecodeChain, m mode) {
	ls.all = slices.Grow(ls.all[:0], len(steps)+1)[:len(steps)+1]
	for i := range ls.all {
		l := &ls.all[i]
		l.mode = m
		l.step = nil
		l.next = nil
		l.out = &ls.out
		l.tokens = 0
		l.kept = l.kept[:0]
		l.open = false
		if i < len(steps) {
			l.step = steps[i]
			l.next = &ls.all[i+1]
		}
	}
}

func (ls *links) first() *link { return &ls.all[0] }

// take returns the output and lets go of it, since its memory is the caller's.
func (ls *links) take() []byte {
	out := ls.out
	ls.out = nil
	return out
}

// Apply returns what c makes of each of tokens at one place in a sequence, for the
// generator to store. The steps must give one token for each, whatever its neighbours.
func (c DecodeChain) Apply(tokens []string, first, last bool) []string {
	var ls links
	out := make([]string, len(tokens))
	for i, token := range tokens {
		ls.reset(c, mode{})
		ls.out = ls.out[:0]
		for j := 0; j < len(c) && !first; j++ {
			ls.all[j].tokens = 1
		}
		ls.first().finish(token)
		for j := 0; j < len(c) && !last; j++ {
			if w, ok := c[j].(*WordEnds); ok {
				w.release(&ls.all[j], " ")
			}
		}
		ls.first().flush()
		out[i] = string(ls.out)
	}
	return out
}
