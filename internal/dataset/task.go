package dataset

import (
	"fmt"

	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

// namedBad is how many of the lines that a run skips are named.
const namedBad = 5

// A task is a block on its way to the output.
type task struct {
	corpus.Block
	number int // in the reader's order

	// In the file where a run resumes, each task learns from the one before how many documents are
	// still to be passed over, since earlier shards have them. Elsewhere these are nil.
	toPass, passOn chan int64
	passed         int64

	ids      []tok.ID
	mask     []bool // of the ids, if they are chats'
	ends     []int  // of the documents that end here, in ids
	skipped  int64
	bad      []*corpus.LineError // the first that were skipped
	unmasked []*corpus.LineError // the first chats with nothing under their mask
	err      error               // follows the documents

	reserved int   // how many of the ids have their place
	runs     []run // that are still to be written
}

func (t *task) skip(err *corpus.LineError) {
	t.skipped++
	if len(t.bad) < namedBad {
		t.bad = append(t.bad, err)
	}
}

// A worker is what one goroutine needs for any task.
type worker struct {
	*Encoder
	parser  corpus.Parser
	texts   []string
	scratch []byte

	chats           ChatEncoder
	records         []corpus.Record
	resumesAfterBad bool
}

func (w *worker) encode(t *task) {
	t.ids, t.ends, t.bad = t.ids[:0], t.ends[:0], t.bad[:0]
	t.mask, t.unmasked = t.mask[:0], t.unmasked[:0]
	t.passed, t.skipped, t.reserved = 0, 0, 0
	switch {
	case w.chats != nil:
		w.encodeChats(t)
	case t.Format == corpus.Text:
		w.encodePart(t)
	default:
		w.encodeDocuments(t)
	}
}

func (w *worker) encodeDocuments(t *task) {
	w.parser.Skip = nil
	if w.SkipBad {
		w.parser.Skip = t.skip
	}
	t.err = w.parser.Parse(&t.Block, func(part corpus.Part) { w.texts = append(w.texts, part.Text) })
	if t.err != nil && !w.SkipBad {
		t.err = fmt.Errorf("%w; -skip-bad passes over bad lines", t.err)
	}
	t.pass(len(w.texts))
	t.ids, t.ends = w.appendEach(t.ids, t.ends, w.texts[t.passed:])
	clear(w.texts)
	w.texts = w.texts[:0]
}

// encodePart never skips, since a document without one of its parts would pass for a whole one.
func (w *worker) encodePart(t *task) {
	ending := 0
	if t.Last {
		ending = 1
	}
	stored := t.pass(ending)
	w.parser.Skip = nil
	t.err = w.parser.Parse(&t.Block, func(part corpus.Part) {
		if stored {
			return
		}
		t.ids = w.Append(t.ids, part)
		if part.Last {
			t.ends = append(t.ends, len(t.ids))
		}
	})
}

// pass sets t.passed, given how many documents end in t. It reports whether t starts within what
// earlier shards hold.
func (t *task) pass(documents int) bool {
	if t.toPass == nil {
		return false
	}
	left := <-t.toPass
	t.passed = min(left, int64(documents))
	t.passOn <- left - t.passed
	return left > 0
}
