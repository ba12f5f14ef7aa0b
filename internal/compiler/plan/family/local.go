package family

import (
	"github.com/tokgen/tokgen/internal/compiler/masks"
	"github.com/tokgen/tokgen/internal/compiler/plan/pretokenizer"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/tables/refsets"
	"github.com/tokgen/tokgen/tables/ucd"
)

// These families drop whitespace, and cut by the kinds of two neighbours alone.

func bert() family {
	return local("BERT", "BERT", pretokenizer.BERTPattern, refsets.Punctuation().Complement(), true)
}

func whitespace() family {
	return local("Whitespace", "Words", pretokenizer.WhitespacePattern, ucd.RustWord(), false)
}

func whitespaceSplit() family { return local("WhitespaceSplit", "Words", `\S+`, nil, false) }

// local returns the family whose pieces are the runs of letters, and the runs of other
// characters or, if singly, each of them.
func local(name, kernel, pattern string, letters ucd.Set, singly bool) family {
	return family{
		name: name, kernel: kernel, patterns: []string{pattern}, gaps: true,
		classes: []class{{property("White_Space"), bitsplit.Blank}, {letters, bitsplit.Letter}},
		logic: func(b *masks.Builder) masks.Result {
			w := newWindow(b)
			cuts := w.letter.Xor(w.letter.After(1))
			if singly {
				cuts = cuts.Or(w.punct.Or(w.punct.After(1)).Without(w.tail))
			} else {
				cuts = cuts.Or(w.punct.Xor(w.punct.After(1)))
			}
			return masks.Result{
				Starts: cuts.Without(w.white),
				Ends:   cuts.Without(w.white.After(1)),
				Resume: w.tail.Or(w.end.After(1)).Not(),
			}
		},
	}
}
