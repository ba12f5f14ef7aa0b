package engine

import (
	"math"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

// Count returns the number of ids that Append would add.
func (m *Model) Count(text string, mode Mode) int { return m.CountUpTo(text, mode, math.MaxInt) }

// CountUpTo is Count if that is within limit. Otherwise it may stop early, and returns some
// number above limit and at most the count.
func (m *Model) CountUpTo(text string, mode Mode, limit int) int {
	if m.repeats(mode) {
		mode.Bare = true
		return m.Post.Copies() * m.CountUpTo(text, mode, limit)
	}
	n := 0
	m.borrow(&mode, func(w *worker) {
		if ids, ok := w.shortIDs(text, mode.Continued); ok {
			n = len(ids)
			return
		}
		w.out = countOutput{idOutput{w}}
		w.most = limit
		for continued := mode.Continued; text != "" && w.counted <= limit; continued = true {
			text = text[w.walkSome(text, continued):]
			w.flush()
		}
		w.settle()
		n = w.counted
	})
	return n
}

// countOutput counts the ids, and passes over the huge pieces that are sure to pass the limit.
type countOutput struct{ idOutput }

func (o countOutput) text(text string, align []stage.Span, offset int) {
	o.queue.own()
	p := o.preTokenize(text, align, offset == 0)
	switch {
	case len(p.Starts) == 0:
	case len(p.S) <= keptBytes:
		o.queue.addPieces(p)
	case !o.exceeds(p):
		o.queueAroundHuge(p, o.huge)
	}
}

func (o countOutput) huge(piece string) {
	if o.counted <= o.most {
		o.ids = o.appendHuge(o.ids[:0], piece)
		o.counted += len(o.ids)
	}
}

func (o countOutput) resolved(n int) { o.counted += n }

// exceeds reports whether the pieces are sure to pass w.most ids, and then counts enough of
// theirs. It spares the algorithm a huge piece. No token is longer than the longest one
// that has any of its bytes, so each byte of a known letter is at least some share of a token.
func (w *worker) exceeds(p *stage.Pieces) bool {
	letters := w.m.Algorithm.Letters()
	room := w.most - w.counted
	if room < 0 {
		return true
	}
	if room >= len(p.S) || letters.Known == nil || w.m.Vocabulary.Aliased {
		return false
	}
	shares, sum := w.m.byteShares(), 0.0
	for i, start := range p.Starts {
		for piece := p.S[start:p.Ends[i]]; piece != ""; {
			size := 1
			if !letters.Bytes {
				_, size = utf8.DecodeRuneInString(piece)
			}
			if letters.Known.Knows(piece[:size]) {
				for i := range size {
					sum += shares[piece[i]]
				}
			}
			piece = piece[size:]
			if sum > float64(room)+1 { // one more covers all rounding
				w.counted += room + 1
				return true
			}
		}
	}
	return false
}

func (m *Model) byteShares() *[256]float64 {
	if shares := m.shares.Load(); shares != nil {
		return shares
	}
	var longest [256]int
	for id := range uint32(m.Vocabulary.Text.Len()) {
		text := m.Vocabulary.Text.At(id)
		for i := range len(text) {
			longest[text[i]] = max(longest[text[i]], len(text))
		}
	}
	shares := new([256]float64)
	for b, n := range longest {
		if n > 0 {
			shares[b] = 1 / float64(n)
		}
	}
	// Spellings of the unknown token fuse into one.
	if unknown := m.Algorithm.Letters().Unknown; int64(unknown) < int64(m.Vocabulary.Text.Len()) {
		for _, b := range []byte(m.Vocabulary.Text.At(unknown)) {
			shares[b] = 0
		}
	}
	// A control token of one letter is unknown to untrusted text.
	for id := range uint32(m.Vocabulary.Text.Len()) {
		if text := m.Vocabulary.Text.At(id); m.IsControl(id) && utf8.RuneCountInString(text) == 1 {
			for _, b := range []byte(text) {
				shares[b] = 0
			}
		}
	}
	m.shares.Store(shares)
	return shares
}
