//go:build go1.27 && goexperiment.simd && !purego

package bitsplit

import "math/bits"

// Package archsimd cannot gather a vector's top bits on this architecture. So a window is dealt
// out: lanes k and 8+k of vector j hold atoms 8k+j and 8k+4+j. Each lane then sets one bit of a
// mask's byte k.

var (
	weights = [16]uint8{1, 1, 1, 1, 1, 1, 1, 1, 16, 16, 16, 16, 16, 16, 16, 16}
	// dealt[j] has the places of vector j's atoms.
	dealt = [4][16]int8{
		{0, 8, 16, 24, 32, 40, 48, 56, 4, 12, 20, 28, 36, 44, 52, 60},
		{1, 9, 17, 25, 33, 41, 49, 57, 5, 13, 21, 29, 37, 45, 53, 61},
		{2, 10, 18, 26, 34, 42, 50, 58, 6, 14, 22, 30, 38, 46, 54, 62},
		{3, 11, 19, 27, 35, 43, 51, 59, 7, 15, 23, 31, 39, 47, 55, 63},
	}
)

// appendOffsets writes the offsets of bits 1 to last of mask at dst[n:], and returns the new n.
func appendOffsets(dst []uint32, n int, mask uint64, base, last int) int {
	for mask &= 2<<last - 2; mask != 0; mask &= mask - 1 {
		dst[n] = uint32(base + bits.TrailingZeros64(mask))
		n++
	}
	return n
}
