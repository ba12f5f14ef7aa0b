package jinja

import (
	"math"
	"unicode/utf8"
)

// A Trace is what a rendering tells of its output, for a mask. It may be used again.
type Trace struct {
	// IsAssistant tells the assistant's roles. It is the caller's to set.
	IsAssistant func(role string) bool

	// Generated has the start and end of each generation block, in the order in which they ended.
	Generated []int
	Stretches []Stretch // of the turns, in order
	Untrusted []int     // the output's, whatever is then done to those
	Messages  Value     // as the template got them

	astray []int // indexes of the ends in Generated that are still counts of characters
}

// Forget lets go of the request.
func (t *Trace) Forget() { t.Messages = Value{} }

// AddAssistantsTurn takes the output from the last turn up to end for one more, of the assistant.
func (t *Trace) AddAssistantsTurn(end int) {
	start := 0
	if n := len(t.Stretches); n > 0 {
		start = t.Stretches[n-1].End
	}
	t.Stretches = append(t.Stretches, Stretch{start, end, math.MaxInt})
}

func (t *Trace) start(messages Value) {
	t.Messages = messages
	t.Generated = t.Generated[:0]
	t.astray = t.astray[:0]
}

// runGeneration places a block as transformers does: after what Jinja has sent out so far. Within a
// macro, a captured body or another such block, that need not be where its text ends up.
func (m *machine) runGeneration(n *Node) Op {
	start := m.mark()
	m.holding++
	jump := m.run(&n.Kids[0])
	m.holding--
	switch t := m.trace; {
	case t == nil:
	case m.holding == 0:
		t.Generated = append(t.Generated, start, m.mark())
	default:
		m.spend(2 * rangeSize)
		m.scan(m.out.String()[start:])
		t.Generated = append(t.Generated, m.sent, utf8.RuneCount(m.out.Bytes[start:]))
		t.astray = append(t.astray, len(t.Generated)-1)
	}
	m.send()
	return jump
}

// send notes that a statement has written all its output.
func (m *machine) send() {
	if m.holding == 0 {
		m.sent = len(m.out.Bytes)
	}
}

func (t *Trace) finish(out *Text) {
	t.Stretches = append(t.Stretches[:0], out.stretches...)
	t.Untrusted = append(t.Untrusted[:0], out.Untrusted...)
	// Counts of characters become ends, which may lie beyond the text.
	text := out.String()
	for _, i := range t.astray {
		end := t.Generated[i-1]
		for range t.Generated[i] {
			_, size := utf8.DecodeRuneInString(text[min(end, len(text)):])
			end += max(size, 1)
		}
		t.Generated[i] = end
	}
}
