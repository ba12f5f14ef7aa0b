package family

import "github.com/tokgen/tokgen/internal/engine/bitsplit"

// The atom bits that say what part a letter can play in 's, 't, 'm, 'd, 're, 've and 'll.
const (
	roleBits  = 0x70
	roleAlone = 0x10
	roleRV    = 0x20
	roleE     = 0x30
	roleL     = 0x40
)

// lowerContractions are the classes of the apostrophe and of GPT-2's contractions.
func lowerContractions() []class {
	return []class{
		{chars("'"), bitsplit.Joiner},
		{chars("stmd"), bitsplit.Letter | roleAlone},
		{chars("rv"), bitsplit.Letter | roleRV},
		{chars("e"), bitsplit.Letter | roleE},
		{chars("l"), bitsplit.Letter | roleL},
	}
}

// caselessContractions adds what (?i:) matches as well. upper is a further bit for capitals.
func caselessContractions(upper byte) []class {
	return append(lowerContractions(),
		class{chars("ſ"), bitsplit.Letter | roleAlone},
		class{chars("STMD"), bitsplit.Letter | roleAlone | upper},
		class{chars("RV"), bitsplit.Letter | roleRV | upper},
		class{chars("E"), bitsplit.Letter | roleE | upper},
		class{chars("L"), bitsplit.Letter | roleL | upper},
	)
}

// contractions returns the letters that make a contraction with one of quotes, all their
// bytes included.
func (w *window) contractions(quotes mask) mask {
	first := quotes.After(1)
	alone := first.And(w.Match(roleBits, roleAlone))
	l := w.Match(roleBits, roleL)
	second := first.And(l).After(1).And(l)
	second = second.Or(first.And(w.Match(roleBits, roleRV)).After(1).And(w.Match(roleBits, roleE)))
	return alone.Or(alone.After(1).And(w.tail), second, second.Before(1))
}

// leadingContractions makes a piece of each contraction whose apostrophe starts one.
func (w *window) leadingContractions(punctStarts, starts, resume mask) {
	quotes := w.joiner.And(punctStarts)
	quotes.IfAny("A contraction is a piece of its own.", func() {
		letters := w.contractions(quotes)
		starts.Set(starts.Or(letters.After(1)).Without(letters))
		// The window's end may hide the rest of a contraction.
		resume.Exclude(letters, quotes.After(1))
	})
}
