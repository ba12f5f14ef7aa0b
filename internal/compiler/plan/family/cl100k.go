package family

import (
	"github.com/tokgen/tokgen/internal/compiler/masks"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/tables/ucd"
)

// The alternatives that several patterns have in common.
const (
	contractionPattern = `(?i:'s|'t|'re|'ve|'m|'ll|'d)`
	prefixPattern      = `[^\r\n\p{L}\p{N}]?`
	punctPattern       = ` ?[^\s\p{L}\p{N}]+`
	whitePattern       = `\s*[\r\n]+|\s+(?!\S)|\s+`

	cl100kWords = contractionPattern + `|` + prefixPattern + `\p{L}+`
)

// cl100k is also the family of Llama 3 and GLM.
func cl100k() family {
	return cl100kVariant{letters: property("L"), numbers: (*window).digitTriples}.family("cl100k", "CL100K",
		cl100kWords+`|\p{N}{1,3}|`+punctPattern+`[\r\n]*|`+whitePattern)
}

func tiktokenCL100K() family {
	return cl100kVariant{letters: property("L"), numbers: (*window).digitTriples, wholeEnd: true}.family(
		"cl100k as tiktoken spells it", "Tiktoken",
		cl100kWords+`|\p{N}{1,3}|`+punctPattern+`[\r\n]*|\s+\z|`+whitePattern)
}

func qwen2() family {
	return cl100kVariant{letters: property("L"), numbers: (*window).digits}.family("Qwen 2", "Qwen",
		cl100kWords+`|\p{N}|`+punctPattern+`[\r\n]*|`+whitePattern)
}

func qwen35() family {
	return cl100kVariant{letters: property("L", "M"), numbers: (*window).digits}.family("Qwen 3.5", "Qwen",
		contractionPattern+`|`+prefixPattern+`[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|`+whitePattern)
}

func ufakzeka() family {
	return cl100kVariant{letters: property("L"), numbers: (*window).digits, plainQuotes: true}.family("Qwen 2 without contractions", "Qwen",
		prefixPattern+`\p{L}+|\p{N}|`+punctPattern+`[\r\n]*|`+whitePattern)
}

func seedCoder() family {
	return cl100kVariant{letters: property("L"), numbers: (*window).digits, noTrail: true}.family("Seed-Coder", "Seed",
		cl100kWords+`|\p{N}|`+punctPattern+`|`+whitePattern)
}

type cl100kVariant struct {
	letters     ucd.Set
	numbers     func(*window) mask
	wholeEnd    bool // whitespace at the end of the text is one piece
	noTrail     bool // punctuation does not take the line ends after it
	plainQuotes bool // there are no contractions, which takes only other atoms
}

func (v cl100kVariant) family(name, kernel, pattern string) family {
	classes := commonClasses()
	if !v.plainQuotes {
		classes = append(classes, caselessContractions(0)...)
	}
	return family{
		name: name, kernel: kernel, patterns: []string{pattern}, logic: v.logic,
		classes: append(classes, class{v.letters, bitsplit.Letter}),
	}
}

func (v cl100kVariant) logic(b *masks.Builder) masks.Result {
	w := newWindow(b)
	closers := w.newline
	if v.wholeEnd {
		closers = closers.Or(w.end)
	}
	punct := w.punctStarts()
	white := w.white
	if !v.noTrail {
		white = white.Without(w.trail(w.punct, w.newline))
	}
	certain := w.end.Firsts().Or(v.numbers(w), punct, white.Firsts())
	resume := w.letter.Without(w.tail).Or(certain)
	starts := certain.Or(w.wordStarts(punct), w.indents(closers), w.lastOfRuns(w.blank, w.white))
	w.leadingContractions(punct, starts, resume)
	w.resumeInRules(resume, w.punct)
	return masks.Result{Starts: starts, Resume: resume}
}
