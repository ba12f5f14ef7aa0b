package engine

import (
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// AppendSpans appends the ids of text to e, with their untrimmed spans and, if the
// post-processor trims, their blanks. It does not apply the template.
func (m *Model) AppendSpans(e *post.Encoding, text string, mode Mode) {
	if len(text) > keptBytes { // growing step by step would leave several times the result as garbage
		n := m.Count(text, mode) + len(m.Post.After)
		e.IDs, e.Spans = grow(e.IDs, n), grow(e.Spans, n)
		if m.Post.Trims() {
			e.Blanks = grow(e.Blanks, n)
		}
	}
	first := len(e.IDs)
	m.borrow(&mode, func(w *worker) {
		w.encoding = *e
		w.appendSpans(text, mode.Continued)
		*e, w.encoding = w.encoding, post.Encoding{}
	})
	if m.repeats(mode) {
		m.Post.RepeatLast(e, len(e.IDs)-first, mode.Template)
	}
}

// appendSpans appends to w.encoding.
func (w *worker) appendSpans(text string, continued bool) {
	w.out = spanOutput{w}
	w.source = text
	w.word = 0
	w.normalizers.Forget()
	first := len(w.encoding.Spans)
	origin := 0
	if continued {
		origin = 1 // so that no piece seems to start the original text
	}
	tracks := tracksNone
	if !w.m.Lossless || w.m.plainSpans {
		tracks = tracksAll
	}
	for done := 0; done < len(text); {
		end := done + w.blockEnd(text[done:])
		if w.isPlain() {
			end = done + w.stretchEnd(text[done:], len(text)-done)
		}
		w.walk(text[done:end], place{
			offset:    origin + done,
			source:    done,
			continued: done > 0 || continued,
			tracks:    tracks,
		})
		done = end
	}
	for i := first; origin != 0 && i < len(w.encoding.Spans); i++ {
		span := &w.encoding.Spans[i]
		span.Start, span.End = max(span.Start-origin, 0), max(span.End-origin, 0)
	}
	w.source = ""
}

// spanOutput appends ids and spans to the worker's encoding.
type spanOutput struct{ *worker }

func (o spanOutput) text(text string, align []stage.Span, offset int) {
	switch p := o.preTokenize(text, align, offset == 0); {
	case len(p.Starts) == 0:
	case align == nil && !same(p.S, text): // a step has rewritten it, so it needs aligning after all
		o.text(text, o.align(text, offset), offset)
	default:
		o.emitSpans(p, offset)
	}
}

func (o spanOutput) token(text string, align []stage.Span, offset int, match added.Match) {
	e := &o.encoding
	e.IDs = append(e.IDs, match.ID)
	e.Spans = append(e.Spans, original(stage.Text{S: text, Align: align}, offset, match.Start, match.End))
	if o.m.Post.Trims() {
		e.Blanks = append(e.Blanks, blanks(text[match.Start:match.End], vocab.Spelling{}))
	}
	o.endWord()
}

func (o spanOutput) resolved(n int) { o.splice(n) }
func (spanOutput) needs() need      { return needsPlaces }

// addedOutput is spanOutput for the added tokens alone.
type addedOutput struct{ spanOutput }

func (addedOutput) text(string, []stage.Span, int) {}

// isPlain reports whether spans are found one word at a time in the whole text. A boundary may
// lie within a word.
func (w *worker) isPlain() bool {
	return w.m.plainSpans || w.encoding.WithWords || w.m.Vocabulary.Aliased
}

// AddedAround returns the added token that mode recognises around a place within text, without
// the white space that it strips.
func (m *Model) AddedAround(text string, at int, mode Mode) (token stage.Span, found bool) {
	const reach = 1 << 10 // in a text without boundaries
	if !m.Added.MayMatch(mode.ParseSpecial) && !m.NormalizedAdded.MayMatch(mode.ParseSpecial) {
		return stage.Span{}, false
	}
	from := max(at-reach, 0)
	from += m.PrevBoundary(text[from:], at-from)
	to := m.NextBoundary(text[:min(at+reach, len(text))], at)
	m.borrow(&mode, func(w *worker) {
		w.out = addedOutput{spanOutput{w}}
		w.normalizers.Forget()
		w.found.Reset()
		w.encoding = w.found
		w.walk(text[from:to], place{offset: from, continued: from > 0})
		w.found, w.encoding = w.encoding, post.Encoding{}
		token, found = spanAround(text, w.found.Spans, at)
	})
	return token, found
}

// spanAround returns the span that has at within it, once its white space is taken off.
func spanAround(text string, spans []stage.Span, at int) (stage.Span, bool) {
	for _, s := range spans {
		if rest := strings.TrimLeftFunc(text[s.Start:s.End], normfmt.IsSpace); rest != "" {
			s.Start = s.End - len(rest)
			s.End = s.Start + len(strings.TrimRightFunc(rest, normfmt.IsSpace))
		}
		if s.Start < at && at < s.End {
			return s, true
		}
	}
	return stage.Span{}, false
}

// endWord gives the tokens since the last call the next index.
func (w *worker) endWord() {
	e := &w.encoding
	for e.WithWords && len(e.Words) < len(e.IDs) {
		e.Words = append(e.Words, w.word)
	}
	w.word++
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

func (w *worker) emitSpans(p *stage.Pieces, offset int) {
	if !w.isPlain() {
		w.ids = w.ids[:0]
		w.queue.addPieces(p)
		w.settle()
		if w.m.Lossless && p.Tiled && w.emitByLength(p, offset) || w.emitByText(p, offset) {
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
			w.endWord()
		}
	}
}

// emitWord asks the model for the spans of the word at start.
func (w *worker) emitWord(text stage.Text, offset, start int, word *vocab.Query) {
	e := &w.encoding
	first := len(e.IDs)
	if word.Entry&(format.WordDirect|format.WordWhole) != 0 {
		e.IDs = append(e.IDs, word.Entry&format.NoID)
		w.within = append(w.within[:0], stage.Span{End: len(word.Text)})
	} else {
		e.IDs, w.within = w.m.Algorithm.AppendTokens(e.IDs, w.within[:0], word.Text, &w.model)
	}
	if w.bars {
		e.IDs, w.within = w.encodeAround(e.IDs, first, w.within, word.Text)
		e.IDs, w.within = w.takeApart(e.IDs, first, w.within)
	}
	for i, span := range w.within {
		if w.m.Post.Trims() {
			e.Blanks = append(e.Blanks, w.m.tokenBlanks(e.IDs[first+i], word.Text, span))
		}
		if span.End <= len(word.Text) {
			span = original(text, offset, start+span.Start, start+span.End)
		} else {
			span = w.stray(span)
		}
		e.Spans = append(e.Spans, span)
	}
}

// stray places a span that runs past its word, as the fallback bytes of a prefix or suffix
// make it do. The reference takes it for a span of the whole text, and gives it two
// characters if it runs past that too.
func (w *worker) stray(span stage.Span) stage.Span {
	char := func(at int) (start, end int) {
		if at >= len(w.source) {
			return len(w.source), len(w.source)
		}
		return charAround(w.source, at)
	}
	start, next := char(span.Start)
	end, _ := char(span.End)
	if span.End > len(w.source) {
		_, end = char(next)
	}
	return stage.Span{Start: start, End: end}
}
