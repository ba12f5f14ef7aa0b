package engine

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/vocab"
)

// The fast path gives ids alone. These find their spans by laying them along the pieces.

// emitByLength lays the texts of w.ids end to end. It declines
// if they do not add up, which takes a byte that no valid text holds.
func (w *worker) emitByLength(p *stage.Pieces, offset int) bool {
	e := &w.encoding
	room := len(w.ids) + len(w.m.Post.After)
	all := grow(e.Spans, room)[:len(e.Spans)+len(w.ids)]
	spans := all[len(e.Spans):]
	offsets := w.m.Vocabulary.Text.Offsets
	text := p.S
	end, inside := 0, false // inside: end is within a character, or may be
	for i, id := range w.ids {
		bounds := binary.LittleEndian.Uint64(offsets[4*id:])
		start, wasInside := end, inside
		end += int(uint32(bounds>>32) - uint32(bounds))
		if end > len(text) || end == start {
			return false
		}
		inside = end < len(text) && !utf8.RuneStart(text[end])
		if inside || wasInside || p.Align != nil {
			spans[i] = original(p.Text, offset, start, end)
		} else {
			spans[i] = stage.Span{Start: offset + start, End: offset + end}
		}
	}
	if end != len(text) {
		return false
	}
	e.IDs, e.Spans = append(grow(e.IDs, room), w.ids...), all
	if w.m.Post.Trims() {
		e.Blanks = grow(e.Blanks, len(w.ids))
		for _, id := range w.ids {
			e.Blanks = append(e.Blanks, blanks(w.m.Vocabulary.Text.At(id), w.m.Vocabulary.Spelling))
		}
	}
	return true
}

// emitByText matches the texts of w.ids with each piece, and asks the algorithm about a piece
// where that fails. It declines if the two disagree on where a piece's ids end.
func (w *worker) emitByText(p *stage.Pieces, offset int) bool {
	e := &w.encoding
	before := *e
	letters := w.m.Algorithm.Letters()
	ids := w.ids
	cut := func(n int) {
		n += len(before.IDs)
		e.IDs = e.IDs[:n]
		e.Spans = e.Spans[:n+len(before.Spans)-len(before.IDs)]
		if w.m.Post.Trims() {
			e.Blanks = e.Blanks[:n+len(before.Blanks)-len(before.IDs)]
		}
	}
	done := 0
	for i, start := range p.Starts {
		word := p.S[start:p.Ends[i]]
		if n := w.layWord(&letters, ids[done:], p, offset, int(start), word); n > 0 {
			done += n
			continue
		}
		cut(done)
		query := [1]vocab.Query{vocab.NewQuery(word)}
		w.m.Vocabulary.Find(query[:])
		w.emitWord(p.Text, offset, int(start), &query[0])
		made := e.IDs[len(before.IDs)+done:]
		if len(made) > len(ids)-done || !slices.Equal(made, ids[done:done+len(made)]) {
			cut(0)
			return false
		}
		done += len(made)
	}
	if done < len(ids) {
		cut(0)
	}
	return done == len(ids)
}

// layWord emits the first of ids as the word at start. It returns their number, or zero if they
// do not spell it.
func (w *worker) layWord(letters *stage.Letters, ids []uint32, p *stage.Pieces, offset, start int, word string) int {
	e := &w.encoding
	texts := &w.m.Vocabulary.Text
	trims := w.m.Post.Trims()
	at := 0
	for i, id := range ids {
		text, rest := texts.At(id), word[at:]
		if at > 0 && letters.Prefix != "" {
			text = strings.TrimPrefix(text, letters.Prefix)
		}
		if n := len(letters.Suffix); n > 0 && len(text) == len(rest)+n && text[len(rest):] == letters.Suffix {
			text = text[:len(rest)]
		}
		size := len(text)
		switch {
		case id == letters.Unknown || size == 0:
			return 0
		case strings.HasPrefix(rest, text):
		case letters.Fallback != nil && binary.LittleEndian.Uint32(letters.Fallback[4*int(rest[0]):]) == id:
			size = 1
		default:
			return 0
		}
		e.IDs = append(e.IDs, id)
		e.Spans = append(e.Spans, original(p.Text, offset, start+at, start+at+size))
		if trims {
			e.Blanks = append(e.Blanks, w.m.tokenBlanks(id, word, stage.Span{Start: at, End: at + size}))
		}
		at += size
		if at == len(word) {
			return i + 1
		}
	}
	return 0
}
