package engine

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// Untrusted text could reach a control id in two ways. The search for added tokens passes over
// its spellings. And where the algorithm itself yields one, replaceControls takes that apart afterwards.

// matched marks the id of an added token in w.ids, for replaceControls to let through.
const matched = 1 << 31

func (mode *Mode) skip() uint32 {
	switch {
	case mode.Untrusted:
		return added.Special | added.Control
	case mode.ParseSpecial:
		return 0
	}
	return added.Special
}

// An idSet has a bit for each id. It stops after its last member.
type idSet []uint64

func (s idSet) has(id uint32) bool { return int(id/64) < len(s) && s[id/64]>>(id%64)&1 != 0 }

func (s *idSet) add(id uint32) {
	*s = append(*s, make([]uint64, max(int(id/64)+1-len(*s), 0))...)
	(*s)[id/64] |= 1 << (id % 64)
}

func (m *Model) controlIDs() idSet {
	if set := m.controls.Load(); set != nil {
		return *set
	}
	set := new(idSet)
	for _, tokens := range []*added.AddedTokens{&m.Added, &m.NormalizedAdded} {
		for entry := range tokens.Each {
			if entry&added.Control != 0 {
				set.add(entry & format.NoID)
			}
		}
	}
	for id := range uint32(8 * len(m.Decoder.Special)) { // some are never matched
		if m.Decoder.IsSpecial(id) {
			set.add(id)
		}
	}
	m.controls.Store(set)
	return *set
}

// IsControl reports whether id is a control token.
func (m *Model) IsControl(id uint32) bool { return m.controlIDs().has(id) }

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
	if align == nil {
		w.normalizers.Forget()
		text, align = w.normalize(original, w.align(original, at.offset), at.continued)
	}
	shift, lags := at.source-at.offset, w.normalizers.Lags()
	w.normalized = w.m.NormalizedAdded.AppendMatches(w.normalized[:0], text, w.skip, func(start, end int) bool {
		start = min(end-len(strings.TrimLeft(text[start:end], " ▁")), end-1)
		return lags || overlaps(w.untrustedRanges, shift+align[start].Start, shift+align[end-1].End)
	})
	return text, align
}

// replaceControls replaces the control ids in w.ids that are not marked, and keeps w.ends in step.
func (w *worker) replaceControls() {
	controls, unknown := w.m.controlIDs(), w.m.Algorithm.Letters().Unknown
	for i, id := range w.ids {
		if controls.has(id) && id != unknown {
			w.replaceFrom(i, controls, unknown)
			return
		}
		w.ids[i] &^= matched
	}
}

func (w *worker) replaceFrom(first int, controls idSet, unknown uint32) {
	w.unchecked = append(w.unchecked[:0], w.ids[first:]...)
	w.ids = w.ids[:first]
	next, _ := slices.BinarySearch(w.ends, first+1)
	for i, id := range w.unchecked {
		if controls.has(id) && id != unknown {
			w.ids = w.appendApart(w.ids, w.m.Vocabulary.Text.At(id))
		} else {
			w.ids = append(w.ids, id&^matched)
		}
		for ; next < len(w.ends) && w.ends[next] == first+i+1; next++ {
			w.ends[next] = len(w.ids)
		}
	}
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
		first := len(dst)
		dst, w.within = w.m.Algorithm.AppendTokens(dst, w.within[:0], part, &w.model)
		for i := len(dst) - 1; i >= first; i-- {
			if w.m.IsControl(dst[i]) && dst[i] != letters.Unknown {
				again := w.m.Vocabulary.Text.At(dst[i])
				// A token may be longer than the text that it stands for, as a fallback byte is.
				dst = slices.Replace(dst, i, i+1, w.appendApart(nil, again[:min(len(again), len(part))])...)
			}
		}
	}
	return dst
}

// replaceControlSpans is replaceControls for the tokens in w.encoding from first on. Those that replace one share its span.
func (w *worker) replaceControlSpans(first int) {
	e, unknown := &w.encoding, w.m.Algorithm.Letters().Unknown
	bad := func(id uint32) bool { return w.m.IsControl(id) && id != unknown }
	if !slices.ContainsFunc(e.IDs[first:], bad) {
		return
	}
	var counts []int
	ids := slices.Clone(e.IDs[first:])
	e.IDs = e.IDs[:first]
	for _, id := range ids {
		before := len(e.IDs)
		if bad(id) {
			e.IDs = w.appendApart(e.IDs, w.m.Vocabulary.Text.At(id))
		} else {
			e.IDs = append(e.IDs, id)
		}
		counts = append(counts, len(e.IDs)-before)
	}
	e.Spans = repeatLast(e.Spans, counts)
	e.Blanks = repeatLast(e.Blanks, counts)
	e.Words = repeatLast(e.Words, counts)
}

// repeatLast repeats each of the last elements as often as counts says, unless s is empty.
func repeatLast[T any](s []T, counts []int) []T {
	if len(s) == 0 {
		return s
	}
	last := slices.Clone(s[len(s)-len(counts):])
	s = s[:len(s)-len(counts)]
	for i, n := range counts {
		for range n {
			s = append(s, last[i])
		}
	}
	return s
}

// SameWhenUntrusted reports whether ids, which are those of text with ParseSpecial, are also its
// ids with these ranges untrusted. It may err by saying no.
func (m *Model) SameWhenUntrusted(ids []uint32, text string, ranges []int) bool {
	if len(ranges) == 0 {
		return true
	}
	controls, unknown := m.controlIDs(), m.Algorithm.Letters().Unknown
	honest := true
	count := 0
	m.borrow(&Mode{}, func(w *worker) {
		w.raw = m.Added.AppendMatches(w.raw[:0], text, 0, func(start, end int) bool {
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
		if controls.has(id) && id != unknown {
			count--
		}
	}
	return honest && count == 0 && (!controls.has(unknown) || !slices.Contains(ids, unknown))
}
