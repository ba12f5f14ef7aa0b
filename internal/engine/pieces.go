package engine

import (
	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// Pieces yields what the algorithm would be given for text, in its spelling.
func (m *Model) Pieces(text string, continued bool, yield func(*stage.Pieces)) {
	m.borrow(&Mode{}, func(w *worker) {
		w.yield = yield
		w.out = pieceOutput{w}
		for ; text != ""; continued = true {
			text = text[w.walkSome(text, continued):]
		}
		w.yield = nil
	})
}

// pieceOutput hands the pieces to the worker's yield, and passes over added tokens.
type pieceOutput struct{ *worker }

func (o pieceOutput) text(text string, align []stage.Span, offset int) {
	if p := o.preTokenize(text, align, offset == 0); len(p.Starts) > 0 {
		o.yield(p)
	}
}

func (pieceOutput) token(string, []stage.Span, int, added.Match) {}
func (pieceOutput) resolved(int)                                 {}
func (pieceOutput) needs() need                                  { return needsPieces }
