package decode

import (
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/norm"
)

// Denormalize applies the rules of SentencePiece's denormalizer, the longest at each place.
type Denormalize struct{ Rules norm.LongestMatch }

func (*Denormalize) rewritesText() {}

func (d *Denormalize) write(l *link, text string) {
	if len(l.held) > 0 {
		text = l.hold(text)
	}
	l.held = append(l.held[:0], d.replace(l.next, text, true)...)
}

func (d *Denormalize) end(l *link) {
	d.replace(l.next, view(l.held), false)
	l.next.end()
}

// replace writes text, but if more may follow, returns the end of it that a rule may go on from.
func (d *Denormalize) replace(to *link, text string, more bool) (rest string) {
	done, at := 0, 0
	for at < len(text) {
		if more && d.Rules.StartsKey(text[at:]) {
			break
		}
		with, size := d.Rules.Match(text[at:])
		if size > 0 {
			to.write(text[done:at])
			to.write(with)
			done = at + size
		} else {
			_, size = utf8.DecodeRuneInString(text[at:])
		}
		at += size
	}
	to.write(text[done:at])
	return text[at:]
}
