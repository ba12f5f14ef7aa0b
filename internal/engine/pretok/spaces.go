package pretok

import (
	"math/bits"
	"slices"

	"github.com/tokgen/tokgen/internal/format"
)

const (
	// group is how many bytes a kernel looks at in one step.
	group = 64

	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// appendSpacesPortable appends base plus the offset of each space in text.
func appendSpacesPortable(dst []uint32, text string, base uint32) []uint32 {
	for ; len(text) >= group; text, base = text[group:], base+group {
		var mask uint64
		for i := 0; i < group; i += 8 {
			x := format.Load64(text[i:]) ^ ' '*lowBits
			zero := ^(x&^highBits + 0x7F*lowBits | x) & highBits
			mask |= zero * 0x02040810204081 >> 56 << i // gathers the eight high bits
		}
		dst = slices.Grow(dst, group)
		for ; mask != 0; mask &= mask - 1 {
			dst = append(dst, base+uint32(bits.TrailingZeros64(mask)))
		}
	}
	for i := range len(text) {
		if text[i] == ' ' {
			dst = append(dst, base+uint32(i))
		}
	}
	return dst
}

// indexSpaceLead returns the offset of the first byte that can begin white space
// other than U+0020, or -1.
func indexSpaceLead(text string) int {
	for i := 0; i < len(text); {
		if i+8 <= len(text) {
			if x := format.Load64(text[i:]); (x|(x-' '*lowBits))&highBits == 0 {
				i += 8
				continue
			}
		}
		for end := min(i+8, len(text)); i < end; i++ {
			if b := text[i]; b-'\t' <= '\r'-'\t' || b == 0xC2 || b-0xE1 <= 0xE3-0xE1 {
				return i
			}
		}
	}
	return -1
}
