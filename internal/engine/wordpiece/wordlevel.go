package wordpiece

import "github.com/tokgen/tokgen/internal/engine/stage"

// WordLevel maps whole words to tokens. The word table answers for every known word, so
// the model is only asked about unknown ones.
type WordLevel struct {
	Unknown uint32
}

// Encode implements stage.Model.
func (m *WordLevel) Encode(w *stage.Words, _ *stage.Buffer) {
	at := uint32(len(w.IDs))
	w.IDs = append(w.IDs, m.Unknown)
	for i := range w.List {
		w.List[i].From, w.List[i].To = at, at+1
	}
}

// AppendTokens implements stage.Model.
func (m *WordLevel) AppendTokens(ids []uint32, spans []stage.Span, word string, _ *stage.Buffer) ([]uint32, []stage.Span) {
	return append(ids, m.Unknown), append(spans, stage.Span{End: len(word)})
}

// Letters implements stage.Model.
func (m *WordLevel) Letters() stage.Letters { return stage.Letters{Unknown: m.Unknown} }

// Without implements stage.Restrictable. Every word that m is asked about is unknown already.
func (m *WordLevel) Without(func(id uint32) bool) stage.Model { return m }
