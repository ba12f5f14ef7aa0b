package engine

import (
	"slices"
	"sort"
	"strings"

	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// In a text with Mode.UntrustedRanges, a control token counts only if all of it is trusted.

// overlaps reports whether any of the ranges has a byte from start up to end.
func overlaps(ranges []int, start, end int) bool {
	i := 2 * sort.Search(len(ranges)/2, func(i int) bool { return ranges[2*i+1] > start })
	return i < len(ranges) && ranges[i] < end
}

// matchTrusted searches a normalized segment again if it has control tokens, since only an
// alignment tells whose they are. A space that the normalizer gave a token is no part of it.
func (w *worker) matchTrusted(original, text string, align []stage.Span, at place) (string, []stage.Span) {
	if !overlaps(w.untrustedRanges, at.source, at.source+len(original)) || !slices.ContainsFunc(w.normalized, func(m added.Match) bool { return m.Control }) {
		return text, align
	}
	if align == nil || at.tracks == tracksFirst {
		w.normalizers.Forget()
		text, align = w.normalize(original, w.align(original, at.offset), at.continued)
	}
	shift, lags := at.source-at.offset, w.normalizers.Lags()
	w.normalized = w.m.NormalizedAdded.AppendMatches(w.normalized[:0], text, w.parses, func(start, end int) bool {
		start = min(end-len(strings.TrimLeft(text[start:end], " ▁")), end-1)
		return lags || overlaps(w.untrustedRanges, shift+align[start].Start, shift+align[end-1].End)
	})
	return text, align
}

// SameWhenUntrusted reports whether ids, which are those of text with ParseSpecial, are also its
// ids with these ranges untrusted. It may err by saying no.
func (m *Model) SameWhenUntrusted(ids []uint32, text string, ranges []int) bool {
	if len(ranges) == 0 {
		return true
	}
	unknown := m.Algorithm.Letters().Unknown
	honest := true
	count := 0
	m.borrow(&Mode{}, func(w *worker) {
		w.raw = m.Added.AppendMatches(w.raw[:0], text, true, func(start, end int) bool {
			honest = honest && !overlaps(ranges, start, end)
			return false
		})
		for _, match := range w.raw {
			if match.Control && match.ID != unknown {
				count++
			}
		}
		w.oversized = w.oversized || len(w.raw) > keptBytes/16
	})
	for _, id := range ids {
		if m.isBarred(id) {
			count--
		}
	}
	return honest && count == 0 && (!m.IsControl(unknown) || !slices.Contains(ids, unknown))
}
