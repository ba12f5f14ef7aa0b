// Package pretokenizer plans a file's pre-tokenizers as a list of elementary steps, and
// proves where a text may be cut without changing their result.
package pretokenizer

import (
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/regex"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// The patterns of ByteLevel, Whitespace and BertPreTokenizer.
const (
	GPT2Pattern       = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`
	WhitespacePattern = `\p{RustWord}+|[^\p{RustWord}\s]+`
	BERTPattern       = `[^\p{BertPunct}\s]+|\p{BertPunct}`
)

// Step is one elementary action. A later pass may replace Stage with a faster equal.
type Step struct {
	Stage stage.PreTokenizer

	// The rest describes a split by a pattern. Automaton is nil for a literal.
	Automaton *regex.Automaton
	Behavior  string
	Invert    bool

	cut cutFunc
}

// Isolates reports whether the step makes a piece of each match and of each gap, if
// there can be one, whichever way the file spells that.
func (s Step) Isolates() bool {
	if s.Behavior == isolated {
		return true
	}
	if s.Automaton == nil || !s.Automaton.Tiles() {
		return false
	}
	drop, join := rule(s.Behavior, s.Invert)
	return !drop[match] && !join[match][match]
}

// A cutFunc follows a seam that may lie inside a piece through one step.
type cutFunc func(unit.Seam) (unit.Seam, unit.Verdict)

// Cut follows a seam through steps, with the right side split as a continuation. With
// Joined it also returns the characters that the model then sees on the two sides.
func Cut(steps []Step, s unit.Seam) (unit.Seam, unit.Verdict) {
	for i := range steps {
		var v unit.Verdict
		// Steps treat each piece on its own, so none can undo a separation.
		if s, v = steps[i].cut(s); v != unit.Joined {
			return s, v
		}
	}
	return s, unit.Joined
}
