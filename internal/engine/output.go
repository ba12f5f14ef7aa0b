package engine

import (
	"slices"

	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// An output takes what walk finds, in order. A call chooses one before it walks: idOutput here,
// or those of count.go, mask.go, spans.go and pieces.go.
//
// A text starts at offset in the original, unless it has an alignment.
type output interface {
	// text takes normalized text that lies between added tokens, and is not empty.
	text(text string, align []stage.Span, offset int)
	// token takes an added token of text.
	token(text string, align []stage.Span, offset int, match added.Match)
	// resolved takes the n ids that the worker's reader has for what was queued.
	resolved(n int)
	needs() need
}

// A need says which of walk's shortcuts an output allows.
type need int

const (
	needsIDs    need = iota // everything ends up in the queue, so it may go straight there
	needsPieces             // it must see every piece
	needsPlaces             // and where in the original each came from
)

// idOutput queues everything, and appends its ids to the worker's.
type idOutput struct{ *worker }

func (o idOutput) text(text string, align []stage.Span, offset int) {
	o.queue.own()
	switch p := o.preTokenize(text, align, offset == 0); {
	case len(p.Starts) == 0:
	case len(p.S) <= keptBytes:
		o.queue.addPieces(p)
	default:
		o.queueAroundHuge(p, o.huge)
	}
}

// huge keeps the algorithm out of o.ids, which may be the caller's: it writes past its result.
// So either the piece's ids are copied, or those before it.
func (o idOutput) huge(piece string) {
	if len(o.ids) > len(piece)/4 {
		o.ids = append(o.ids, o.appendHuge(nil, piece)...)
		return
	}
	all := o.appendHuge(slices.Clip(o.ids), piece)
	if len(all) <= cap(o.ids) {
		all = append(o.ids, all[len(o.ids):]...)
	}
	o.ids = all
}

func (o idOutput) token(_ string, _ []stage.Span, _ int, match added.Match) {
	o.queue.addToken(match.ID)
	if len(o.queue.tokens)-o.queue.taken >= batchPieces {
		o.flush()
	}
}

func (o idOutput) resolved(n int) { o.splice(n) }
func (idOutput) needs() need      { return needsIDs }
