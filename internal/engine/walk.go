package engine

import (
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// walkSome walks the first block of text, and returns its length.
func (w *worker) walkSome(text string, continued bool) int {
	done := 0
	if w.m.AlignFirst && !continued {
		// Nothing after the first boundary aligns to offset zero, so only a word pays for this.
		done = w.stretchEnd(text, w.m.NextBoundary(text[:min(len(text), maxBlock+1)], 1))
		w.walk(text[:done], place{tracks: tracksFirst, source: w.passed})
		if done == len(text) {
			w.passed += done
			return done
		}
	}
	end := done + w.blockEnd(text[done:])
	at := place{source: w.passed + done}
	if done > 0 || continued {
		at.offset = 1
		at.continued = true
	}
	w.walk(text[done:end], at)
	w.passed += end
	return end
}

// place says where a stretch of text lies.
type place struct {
	offset    int  // in the original text; without spans, only whether it is zero counts
	source    int  // the same, exactly; only for Mode.UntrustedRanges
	continued bool // it starts at a proven boundary within a segment
	tracks    tracking
}

// A tracking says which characters are aligned even if no step changes the text.
type tracking uint8

const (
	tracksNone  tracking = iota
	tracksFirst          // the one at offset zero, as a head (see stage.Text)
	tracksAll
)

// skip returns the place n bytes on.
func (p place) skip(n int) place {
	return place{p.offset + n, p.source + n, p.continued && n == 0, p.tracks}
}

// The functions below pass a text and its alignment apart, not as a stage.Text: the compiler
// keeps a struct of that size in memory, and copying it shows in calls on short texts.

// walk hands w.out a block's added tokens, and the normalized text between them.
func (w *worker) walk(block string, at place) {
	if w.untrustedRanges == nil {
		w.raw = w.m.Added.AppendMatches(w.raw[:0], block, w.parses, nil)
	} else {
		w.raw = w.m.Added.AppendMatches(w.raw[:0], block, w.parses, func(start, end int) bool {
			return overlaps(w.untrustedRanges, at.source+start, at.source+end)
		})
	}
	w.mark(phaseAdded)
	if w.m.Inert && len(w.raw) > 0 && w.out.needs() == needsIDs && len(block) <= keptBytes && w.queueInert(block) {
		return
	}
	pos := 0
	for _, match := range w.raw {
		if pos < match.Start {
			w.segment(block[pos:match.Start], at.skip(pos))
		}
		w.out.token(block, nil, at.offset, match)
		pos = match.End
	}
	if pos < len(block) {
		w.segment(block[pos:], at.skip(pos))
	}
}

// queueInert queues a block whole, if its added tokens can be pieces like any other.
func (w *worker) queueInert(block string) bool {
	if text, _ := w.normalize(block, nil, true); !same(text, block) {
		return false
	}
	if slices.ContainsFunc(w.raw, func(m added.Match) bool { return !m.Plain }) {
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
	if at.tracks == tracksFirst && at.offset == 0 {
		_, size := utf8.DecodeRuneInString(original)
		align = w.align(original[:size], 0)
	}
	if at.tracks != tracksAll && len(w.m.Normalizers) > 0 {
		text, align = w.normalize(original, align, at.continued)
	}
	if at.tracks == tracksAll || !same(text, original) && w.out.needs() == needsPlaces {
		text, align = w.normalize(original, w.align(original, at.offset), at.continued)
	}
	w.normalized = w.m.NormalizedAdded.AppendMatches(w.normalized[:0], text, w.parses, nil)
	if len(w.normalized) > 0 && w.untrustedRanges != nil {
		text, align = w.matchTrusted(original, text, align, at)
	}
	w.mark(phaseAdded)
	pos := 0
	for _, match := range w.normalized {
		w.between(text, align, pos, match.Start, at.offset)
		w.out.token(text, align, at.offset, match)
		pos = match.End
	}
	w.between(text, align, pos, len(text), at.offset)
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

// between hands over text[from:to]. text starts at offset unless it has an alignment.
func (w *worker) between(text string, align []stage.Span, from, to, offset int) {
	if from >= to {
		return
	}
	if align != nil {
		align = stage.Text{Align: align}.Spans(from, to)
	}
	w.out.text(text[from:to], align, offset+from)
}

func (w *worker) preTokenize(text string, align []stage.Span, first bool) *stage.Pieces {
	p, steps := &w.pieces, w.preTokenizers.Inner(len(w.m.PreTokenizers))
	w.queue.whole[1] = uint32(len(text))
	p.S, p.Align = text, align
	p.Starts, p.Ends = w.queue.whole[:1], w.queue.whole[1:]
	p.Tiled = true
	for i, step := range w.m.PreTokenizers {
		step.Split(p, &steps[i], first)
		w.mark(phaseSplit)
	}
	return p
}

// align gives each byte of original text the span of its character.
func (w *worker) align(text string, offset int) []stage.Span {
	spans := grow(w.identity[:0], len(text))[:len(text)]
	for i := 0; i < len(text); {
		n := 1
		if text[i] >= utf8.RuneSelf {
			_, n = utf8.DecodeRuneInString(text[i:])
		}
		span := stage.Span{Start: offset + i, End: offset + i + n}
		for end := i + n; i < end; i++ {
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
