package engine

import (
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// Untrusted text could reach a control id in two ways. The search for added tokens passes over
// its spellings, which leaves the models whose algorithm can yield one. There a word that does is
// never cached, so a hit needs no check. It is encoded again without the control tokens or, with
// BPE, whose merges lead through them, each is taken apart.

// IsControl reports whether id is a control token.
func (m *Model) IsControl(id uint32) bool {
	return id/8 < uint32(len(m.Controls)) && m.Controls[id/8]>>(id%8)&1 != 0
}

// isBarred reports whether untrusted text must not yield id.
func (m *Model) isBarred(id uint32) bool {
	return m.IsControl(id) && id != m.Algorithm.Letters().Unknown
}

// markControls keeps the words that spell a control token out of the cache, in any mode.
func (w *worker) markControls(r *cache.Reader) {
	unknown := w.m.Algorithm.Letters().Unknown
	for _, u := range r.Unknown {
		m := &r.Misses[u]
		if m.Context&wholeToken != 0 && w.m.isBarred(m.Context&format.NoID) {
			m.Context |= spellsControl
		}
		for _, id := range r.IDs[m.From:m.To] {
			if id != unknown && w.m.IsControl(id) {
				m.Context |= spellsControl
			}
		}
	}
}

// withoutControls returns the algorithm as it would be without the barred tokens, or nil if it
// cannot say. Few texts need that, so it is made at the first.
func (m *Model) withoutControls() stage.Model {
	full, ok := m.Algorithm.(stage.Restrictable)
	if !ok {
		return nil
	}
	if m.restricted.Load() == nil {
		m.restricted.Store(new(full.Without(m.isBarred)))
	}
	return *m.restricted.Load()
}

// encodeAround encodes word again if its ids, those from first on, hold a barred one.
func (w *worker) encodeAround(ids []uint32, first int, spans []stage.Span, word string) ([]uint32, []stage.Span) {
	if slices.ContainsFunc(ids[first:], w.m.isBarred) {
		if restricted := w.m.withoutControls(); restricted != nil {
			return restricted.AppendTokens(ids[:first], spans[:0], word, &w.model)
		}
	}
	return ids, spans
}

// takeApart replaces the barred ids from first on. spans is nil, or has one for each of those ids.
func (w *worker) takeApart(ids []uint32, first int, spans []stage.Span) ([]uint32, []stage.Span) {
	if !slices.ContainsFunc(ids[first:], w.m.isBarred) {
		return ids, spans
	}
	spelled, places := slices.Clone(ids[first:]), slices.Clone(spans)
	ids, spans = ids[:first], spans[:0]
	for i, id := range spelled {
		from := len(ids)
		if w.m.isBarred(id) {
			ids = w.appendApart(ids, w.m.Vocabulary.Text.At(id))
		} else {
			ids = append(ids, id)
		}
		if places != nil {
			spans = w.appendShares(spans, places[i], ids[from:])
		}
	}
	return ids, spans
}

// appendApart appends other ids for a control token's text: those of its first letter, and
// those of the rest. A control token of one letter is unknown.
func (w *worker) appendApart(dst []uint32, text string) []uint32 {
	letters, size := w.m.Algorithm.Letters(), 1
	if !letters.Bytes {
		_, size = utf8.DecodeRuneInString(text)
	}
	if size >= len(text) {
		if letters.Unknown != format.NoID {
			dst = append(dst, letters.Unknown)
		}
		return dst
	}
	for _, part := range [2]string{text[:size], text[size:]} {
		ids, _ := w.m.Algorithm.AppendTokens(nil, nil, part, &w.model)
		for _, id := range ids {
			if !w.m.isBarred(id) {
				dst = append(dst, id)
				continue
			}
			// A token may be longer than the text that it stands for, as a fallback byte is.
			again := w.m.Vocabulary.Text.At(id)
			dst = w.appendApart(dst, again[:min(len(again), len(part))])
		}
	}
	return dst
}

// appendShares divides a span among ids if their texts add up to it. Otherwise each gets all of it.
func (w *worker) appendShares(dst []stage.Span, whole stage.Span, ids []uint32) []stage.Span {
	first := len(dst)
	at := whole.Start
	for _, id := range ids {
		end := at + len(w.m.Vocabulary.Text.At(id))
		dst = append(dst, stage.Span{Start: at, End: end})
		at = end
	}
	if at != whole.End {
		for i := first; i < len(dst); i++ {
			dst[i] = whole
		}
	}
	return dst
}
