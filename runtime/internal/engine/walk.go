package engine

import (
	"unicode/utf8"
	"unsafe"

	"github.com/tokgen/tokgen/runtime/internal/added"
	"github.com/tokgen/tokgen/runtime/internal/stage"
)

// encodeSome sets w.ids to the ids of a prefix of text, and returns its length. It stops at
// a boundary once it has enough to hand over.
func (w *worker) encodeSome(text string, mode Mode) int {
	const enough = 16 << 10
	w.ids, w.special = w.ids[:0], mode.ParseSpecial
	done := 0
	if w.m.AlignFirst && !mode.Continued {
		// Nothing after the first boundary aligns to offset zero, so only a word pays for this.
		done = w.stretchEnd(text, w.m.NextBoundary(text[:min(len(text), MaxStretch+1)], 1))
		w.walk(text[:done], place{aligned: true})
	}
	for done < len(text) && len(w.ids) < enough {
		end := done + w.blockEnd(text[done:])
		at := place{}
		if done > 0 || mode.Continued {
			at = place{offset: 1, continued: true}
		}
		w.walk(text[done:end], at)
		w.flush()
		done = end
	}
	w.flush()
	w.encoded = done
	return done
}

// place says where a stretch of text lies.
type place struct {
	offset    int  // in the original text; without spans, only whether it is zero counts
	continued bool // it starts at a proven boundary within a segment
	aligned   bool // track alignment even if no step changes the text
}

// skip returns the place n bytes on.
func (p place) skip(n int) place {
	return place{p.offset + n, p.continued && n == 0, p.aligned}
}

// walk queues a block's added tokens and pieces in order, or appends their spans to w.out.
func (w *worker) walk(block string, at place) {
	w.raw = w.m.Added.AppendMatches(w.raw[:0], block, w.special)
	w.mark(StageAdded)
	pos := 0
	for _, match := range w.raw {
		if pos < match.Start {
			w.segment(block[pos:match.Start], at.skip(pos))
		}
		w.emitToken(stage.Text{S: block}, at.offset, match)
		pos = match.End
	}
	if pos < len(block) {
		w.segment(block[pos:], at.skip(pos))
	}
}

// segment handles the text between two added tokens of the first pass.
func (w *worker) segment(original string, at place) {
	text := stage.Text{S: original}
	if !at.aligned {
		text = w.normalize(text, at.continued)
	}
	if at.aligned || w.out != nil && !same(text.S, original) {
		text = w.normalize(w.align(original, at.offset), at.continued)
	}
	w.mark(StageNormalize)
	w.normalized = w.m.NormalizedAdded.AppendMatches(w.normalized[:0], text.S, w.special)
	w.mark(StageAdded)
	pos := 0
	for _, match := range w.normalized {
		if pos < match.Start {
			w.split(text.Slice(pos, match.Start), at.offset+pos)
		}
		w.emitToken(text, at.offset, match)
		pos = match.End
	}
	if pos < len(text.S) {
		w.split(text.Slice(pos, len(text.S)), at.offset+pos)
	}
}

func (w *worker) normalize(text stage.Text, continued bool) stage.Text {
	for i, n := range w.m.Normalizers {
		text = n.Normalize(text, &w.steps[i], continued)
	}
	return text
}

// split pre-tokenizes text, which starts at offset unless it has an alignment.
func (w *worker) split(text stage.Text, offset int) {
	w.queue.own()
	p, steps := &w.pieces, w.steps[len(w.m.Normalizers):]
	w.queue.whole = [2]uint32{0, uint32(len(text.S))}
	p.Text, p.Starts, p.Ends, p.Tiled = text, w.queue.whole[:1], w.queue.whole[1:], true
	for i, step := range w.m.PreTokenizers {
		step.Split(p, &steps[i], offset == 0)
	}
	w.mark(StageSplit)
	switch {
	case len(p.Starts) == 0:
	case w.out == nil:
		w.queue.addPieces(p)
	case text.Align == nil && !same(p.S, text.S):
		w.split(w.align(text.S, offset), offset)
	default:
		w.emitSpans(p, offset)
	}
}

func (w *worker) emitToken(text stage.Text, offset int, match added.Match) {
	if w.out != nil {
		w.emitTokenSpan(text, offset, match)
		return
	}
	if w.queue.addToken(match.ID); len(w.queue.tokens) >= batchPieces {
		w.flush()
	}
}

// align gives each byte of original text the span of its character.
func (w *worker) align(text string, offset int) stage.Text {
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
	return stage.Text{S: text, Align: spans}
}

// same reports whether a step returned the very string that it was given.
func same(a, b string) bool {
	// The pointers are only compared.
	return len(a) == len(b) && unsafe.StringData(a) == unsafe.StringData(b)
}
