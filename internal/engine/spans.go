package engine

import (
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format"
)

// AppendSpans appends the ids of text to e, with their untrimmed spans and, if the
// post-processor trims, their blanks. It does not apply the template.
func (m *Model) AppendSpans(e *post.Encoding, text string, mode Mode) {
	if len(text) > keptBytes { // growing step by step would leave several times the result as garbage
		n := m.Count(text, mode) + len(m.Post.After)
		if e.IDs, e.Spans = grow(e.IDs, n), grow(e.Spans, n); m.Post.Trims() {
			e.Blanks = grow(e.Blanks, n)
		}
	}
	w := m.worker(mode)
	w.encoding, w.out, w.source = *e, &w.encoding, text
	origin := 0
	if mode.Continued {
		origin = 1 // so that no piece seems to start the original text
	}
	w.normalizers.Forget()
	for done := 0; done < len(text); {
		end := done + w.blockEnd(text[done:])
		if m.plainSpans {
			end = len(text)
		}
		w.walk(text[done:end], place{offset: origin + done, continued: done > 0 || mode.Continued, aligned: !m.Lossless || m.plainSpans})
		done = end
	}
	for i := len(e.Spans); origin != 0 && i < len(w.out.Spans); i++ {
		span := &w.out.Spans[i]
		span.Start, span.End = max(span.Start-origin, 0), max(span.End-origin, 0)
	}
	*e, w.encoding, w.out, w.source = w.encoding, post.Encoding{}, nil, ""
	w.release()
}

// original returns the span in the original text of text.S[start:end], which is not empty.
// Without an alignment, text is the original from offset on.
func original(text stage.Text, offset, start, end int) stage.Span {
	if text.Align != nil {
		return stage.Span{Start: text.Align[start].Start, End: text.Align[end-1].End}
	}
	start, _ = charAround(text.S, start)
	_, end = charAround(text.S, end-1)
	return stage.Span{Start: offset + start, End: offset + end}
}

// charAround returns the bounds of the character that holds s[i].
func charAround(s string, i int) (start, end int) {
	for start = i; s[start] >= utf8.RuneSelf; start-- {
		if _, n := utf8.DecodeRuneInString(s[start:]); n > 1 && start+n > i {
			return start, start + n
		}
		if utf8.RuneStart(s[start]) || start == 0 || i-start == 3 {
			break
		}
	}
	return i, i + 1
}

func (w *worker) emitTokenSpan(text stage.Text, offset int, match added.Match) {
	e := w.out
	e.IDs, e.Spans = append(e.IDs, match.ID), append(e.Spans, original(text, offset, match.Start, match.End))
	if w.m.Post.Trims() {
		e.Blanks = append(e.Blanks, blanks(text.S[match.Start:match.End], vocab.Spelling{}))
	}
}

func (w *worker) emitSpans(p *stage.Pieces, offset int) {
	if !w.m.plainSpans {
		w.ids = w.ids[:0]
		w.queue.addPieces(p)
		if w.flush(); w.m.Lossless && p.Tiled && w.emitByLength(p, offset) || w.emitByText(p, offset) {
			return
		}
	}
	var queries [32]vocab.Query
	for first := 0; first < len(p.Starts); first += len(queries) {
		batch := queries[:min(len(queries), len(p.Starts)-first)]
		for i := range batch {
			batch[i] = vocab.NewQuery(p.S[p.Starts[first+i]:p.Ends[first+i]])
		}
		w.m.Vocabulary.Find(batch)
		for i := range batch {
			w.emitWord(p.Text, offset, int(p.Starts[first+i]), &batch[i])
		}
	}
}

// emitWord asks the model for the spans of the word at start.
func (w *worker) emitWord(text stage.Text, offset, start int, word *vocab.Query) {
	e, first := w.out, len(w.out.IDs)
	if word.Entry&(format.WordDirect|format.WordWhole) != 0 {
		e.IDs, w.within = append(e.IDs, word.Entry&format.NoID), append(w.within[:0], stage.Span{End: len(word.Text)})
	} else {
		e.IDs, w.within = w.m.Algorithm.AppendTokens(e.IDs, w.within[:0], word.Text, &w.model)
	}
	for i, span := range w.within {
		if w.m.Post.Trims() {
			e.Blanks = append(e.Blanks, w.m.tokenBlanks(e.IDs[first+i], word.Text, span))
		}
		if span.End <= len(word.Text) {
			span = original(text, offset, start+span.Start, start+span.End)
		} else {
			span = stage.Span{Start: w.stray(span.Start), End: w.stray(span.End)}
		}
		e.Spans = append(e.Spans, span)
	}
}

// stray places an offset that runs past its word, as the fallback bytes of a prefix or suffix
// make it do. The reference takes it for an offset into the whole text.
func (w *worker) stray(at int) int {
	if at >= len(w.source) {
		return len(w.source)
	}
	at, _ = charAround(w.source, at)
	return at
}
