// Package match runs a stored pattern on a text that is still growing.
//
// The matcher backtracks, as Python's does. When a step needs a character that has not come yet,
// it waits at that step, so a result never depends on how the text was split. It remembers at
// which positions each fork has been tried, which makes a search linear in the text. For the
// patterns where that is not enough, it has a budget of steps for each byte.
package match

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format/responsefmt"
)

// An Outcome is the answer to whether a pattern matches at a position.
type Outcome uint8

// The outcomes.
const (
	No Outcome = iota
	Yes
	Waiting // for more text
	Spent   // the budget is used up, for good
	running
)

// The budget, in steps. It counts the bytes that the matcher has looked at, and not those that
// have come, so that it too is the same for every split.
const (
	stepsAtFirst = 1 << 14
	stepsPerByte = 256
)

// maxWindow bounds the positions that have memos, and so their memory.
const maxWindow = 1 << 24

// A Matcher tries one pattern at positions of one text, which must not go back before the end of
// its last match. The text is UTF-8 in whole characters, with spacers.
type Matcher struct {
	p *responsefmt.Pattern

	End   int  // of the match
	Begun bool // the last attempt read a whole marker of the pattern
	Short bool // and the text ended before a character that it wanted

	tries   bool // the last attempt has passed the test of its first bytes
	waiting bool
	step    uint32
	at      int
	bounds  []int32 // of the groups, or -1
	stack   []frame

	tried []uint64 // a bit for each position from base, and each memo
	base  int

	steps    int64
	furthest int
}

// A frame is something to do on failure.
type frame struct {
	kind frameKind
	x    uint16 // a step, or a bound
	at   int32
}

type frameKind uint8

const (
	retry   frameKind = iota // at step x
	restore                  // bound x
	nested                   // the steps within step x have failed
)

// New returns a matcher, or nil for no pattern.
func New(p *responsefmt.Pattern) *Matcher {
	if p == nil {
		return nil
	}
	return &Matcher{p: p, bounds: make([]int32, 2*len(p.Groups))}
}

// Reset readies m for another text.
func (m *Matcher) Reset() {
	*m = Matcher{p: m.p, bounds: m.bounds, stack: m.stack, tried: m.tried[:0]}
}

// Group returns the bounds of a group, after a match or so far.
func (m *Matcher) Group(name string) (start, end int, ok bool) {
	i := slices.Index(m.p.Groups, name)
	if m.waiting {
		if s := &m.p.Steps[m.step]; s.Op == responsefmt.OpSkip && int(s.Y) == 2*i+1 {
			return int(m.bounds[2*i]), m.at, true
		}
	}
	if i < 0 || name == "" || !m.tries || m.bounds[2*i] < 0 || m.bounds[2*i+1] < m.bounds[2*i] {
		return 0, 0, false
	}
	return int(m.bounds[2*i]), int(m.bounds[2*i+1]), true
}

// Groups returns the names of the pattern's groups.
func (m *Matcher) Groups() []string { return m.p.Groups }

// Try matches at a position. whole says that the text will not grow. After Waiting, the next call
// is for the same position.
func (m *Matcher) Try(text []byte, at int, whole bool) Outcome {
	if !m.waiting {
		m.Begun = false
		m.Short = false
		m.tries = false
		switch {
		case at < len(text) && !m.p.First.Has(text[at]), at+1 < len(text) && !m.p.Second.Has(text[at+1]):
			return No
		case at+1 >= len(text) && !whole: // or the steps that are spent would depend on the split
			return Waiting
		}
		m.begin(at)
	}
	outcome := running
	for outcome == running {
		outcome = m.run(text, whole)
	}
	m.waiting = outcome == Waiting
	return outcome
}

func (m *Matcher) begin(at int) {
	if at-m.base >= maxWindow || (at-m.base)*m.p.Memos >= 64*len(m.tried) {
		m.tried = m.tried[:0]
		m.base = at
	}
	m.tries = true
	m.step = 0
	m.at = at
	m.stack = m.stack[:0]
	for i := range m.bounds {
		m.bounds[i] = -1
	}
}

// run takes a step.
func (m *Matcher) run(text []byte, whole bool) Outcome {
	m.furthest = max(m.furthest, m.at)
	if m.steps > stepsAtFirst+stepsPerByte*int64(m.furthest) {
		return Spent
	}
	s := &m.p.Steps[m.step]
	if s.Op == responsefmt.OpSkip && !m.skip(text) && !whole {
		return Waiting
	}
	if m.at+m.reach(s, text) > len(text) {
		if !whole {
			return Waiting
		}
		m.Short = true
	}
	m.steps++
	m.step++
	if s.Op == responsefmt.OpMatch {
		m.End = m.at
		// The forks on the way here did not fail, and the next attempt may meet those at its end.
		m.forget(m.at, m.at, 0, m.p.Memos)
		return Yes
	}
	if m.take(s, text) || m.backtrack() {
		return running
	}
	return No
}

// skip goes to where the loop at hand may end, and reports false if the text is too short to tell.
// A byte costs a step, so the budget does not depend on where it had to wait.
func (m *Matcher) skip(text []byte) bool {
	at := m.at
	for at < len(text) && (!m.p.Ends.Has(text[at]) || at+1 < len(text) && !m.p.EndsSecond.Has(text[at+1])) {
		at++
	}
	m.steps += int64(at - m.at)
	m.at = at
	return at+1 < len(text)
}

