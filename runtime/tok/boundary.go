package tok

import "github.com/tokgen/tokgen/internal/engine"

// Threads, readers, budgets and the prefix cache all rest on proven boundaries: places,
// known by the character on each side, where the ids of a text are those of the part
// before followed by those of the part after, encoded as a continuation.

// modeAt is the mode for a part of a text: continued if it follows a proven boundary.
func (t *Tokenizer) modeAt(continued bool) engine.Mode {
	return engine.Mode{ParseSpecial: t.opts.ParseSpecial, Continued: continued, Template: t.opts.AddSpecial}
}

// bareModeAt is modeAt for a caller that places the text in the template by itself.
func (t *Tokenizer) bareModeAt(continued bool) engine.Mode {
	mode := t.modeAt(continued)
	mode.Bare = true
	return mode
}

// template returns the ids that the view puts around every text.
func (t *Tokenizer) template() (before, after []ID) {
	if !t.opts.AddSpecial {
		return nil, nil
	}
	return t.Impl.Engine().Post.Before, t.Impl.Engine().Post.After
}

func (t *Tokenizer) templateSize() int {
	if !t.opts.AddSpecial {
		return 0
	}
	return t.Impl.Engine().Post.Added()
}

// blockEnd returns the last boundary within size bytes of text, or failing that the first
// one after. The end of text serves as a boundary.
func (t *Tokenizer) blockEnd(text string, size int) int {
	if size >= len(text) {
		return len(text)
	}
	if end := t.Impl.Engine().PrevBoundary(text, size); end > 0 {
		return end
	}
	return t.Impl.Engine().NextBoundary(text, size)
}
