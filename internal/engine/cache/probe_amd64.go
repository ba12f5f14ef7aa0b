//go:build !purego

package cache

import (
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/simd"
)

// keysAVX2 fills keys, and homes with addresses, for n pieces, which are four or more.
//
//go:noescape
func keysAVX2(r *Reader, text *byte, starts, ends *uint32, n int)

// probeAVX2 appends to Hits and Misses, which have room.
//
//go:noescape
func probeAVX2(r *Reader, first, last int)

func (r *Reader) probe(text string, starts, ends []uint32, first int) {
	if len(starts)-first < 4 || !simd.AVX2() {
		r.probePortable(text, starts, ends, first)
		return
	}
	// The kernel only reads the text, within it and its Padding.
	keysAVX2(r, unsafe.StringData(text), &starts[first], &ends[first], len(starts)-first)
	probeAVX2(r, first, len(starts))
}
