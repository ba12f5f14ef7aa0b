package tok

import (
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/chars"
)

// A meter counts the tokens in ever longer prefixes of a text, or suffixes if backward.
// All its positions are lengths: bytes from the edge where it starts. It never encodes
// again what lies behind a boundary that it has passed.
type meter struct {
	t        *Tokenizer
	text     string
	backward bool
	budget   int

	passed int // a boundary, or the edge
	used   int // the whole text's tokens up to passed
}

// wordReach is how far a search looks for the end of a word before it cuts inside one.
const wordReach = 32

// part returns the text between two lengths.
func (m *meter) part(from, to int) string {
	if m.backward {
		return m.text[len(m.text)-to : len(m.text)-from]
	}
	return m.text[from:to]
}

// count returns the tokens between two lengths, in a text that is cut off at end. Past the
// budget, it may give fewer.
func (m *meter) count(from, to, end int) int {
	if from == to {
		return 0
	}
	continued := from > 0
	if m.backward {
		continued = to < end
	}
	return m.t.Impl.Engine().CountUpTo(m.part(from, to), m.t.modeAt(continued), m.budget)
}

// lastBoundary returns the greatest boundary in (from, to], or from. The far edge is one.
func (m *meter) lastBoundary(from, to int) int {
	size := len(m.text)
	switch {
	case to >= size:
		return size
	case m.backward:
		return size - m.t.Impl.Engine().NextBoundary(m.text[:size-from], size-to)
	}
	return from + m.t.Impl.Engine().PrevBoundary(m.text[from:], to-from)
}

// nextBoundary returns the least boundary above from. The far edge is one.
func (m *meter) nextBoundary(from int) int {
	if m.backward {
		return len(m.text) - m.t.Impl.Engine().PrevBoundary(m.text, len(m.text)-from-1)
	}
	return m.t.Impl.Engine().NextBoundary(m.text, from+1)
}

// nextChar returns the least length above n that lies between characters.
func (m *meter) nextChar(n int) int {
	if m.backward {
		return len(m.text) - chars.Start(m.text, len(m.text)-n-1)
	}
	start := chars.Start(m.text, n)
	_, size := utf8.DecodeRuneInString(m.text[start:])
	return start + size
}

// nextCut is nextChar, but goes on to the end of any added token that this lies within.
func (m *meter) nextCut(n int) int {
	n = m.nextChar(n)
	at := n
	if m.backward {
		at = len(m.text) - n
	}
	switch token, within := m.t.Impl.Engine().AddedAround(m.text, at, m.t.modeAt(false)); {
	case !within:
		return n
	case m.backward:
		return len(m.text) - token.Start
	default:
		return token.End
	}
}

// allFits reports whether the whole text is within the budget. It reads on from boundary
// to boundary until it knows, and leaves the meter there.
func (m *meter) allFits() bool {
	size := len(m.text)
	for least := 16; m.passed < size && m.used <= m.budget; least = min(2*least, 1<<20) {
		// Two bytes a token seldom overshoots by much, and halves what is left.
		step := size - m.passed
		if left := m.budget - m.used; left < step/2 {
			step = min(step, max(2*left, least))
		}
		to := m.lastBoundary(m.passed, m.passed+step)
		if to == m.passed {
			to = m.nextBoundary(m.passed + step)
		}
		m.used += m.count(m.passed, to, size)
		m.passed = to
	}
	return m.used <= m.budget
}

// A probe is a length and the Count of the text cut off there.
type probe struct{ length, tokens int }

// measure counts the first length bytes as a text of their own. If they fit, the meter
// moves up to their last boundary, and later probes must be longer.
func (m *meter) measure(length int) probe {
	inner := m.lastBoundary(m.passed, length-1)
	used := m.used + m.count(m.passed, inner, length)
	p := probe{length, used + m.count(inner, length, length)}
	if p.tokens <= m.budget {
		m.passed = inner
		m.used = used
	}
	return p
}

// longest returns a length that fits, such that it spends the whole budget or one more
// character does not fit. Counts do not always rise with length, so it narrows the gap
// between a probe that fits and one that does not, which needs no such order. Its cost
// follows the length that it finds, with or without boundaries.
func (m *meter) longest() int {
	size := len(m.text)
	fit, over := probe{}, probe{length: size + 1}
	for round := 0; fit.length < size && m.budget > 0; round++ {
		length, atBoundary := m.cutNear(m.guess(fit, over, round), fit.length, over.length)
		if length >= over.length {
			break
		}
		p := m.measure(length)
		if p.tokens > m.budget {
			over = p
			continue
		}
		// Inside a word, go on to the end of the token while probes are cheap.
		fit = p
		if p.tokens == m.budget && (atBoundary || length-m.passed > 8*wordReach) {
			break
		}
	}
	// A word may be one token though its first character is several.
	for length := 0; fit.length == 0 && m.budget > 0 && length < min(size, wordReach); {
		length = m.nextCut(length)
		if m.measure(length).tokens <= m.budget {
			return length
		}
	}
	return fit.length
}

// guess estimates the length at which the budget runs out, between fit and over.
func (m *meter) guess(fit, over probe, round int) int {
	left := float64(m.budget - fit.tokens)
	gap := float64(over.length - fit.length - 1)
	var step float64
	switch {
	case over.length > len(m.text):
		// Aim short, since work on a probe that fits is kept. The floor makes steps
		// grow through text without tokens; the ceiling, against a misleading start.
		perToken := float64(fit.length+1) / float64(fit.tokens+1)
		floor := float64(int64(2) << min(round, 60))
		step = max(min(left*perToken*15/16, 4*float64(fit.length)+left), floor)
	case round%2 == 0:
		step = gap * (left + 0.5) / float64(over.tokens-fit.tokens)
	default:
		step = gap / 2 // keeps the search logarithmic where the text is uneven
	}
	return fit.length + max(int(min(step, gap)), 1)
}

// cutNear returns a length near guess that is above fit and, if there is one, below over.
func (m *meter) cutNear(guess, fit, over int) (length int, atBoundary bool) {
	for _, to := range [...]int{guess, guess + wordReach} {
		if length = m.lastBoundary(fit, min(to, over-1)); length > fit {
			return length, true
		}
	}
	if length = m.nextCut(guess - 1); length < over {
		return length, false
	}
	return m.nextCut(fit), false
}
