package engine

import (
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// encodeSome sets w.ids to the ids of a prefix of text, and returns its length. It stops at
// a boundary.
func (w *worker) encodeSome(text string, continued bool) int {
	w.ids = w.ids[:0]
	done := w.queueSome(text, continued)
	if w.flush(); w.guarded {
		w.passed += done
		w.guard()
	}
	return done
}

// queueSome queues the first block of text, and returns its length.
func (w *worker) queueSome(text string, continued bool) int {
	done := 0
	if w.m.AlignFirst && !continued {
		// Nothing after the first boundary aligns to offset zero, so only a word pays for this.
		done = w.stretchEnd(text, w.m.NextBoundary(text[:min(len(text), maxBlock+1)], 1))
		if w.exceedsUnaligned(text[:done]) {
			return done
		}
		if w.walk(text[:done], place{aligned: true, source: w.passed}); done == len(text) {
			return done
		}
	}
	end, at := done+w.blockEnd(text[done:]), place{}
	if done > 0 || continued {
		at = place{offset: 1, continued: true}
	}
	at.source = w.passed + done
	w.walk(text[done:end], at)
	return end
}

// place says where a stretch of text lies.
type place struct {
	offset    int  // in the original text; without spans, only whether it is zero counts
	source    int  // the same, exactly; only for Mode.Doubted
	continued bool // it starts at a proven boundary within a segment
	aligned   bool // track alignment even if no step changes the text
}

// skip returns the place n bytes on.
func (p place) skip(n int) place {
	return place{p.offset + n, p.source + n, p.continued && n == 0, p.aligned}
}

// The functions below pass a text and its alignment apart, not as a stage.Text: the compiler
// keeps a struct of that size in memory, and copying it shows in calls on short texts.

// walk queues a block's added tokens and pieces in order, or appends their spans to w.out.
func (w *worker) walk(block string, at place) {
	if w.doubted == nil {
		w.raw = w.m.Added.AppendMatches(w.raw[:0], block, w.skip, nil)
	} else {
		w.raw = w.m.Added.AppendMatches(w.raw[:0], block, w.skip, func(start, end int) bool { return overlaps(w.doubted, at.source+start, at.source+end) })
	}
	w.mark(phaseAdded)
	if w.m.Inert && len(w.raw) > 0 && w.out == nil && len(block) <= keptBytes && w.queueInert(block) {
		return
	}
	pos := 0
	for _, match := range w.raw {
		if pos < match.Start {
			w.segment(block[pos:match.Start], at.skip(pos))
		}
		w.emitToken(block, nil, at.offset, match)
		pos = match.End
	}
	if pos < len(block) {
		w.segment(block[pos:], at.skip(pos))
	}
}

// queueInert queues a block whole, if its added tokens can be pieces like any other.
func (w *worker) queueInert(block string) bool {
	if text, _ := w.normalize(block, nil, true); !same(text, block) || slices.ContainsFunc(w.raw, func(m added.Match) bool { return !m.Plain }) {
		return false
	}
	w.queue.own()
	bounds := w.preTokenizers.Starts[:0]
	bounds = append(bounds, 0)
	for _, match := range w.raw {
		if uint32(match.Start) > bounds[len(bounds)-1] {
			bounds = append(bounds, uint32(match.Start))
		}
		bounds = append(bounds, uint32(match.End))
	}
	if bounds[len(bounds)-1] < uint32(len(block)) {
		bounds = append(bounds, uint32(len(block)))
	}
	w.preTokenizers.Starts = bounds
	w.queue.addPieces(&stage.Pieces{Text: stage.Text{S: block}, Starts: bounds[:len(bounds)-1], Ends: bounds[1:], Tiled: true})
	return true
}

// segment handles the text between two added tokens of the first pass.
func (w *worker) segment(original string, at place) {
	text, align := original, []stage.Span(nil)
	if !at.aligned && len(w.m.Normalizers) > 0 {
		text, _ = w.normalize(original, nil, at.continued)
	}
	if at.aligned || w.out != nil && !same(text, original) {
		text, align = w.normalize(original, w.align(original, at.offset), at.continued)
	}
	w.normalized = w.m.NormalizedAdded.AppendMatches(w.normalized[:0], text, w.skip, nil)
	if len(w.normalized) > 0 && w.doubted != nil {
		text, align = w.matchTrusted(original, text, align, at)
	}
	w.mark(phaseAdded)
	pos := 0
	for _, match := range w.normalized {
		w.split(text, align, pos, match.Start, at.offset)
		w.emitToken(text, align, at.offset, match)
		pos = match.End
	}
	w.split(text, align, pos, len(text), at.offset)
}

func (w *worker) normalize(text string, align []stage.Span, continued bool) (string, []stage.Span) {
	buffers := w.normalizers.Inner(len(w.m.Normalizers))
	for i, n := range w.m.Normalizers {
		out := n.Normalize(stage.Text{S: text, Align: align}, &buffers[i], continued)
		text, align = out.S, out.Align
	}
	w.mark(phaseNormalize)
	return text, align
}

// split pre-tokenizes text[from:to]. text starts at offset unless it has an alignment.
func (w *worker) split(text string, align []stage.Span, from, to, offset int) {
	if from >= to || w.addedOnly {
		return
	}
	if text, offset = text[from:to], offset+from; align != nil {
		align = align[from:to]
	}
	w.queue.own()
	switch p := w.preTokenize(text, align, offset == 0); {
	case len(p.Starts) == 0:
	case w.sink != nil:
		w.sink(p)
	case w.out == nil && len(p.S) > keptBytes && w.exceeds(p):
	case w.out == nil:
		w.queue.addPieces(p)
	case align == nil && !same(p.S, text):
		w.split(text, w.align(text, offset), 0, len(text), offset)
	default:
		w.emitSpans(p, offset)
	}
}

func (w *worker) preTokenize(text string, align []stage.Span, first bool) *stage.Pieces {
	p, steps := &w.pieces, w.preTokenizers.Inner(len(w.m.PreTokenizers))
	w.queue.whole[1] = uint32(len(text))
	p.S, p.Align, p.Starts, p.Ends, p.Tiled = text, align, w.queue.whole[:1], w.queue.whole[1:], true
	for i, step := range w.m.PreTokenizers {
		step.Split(p, &steps[i], first)
		w.mark(phaseSplit)
	}
	return p
}

func (w *worker) emitToken(text string, align []stage.Span, offset int, match added.Match) {
	if w.out != nil {
		w.emitTokenSpan(stage.Text{S: text, Align: align}, offset, match)
		return
	}
	if w.guarded {
		match.ID |= matched
	}
	if w.queue.addToken(match.ID); len(w.queue.tokens) >= batchPieces {
		w.flush()
	}
}

// align gives each byte of original text the span of its character.
func (w *worker) align(text string, offset int) []stage.Span {
	spans := grow(w.identity[:0], len(text))[:len(text)]
	for i := 0; i < len(text); {
		n := 1
		if text[i] >= utf8.RuneSelf {
			_, n = utf8.DecodeRuneInString(text[i:])
		}
		for span := (stage.Span{Start: offset + i, End: offset + i + n}); n > 0; i, n = i+1, n-1 {
			spans[i] = span
		}
	}
	w.identity = spans
	return spans
}

// same reports whether a step returned the very string that it was given.
func same(a, b string) bool {
	// The pointers are only compared.
	return len(a) == len(b) && unsafe.StringData(a) == unsafe.StringData(b)
}
