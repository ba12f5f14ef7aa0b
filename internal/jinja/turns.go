package jinja

import "sort"

// A rendering that follows turns labels each byte with the pass of a loop over messages in which
// it was written. Labels go with strings as trust does, so a template may build its prompt in a
// macro or a variable. A string that is written in a later turn than it was made in becomes that
// turn's, while one from a turn within the current one, such as a tool's result, stays its own.

// A Turn is one pass of a loop over messages. Later ones are greater, and zero is none.
type Turn int

// IsAssistants reports whether the turn's message is the assistant's.
func (t Turn) IsAssistants() bool { return t&1 != 0 }

// A Stretch is bytes that were written in one turn.
type Stretch struct {
	Start, End int
	Turn       Turn
}

// labels are the stretches of a Text, in order.
type labels struct {
	stretches []Stretch
	newest    Turn // none of them is later
}

func (l *labels) label(start, end int, turn Turn) {
	if start >= end || turn == 0 {
		return
	}
	l.newest = max(l.newest, turn)
	if last := len(l.stretches) - 1; last >= 0 && l.stretches[last].End == start && l.stretches[last].Turn == turn {
		l.stretches[last].End = end
		return
	}
	l.stretches = append(l.stretches, Stretch{start, end, turn})
}

// cutLabels keeps those of the first n bytes.
func (l *labels) cutLabels(n int) {
	for last := len(l.stretches) - 1; last >= 0 && l.stretches[last].End > n; last-- {
		l.stretches[last].End = n
		if l.stretches[last].Start >= n {
			l.stretches = l.stretches[:last]
		}
	}
	if len(l.stretches) == 0 {
		l.newest = 0
	}
}

// A follower is the state of a rendering that follows turns.
type follower struct {
	follows  bool
	turn     Turn // the current one
	turns    int  // how many there have been
	labelled int  // how much of the output has its labels; the rest is the current turn's

	// A loop over numbers starts a turn by looking up the message that has its number.
	awaits  bool
	awaited int64
}

// labelOutput brings the output's labels up to date.
func (m *machine) labelOutput() {
	m.out.label(m.labelled, len(m.out.Bytes), m.turn)
	m.labelled = len(m.out.Bytes)
}

// labelCopy labels the copy of v that ends t as a turn's, except for what is from later ones.
func (m *machine) labelCopy(t *Text, v Value, turn Turn) {
	at := len(t.Bytes) - len(v.s)
	if source := v.o.text; source != nil && source.newest > turn {
		from, to := v.offset(), v.offset()+len(v.s)
		shift := at - from
		all := source.stretches
		first := sort.Search(len(all), func(i int) bool { return all[i].End > from })
		for i := first; i < len(all) && all[i].Start < to; i++ {
			m.countRanges(2)
			if s := all[i]; s.Turn > turn {
				start := max(s.Start, from) + shift
				t.label(at, start, turn)
				at = min(s.End, to) + shift
				t.label(start, at, s.Turn)
			}
		}
	}
	t.label(at, len(t.Bytes), turn)
}

// labelWritten follows the writing of v to the output.
func (m *machine) labelWritten(v Value) {
	if v.o.text != nil && v.o.text.newest > m.turn {
		m.out.label(m.labelled, len(m.out.Bytes)-len(v.s), m.turn)
		m.labelCopy(&m.out, v, m.turn)
		m.labelled = len(m.out.Bytes)
	}
}

// runPass runs a loop's body for an item, which may start a turn.
func (m *machine) runPass(body *Node, item Value) Op {
	kind := item.Kind()
	if kind != Int && !m.isMessage(item) {
		return m.run(body)
	}
	turn, awaits, awaited := m.turn, m.awaits, m.awaited
	m.labelOutput()
	m.awaits, m.awaited = kind == Int, item.n
	if kind != Int {
		m.startTurn(item)
	}
	jump := m.run(body)
	m.labelOutput()
	m.turn, m.awaits, m.awaited = turn, awaits, awaited
	return jump
}

// evalAwaited evaluates an Index in a loop over numbers.
func (m *machine) evalAwaited(n *Node) Value {
	list := m.eval(&n.Kids[0])
	key := m.eval(&n.Kids[1])
	item := m.index(list, key)
	if m.awaits && key.Kind() == Int && key.n == m.awaited && n.Kids[1].Op != IntConst && m.isMessage(item) {
		m.awaits = false
		m.startTurn(item)
	}
	return item
}

// isMessage is never true of an object within a message, whatever members it has.
func (m *machine) isMessage(v Value) bool {
	return v.Kind() == Dict && (v.o.origin != nil || v.o.made && m.turn == 0 && v.Get("role").Kind() == String)
}

// startTurn lets another role's message interrupt the assistant's turn. Any other message that a
// turn goes through is only being looked at.
func (m *machine) startTurn(message Value) {
	assistants := m.trace.IsAssistant(message.Get("role").s)
	if m.turn != 0 && (assistants || !m.turn.IsAssistants()) {
		return
	}
	m.turns++
	m.turn = Turn(m.turns << 1)
	if assistants {
		m.turn |= 1
	}
}
