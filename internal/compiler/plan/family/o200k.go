package family

import (
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/masks"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
)

// The atoms of the o200k family. A word is capitals and then small letters, and a caseless
// letter or a mark can be either.
const (
	upperBit     = 0x08
	roleSlash    = 0x50
	roleCaseless = 0x60
	roleHan      = 0x70
	slashAtom    = bitsplit.Punct | roleSlash
	markAtom     = bitsplit.Joiner | roleCaseless
)

func o200k() family {
	return o200kVariant{numbers: (*window).digitTriples, suffixes: true}.family("o200k", "O200K", `\p{N}{1,3}`)
}

func tekken() family {
	return o200kVariant{numbers: (*window).digits}.family("tekken", "Tekken", `\p{N}`)
}

func kimi() family {
	return o200kVariant{numbers: (*window).digitTriples, suffixes: true, han: true}.family("Kimi K2", "Kimi", `\p{N}{1,3}`)
}

type o200kVariant struct {
	numbers  func(*window) mask
	suffixes bool // a word takes a contraction after it
	han      bool // a run of Han is a piece, and a slash is plain punctuation
}

func (v o200kVariant) family(name, kernel, numberPattern string) family {
	var lead, others, suffix string
	trail := `[\r\n/]*`
	classes := []class{{chars("/"), slashAtom}}
	if han := property("Han"); v.han {
		lead = `\p{Han}+|`
		others = `&&[^\p{Han}]`
		trail = `[\r\n]*`
		// The few that are no letters belong to whatever piece reaches them first.
		classes = []class{
			{han.Intersect(property("L")), bitsplit.Letter | roleHan},
			{han.Intersect(property("N")), bitsplit.Joiner | roleHan | upperBit},
			{han, bitsplit.Joiner | roleHan},
		}
	}
	if v.suffixes {
		suffix = contractionPattern + `?`
		classes = append(classes, caselessContractions(upperBit)...)
	}
	upper := `[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}` + others + `]`
	lower := `[\p{Ll}\p{Lm}\p{Lo}\p{M}` + others + `]`
	return family{
		name: name, kernel: kernel, logic: v.logic,
		patterns: []string{lead + prefixPattern + upper + `*` + lower + `+` + suffix + `|` +
			prefixPattern + upper + `+` + lower + `*` + suffix + `|` +
			numberPattern + `|` + punctPattern + trail + `|` + whitePattern},
		classes: slices.Concat(classes, commonClasses(), []class{
			{property("Ll"), bitsplit.Letter},
			{property("Lu", "Lt"), bitsplit.Letter | upperBit},
			{property("L"), bitsplit.Letter | roleCaseless},
			{property("M"), markAtom},
		}),
	}
}

func (v o200kVariant) logic(b *masks.Builder) masks.Result {
	w := newWindow(b)
	certain := w.end.Firsts().Or(v.numbers(w))
	slash := w.Match(0xFF, slashAtom)
	trusted := w.joiner.Not()
	var han mask
	if v.han {
		han = w.Match(roleBits|bitsplit.KindBits, bitsplit.Letter|roleHan)
		w.letter.Exclude(han)
		certain.Include(han.Firsts())
	}
	w.joiner.IfAny("Sort marks and apostrophes into words and punctuation.", func() {
		marks := w.Match(roleBits|bitsplit.KindBits, markAtom)
		doubts := w.sortMarks(marks, slash)
		if v.suffixes {
			doubts = doubts.Or(w.hideSuffixes(w.joiner.Without(marks)))
		}
		if v.han {
			doubts = doubts.Or(w.Match(roleBits|bitsplit.KindBits, bitsplit.Joiner|roleHan))
		}
		// The window's end may hide the last two bytes of a contraction.
		trusted.Set(doubts.Below().After(2).Before(2))
	})
	trail := w.trail(w.punct, w.newline.Or(slash))
	w.punct.Exclude(trail)
	punct := w.punctStarts()
	certain.Include(punct, w.white.Without(trail).Firsts())
	starts := certain.Or(w.indents(w.newline), w.lastOfRuns(w.blank, w.white), w.wordStarts(punct))
	resume := w.caseChanges(starts).Or(certain)
	if v.han {
		resume.Include(han.Without(w.tail))
	}
	w.resumeInRules(resume, w.punct.Without(w.joiner))
	return masks.Result{Starts: starts, Resume: resume.And(trusted)}
}

// sortMarks moves marks from punct to letter, unless they are in a run of punctuation that
// cannot be the prefix of a word. It returns those marks that it cannot judge, because the
// run may turn out to start with the slashes of a trail.
func (w *window) sortMarks(marks, slash mask) (doubts mask) {
	plain := w.punct.Without(marks)
	runs := plain.Without(w.tail).And(plain.Or(w.space).After(1)).Spread(w.punct)
	doubts = slash.And(w.newline.After(1)).Spread(w.punct).And(marks)
	inWords := marks.Without(runs)
	w.letter.Include(inWords)
	w.punct.Exclude(inWords)
	return doubts
}

// hideSuffixes takes each contraction that follows a word out of every kind, so that nothing
// starts inside it and anything after it does. It returns those that follow another: they
// take turns being a suffix and a word.
func (w *window) hideSuffixes(quotes mask) (doubts mask) {
	letters := w.contractions(quotes.And(w.letter.After(1)))
	quotes = letters.Firsts().Before(1)
	w.letter.Exclude(letters)
	w.punct.Exclude(quotes)
	return quotes.And(letters.After(1))
}

// caseChanges adds to starts the capitals that begin a word inside a run of letters. It
// returns the letters at which a word may as well begin afresh.
func (w *window) caseChanges(starts mask) (resume mask) {
	upper := w.Bit(upperBit).And(w.letter)
	rest := w.letter.Without(upper)
	cuts := upper.And(rest.After(1))
	// The last byte may start a caseless letter that the test below cannot see.
	resume = w.letter.Without(w.tail).After(1).Before(1)
	w.letter.And(w.tail).IfAny("Caseless letters count as capitals up to the first small letter.", func() {
		caseless := w.Match(roleBits, roleCaseless)
		small := rest.Without(caseless).Spread(rest)
		// Whether capitals after a caseless letter join it depends on what follows them.
		open := cuts.Without(small.After(1))
		resume.Exclude(small.And(caseless), open.Spread(upper))
		joined := open.Past(upper).And(rest)
		joined.IfAny("Capitals between a caseless letter and more of the word start nothing.", func() {
			cuts.Exclude(joined.Before(1).SpreadBack(upper))
		})
	})
	starts.Include(cuts)
	return resume
}
