package norm

import (
	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// clusterEnd returns the end of the extended grapheme cluster that starts at s[i].
func clusterEnd(graphemes *chars.Table, s string, i int) int {
	var emoji, conjunct, linked bool // how far the cluster is into rules GB11 and GB9c
	last, size := graphemes.At(s, i)
	for i += size; i < len(s); i += size {
		joiner := emoji && last&normfmt.ZWJ != 0
		emoji = last&normfmt.Pictographic != 0 || emoji && last&normfmt.ClassMask == normfmt.Extend && last&normfmt.ZWJ == 0
		conjunct = last&normfmt.Consonant != 0 || conjunct && last&(normfmt.ConjunctExtend|normfmt.Linker) != 0
		linked = conjunct && last&normfmt.Consonant == 0 && (linked || last&normfmt.Linker != 0)

		var next uint32
		next, size = graphemes.At(s, i)
		together := normfmt.Joins(last, next) || joiner && next&normfmt.Pictographic != 0 || linked && next&normfmt.Consonant != 0
		if !together {
			break
		}
		last = next
	}
	return i
}

// joinedAt reports whether the characters on the two sides of s[i] join by themselves.
func joinedAt(graphemes *chars.Table, s string, i int) bool {
	if i == 0 {
		return false
	}
	left, _ := graphemes.Before(s[:i])
	right, _ := graphemes.At(s, i)
	return normfmt.Joins(left, right)
}
