package engine

import (
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/format"
)

// A proven boundary is a place where, in every mode and whatever else the text holds, the
// ids of the text are those of its left side and then those of its right side, Continued.
// It depends only on the character before it and the one after it.

// NextBoundary returns the first proven boundary at or after from, or len(text).
func (m *Model) NextBoundary(text string, from int) int {
	if len(m.Boundaries.Index) != 0 {
		for p := max(from, 1); p < len(text); p++ {
			if mayFollowBoundary(text[p]) && isBoundary(&m.Boundaries, text, p) {
				return p
			}
		}
	}
	return len(text)
}

// PrevBoundary returns the last proven boundary at or before upTo, or zero.
func (m *Model) PrevBoundary(text string, upTo int) int {
	if len(m.Boundaries.Index) != 0 {
		for p := min(upTo, len(text)-1); p > 0; p-- {
			if mayFollowBoundary(text[p]) && isBoundary(&m.Boundaries, text, p) {
				return p
			}
		}
	}
	return 0
}

// mayFollowBoundary rules out most bytes that start none of format.SeamRights.
func mayFollowBoundary(b byte) bool {
	return b < '0' || b == ':' || b == ';' || b == 0xE0 || b == 0xE3 || b == 0xEF
}

func isBoundary(table *chars.Table, text string, p int) bool {
	const ascii = 11 // how many of format.SeamRights are; the others take three bytes
	left, _ := utf8.DecodeLastRuneInString(text[:p])
	rights := table.Get(left)
	if rights == 0 {
		return false
	}
	right, _ := utf8.DecodeRuneInString(text[p:])
	i := strings.IndexRune(format.SeamRights, right)
	if i >= ascii {
		i = ascii + (i-ascii)/3
	}
	return i >= 0 && rights>>i&1 != 0
}

const (
	blockBytes = 8 << 10
	// keptBytes is the longest block whose buffers a worker keeps.
	keptBytes = 256 << 10
	// maxBlock is the longest text that is encoded as one. Offsets within a block are
	// uint32, and must hold after normalizing, so a longer stretch with no boundary is cut
	// between characters.
	maxBlock = 1 << 28
)

// blockEnd returns where the first block of text ends.
func (w *worker) blockEnd(text string) int {
	if len(text) <= blockBytes*3/2 {
		return len(text)
	}
	return w.stretchEnd(text, w.m.NextBoundary(text[:min(len(text), maxBlock+1)], blockBytes))
}

// stretchEnd limits a block that would end at end.
func (w *worker) stretchEnd(text string, end int) int {
	w.oversized = w.oversized || end > keptBytes
	if end <= maxBlock {
		return end
	}
	if end = w.m.PrevBoundary(text, maxBlock); end > 0 {
		return end
	}
	end = maxBlock
	for end > maxBlock-3 && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