// reach returns how many bytes a step must see.
func (m *Matcher) reach(s *responsefmt.Step, text []byte) int {
	switch s.Op {
	case responsefmt.OpChar, responsefmt.OpSet, responsefmt.OpEdge, responsefmt.OpEnd:
		return 1
	case responsefmt.OpSame:
		return len(m.taken(s.X, text))
	}
	return 0
}

func (m *Matcher) taken(group uint32, text []byte) []byte {
	start, end := m.bounds[2*group], m.bounds[2*group+1]
	if start < 0 || end < start {
		return nil
	}
	return text[start:end]
}

// take carries out a step, and reports whether it succeeds.
func (m *Matcher) take(s *responsefmt.Step, text []byte) bool {
	switch s.Op {
	case responsefmt.OpChar, responsefmt.OpSet:
		r, size := first(text[m.at:])
		m.at += size
		return size > 0 && (s.Op == responsefmt.OpChar && uint32(r) == s.X || s.Op == responsefmt.OpSet && m.inSet(s.X, r))
	case responsefmt.OpFork:
		if s.Memo != 0 && !m.firstTry(s.Memo-1) {
			return false
		}
		m.stack = append(m.stack, frame{retry, uint16(s.Y), int32(m.at)})
		m.step = s.X
	case responsefmt.OpJump, responsefmt.OpSkip:
		m.step = s.X
	case responsefmt.OpSave:
		m.stack = append(m.stack, frame{restore, uint16(s.X), m.bounds[s.X]})
		m.bounds[s.X] = int32(m.at)
	case responsefmt.OpSame:
		again := m.taken(s.X, text)
		m.steps += int64(len(again) / 16)
		if again == nil || !bytes.HasPrefix(text[m.at:], again) {
			return false
		}
		m.at += len(again)
	case responsefmt.OpAhead, responsefmt.OpNotAhead, responsefmt.OpAtomic:
		m.stack = append(m.stack, frame{nested, uint16(m.step - 1), int32(m.at)})
	case responsefmt.OpReturn:
		return m.leave(s)
	case responsefmt.OpBack:
		m.steps += int64(s.X)
		for range s.X {
			_, size := last(text[:m.at])
			if size == 0 {
				return false
			}
			m.at -= size
		}
	case responsefmt.OpEdge:
		before, _ := last(text[:m.at])
		after, _ := first(text[m.at:])
		return (m.inSet(s.X, before) != m.inSet(s.X, after)) == (s.Y == 0)
	case responsefmt.OpStart:
		return m.at == 0
	case responsefmt.OpEnd:
		return m.at == len(text)
	case responsefmt.OpBegun:
		m.Begun = true
	}
	return true
}

// leave ends nested steps that have succeeded. Their other ways are never tried.
func (m *Matcher) leave(s *responsefmt.Step) bool {
	top := len(m.stack) - 1
	for m.stack[top].kind != nested {
		top--
	}
	entry := m.stack[top]
	m.steps += int64(len(m.stack) - top)
	m.forget(int(entry.at), m.at, int(s.X), int(s.Y))
	kept := slices.DeleteFunc(m.stack[top:], func(f frame) bool { return f.kind != restore })
	m.stack = m.stack[:top+len(kept)]
	op := m.p.Steps[entry.x].Op
	if op == responsefmt.OpAhead {
		m.at = int(entry.at)
	}
	return op != responsefmt.OpNotAhead
}

// backtrack reports whether there is another way to try.
func (m *Matcher) backtrack() bool {
	for len(m.stack) > 0 {
		f := m.stack[len(m.stack)-1]
		m.stack = m.stack[:len(m.stack)-1]
		switch {
		case f.kind == restore:
			m.bounds[f.x] = f.at
			continue
		case f.kind == retry:
			m.step = uint32(f.x)
		case m.p.Steps[f.x].Op == responsefmt.OpNotAhead:
			m.step = m.p.Steps[f.x].X
		default:
			continue
		}
		m.at = int(f.at)
		return true
	}
	return false
}

// firstTry marks a fork as tried here, and reports whether it was not before.
func (m *Matcher) firstTry(memo uint32) bool {
	if m.at-m.base >= maxWindow {
		return true
	}
	bit := (m.at-m.base)*m.p.Memos + int(memo)
	for len(m.tried) <= bit>>6 {
		m.tried = append(m.tried, 0)
	}
	was := m.tried[bit>>6]
	m.tried[bit>>6] |= 1 << (bit & 63)
	return was != m.tried[bit>>6]
}

// forget unmarks the memos from low up to high, at the positions from start through end.
func (m *Matcher) forget(start, end, low, high int) {
	for at := start; at <= min(end, m.base+maxWindow) && low < high; at++ {
		row := (at - m.base) * m.p.Memos
		for bit := row + low; bit < min(row+high, 64*len(m.tried)); bit++ {
			m.tried[bit>>6] &^= 1 << (bit & 63)
		}
	}
}

func (m *Matcher) inSet(set uint32, r rune) bool {
	i, found := slices.BinarySearch(m.p.Sets[set], uint32(r))
	return found != (i&1 == 1)
}

// first returns the first character of a text, or -1, which is in no set.
func first(text []byte) (r rune, size int) {
	if len(text) == 0 {
		return -1, 0
	}
	if text[0] == responsefmt.Spacer[0] {
		return responsefmt.SpacerChar, 1
	}
	return utf8.DecodeRune(text)
}

func last(text []byte) (r rune, size int) {
	if len(text) == 0 || text[len(text)-1] == responsefmt.Spacer[0] {
		return first(text[max(0, len(text)-1):])
	}
	return utf8.DecodeLastRune(text)
}
