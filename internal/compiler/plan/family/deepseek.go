package family

import (
	"github.com/tokgen/tokgen/internal/compiler/masks"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/tables/ucd"
)

// The atom bits of the DeepSeek family. Its joiners are the characters that the last pattern
// matches only as the prefix of a word, such as controls.
const (
	cjkBit   = 0x08 // the second pattern matches it
	asciiBit = 0x10 // a letter or punctuation in ASCII
)

func deepSeek() family {
	cjk := ucd.Range(0x3040, 0x30FF).Union(ucd.Range(0x4E00, 0x9FA5))
	classes := commonClasses()
	for _, c := range []class{
		{property("L", "M"), bitsplit.Letter},
		{property("P", "S"), bitsplit.Punct},
		{ucd.Set(nil).Complement(), bitsplit.Joiner},
	} {
		classes = append(classes,
			class{c.set.Intersect(cjk), c.atom | cjkBit},
			class{c.set.Intersect(ucd.Range('!', '~')), c.atom | asciiBit},
			c)
	}
	return family{
		name: "DeepSeek", kernel: "DeepSeek", classes: classes, logic: deepSeekLogic,
		patterns: []string{
			`\p{N}{1,3}`,
			`[\x{4E00}-\x{9FA5}\x{3040}-\x{30FF}]+`,
			"[!-/:-@\\[-`{-~]" + `[A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|` + whitePattern,
		},
	}
}

// deepSeekLogic applies all three patterns at once. The first two make walls that the third
// sees as the ends of the text.
func deepSeekLogic(b *masks.Builder) masks.Result {
	w := newWindow(b)
	certain := w.end.Firsts().Or(w.digitTriples())
	cjk := w.Bit(cjkBit)
	starts := w.lastOfRuns(w.blank, w.white.Or(w.number, cjk)).Or(w.indents(w.newline))
	w.punct = w.punct.Without(w.joiner)
	certain.Include(w.white.Without(w.trail(w.punct.Without(cjk), w.newline)).Firsts())
	walls := cjk.Xor(cjk.After(1))
	punct := w.punctStarts().Or(w.punct.And(walls))
	certain.Include(punct, walls)

	// Only ASCII punctuation is a prefix, and only of ASCII letters.
	ascii := w.Bit(asciiBit)
	plain := w.letter.And(ascii)
	prefixed := punct.And(ascii).After(1).And(plain).Spread(plain)
	free := w.letter.Without(prefixed)
	starts.Include(free.Without(free.Or(w.blank, w.joiner).After(1)))
	w.joiner.IfAny("A run of unmatched characters is a piece, but its last may be a prefix.", func() {
		certain.Include(w.joiner.Firsts())
		starts.Include(w.heads(w.joiner.And(w.letter.Without(walls).Before(1))))
	})
	resume := free.Without(w.tail).Or(certain)
	w.resumeInRules(resume, w.punct)
	return masks.Result{Starts: starts.Or(certain), Resume: resume}
}
