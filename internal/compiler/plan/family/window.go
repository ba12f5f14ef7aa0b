package family

import (
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/masks"
	"github.com/tokgen/tokgen/internal/engine/scan"
)

type mask = masks.Mask

// A window has a mask for each kind of character, and the rules that the GPT families share.
// Every byte of a character is in the mask of its kind, so m.After(1) marks the first byte
// of each character that follows one of m.
type window struct {
	*masks.Builder
	tail           mask // the bytes of a character other than its first
	letter, number mask
	punct          mask // includes joiner
	joiner         mask
	white          mask // blank, newline and end
	blank          mask // includes space
	space          mask
	newline        mask
	end            mask // all that is past the text
}

// newWindow decodes the three bits of the kinds, which is cheaper than a Match for each.
func newWindow(b *masks.Builder) *window {
	w := &window{Builder: b, tail: b.Bit(scan.Tail), white: b.Bit(4)}
	high, low := b.Bit(2), b.Bit(1)
	alphanumeric := high.Without(w.white)
	breaks := high.And(w.white)
	w.blank = w.white.Without(high)
	w.punct = high.Or(w.white).Not()
	w.letter = alphanumeric.Without(low)
	w.number = alphanumeric.And(low)
	w.newline = breaks.Without(low)
	w.end = breaks.And(low)
	w.joiner = w.punct.And(low)
	w.space = w.blank.And(low)
	return w
}

// next moves from the first bytes of characters to those of the following ones.
func (w *window) next(heads mask) mask { return heads.After(1).Past(w.tail) }

// heads moves from the last bytes of characters to their first.
func (w *window) heads(lasts mask) mask {
	heads := lasts.Copy()
	heads.And(w.tail).IfAny("Go back to the first byte of a wide character.", func() {
		for range utf8.UTFMax - 1 {
			heads.Set(heads.And(w.tail).Before(1).Or(heads.Without(w.tail)))
		}
	})
	return heads
}

// punctStarts is for ` ?[^\s\p{L}\p{N}]+`, whose piece starts at the space if there is one.
func (w *window) punctStarts() mask { return w.punct.Without(w.punct.Or(w.space).After(1)) }

// wordStarts is for `[^\r\n\p{L}\p{N}]?\p{L}+`. The last blank of a run is always free to be
// that prefix, and punctuation is when it starts a piece.
func (w *window) wordStarts(punctStarts mask) mask {
	return w.letter.Without(w.letter.Or(w.blank).After(1), w.next(punctStarts))
}

// digits is for `\p{N}`.
func (w *window) digits() mask { return w.number.Without(w.tail) }

// digitTriples is for `\p{N}{1,3}`.
func (w *window) digitTriples() mask {
	previous := w.number.After(1)
	starts := w.number.Without(previous)
	pairs := w.number.And(previous)
	pairs.And(pairs.After(2)).IfAny("Cut long numbers after every third digit.", func() {
		group := starts.Copy()
		group.UntilNone(func() {
			for range 3 {
				group.Set(w.next(group).And(w.number))
			}
			starts.Include(group)
		})
	})
	return starts
}

// trail is for the `[\r\n]*` that follows punctuation, with run for the set in brackets.
func (w *window) trail(punct, run mask) mask { return w.newline.And(punct.After(1)).Spread(run) }

// indents is for `\s*[\r\n]+`: the blanks after a newline start a piece, unless they lead to
// one of closers.
func (w *window) indents(closers mask) mask {
	indents := w.blank.And(w.newline.After(1))
	closed := indents.Past(w.blank).And(closers)
	closed.IfAny("A line of blanks stays with the newlines around it.", func() {
		indents.Exclude(closed.Before(1).SpreadBack(w.blank))
	})
	return indents
}

// lastOfRuns is for `\s+(?!\S)`, which leaves the last character of a run to the next piece
// unless one of keepers follows.
func (w *window) lastOfRuns(run, keepers mask) mask { return w.heads(run.Without(keepers.Before(1))) }

// resumeInRules adds resume points inside a long line of punctuation to a window that has
// no other. With more punctuation after it, a character there can be no prefix of a word.
func (w *window) resumeInRules(resume, punct mask) {
	resume.Before(1).IfNone("Resume inside a long run of punctuation.", func() {
		inner := punct.Without(w.tail)
		for n := 1; n <= utf8.UTFMax; n++ {
			inner = inner.And(punct.Before(n))
		}
		resume.Include(inner)
	})
}
