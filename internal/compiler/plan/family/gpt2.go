package family

import (
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/masks"
	"github.com/tokgen/tokgen/internal/compiler/plan/pretokenizer"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
)

func gpt2() family {
	return family{
		name: "GPT-2", kernel: "GPT2",
		patterns: []string{pretokenizer.GPT2Pattern},
		classes:  slices.Concat(commonClasses(), lowerContractions(), []class{{property("L"), bitsplit.Letter}}),
		logic:    gpt2Logic,
	}
}

// gpt2Logic starts a piece wherever the kind changes, except after a space.
func gpt2Logic(b *masks.Builder) masks.Result {
	w := newWindow(b)
	punct := w.punctStarts()
	certain := punct.Or(w.white.Firsts(), w.end.Firsts())
	resume := w.letter.Or(w.number).Without(w.tail).Or(certain)
	starts := w.letter.Firsts().Or(w.number.Firsts()).Without(w.space.After(1))
	starts.Include(certain, w.lastOfRuns(w.white, w.white))
	w.leadingContractions(punct, starts, resume)
	w.resumeInRules(resume, w.punct)
	return masks.Result{Starts: starts, Resume: resume}
}
