package engine

import "github.com/tokgen/tokgen/internal/engine/stage"

// Pieces yields what the algorithm would be given for text, in its spelling. The model must have
// no added tokens.
func (m *Model) Pieces(text string, continued bool, yield func(*stage.Pieces)) {
	w := m.worker(Mode{})
	for w.sink = yield; text != ""; continued = true {
		text = text[w.queueSome(text, continued):]
	}
	w.sink = nil
	w.release()
}
