//go:build !purego

package pretok

import (
	"slices"
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/simd"
)

// maxRun bounds a call of the kernel, which the scheduler cannot interrupt, and the room
// that is reserved for its answer.
const maxRun = 128 * group

// appendSpaces appends base plus the offset of each space in text.
func appendSpaces(dst []uint32, text string, base uint32) []uint32 {
	if len(text) < group/4 || !simd.AVX2() {
		return appendSpacesPortable(dst, text, base)
	}
	for len(text) >= group {
		n := min(len(text), maxRun) &^ (group - 1)
		dst = appendGroups(dst, text[:n], base)
		text, base = text[n:], base+uint32(n)
	}
	var last [group]byte
	copy(last[:], text)
	// Safe because the kernel keeps no reference to last.
	return appendGroups(dst, unsafe.String(&last[0], group), base)
}

func appendGroups(dst []uint32, text string, base uint32) []uint32 {
	dst = slices.Grow(dst, len(text))
	return dst[:len(dst)+findSpacesAVX2(&dst[:len(dst)+1][len(dst)], text, base)]
}

// findSpacesAVX2 takes one or more whole groups and returns how many offsets it found.
// It may overwrite as many elements of dst as text has bytes.
//
//go:noescape
func findSpacesAVX2(dst *uint32, text string, base uint32) int
