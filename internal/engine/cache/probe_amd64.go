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

// probeAVX512 does the work of both, for any number of pieces.
//
//go:noescape
func probeAVX512(r *Reader, text *byte, starts, ends *uint32, first, last int)

func (r *Reader) probe(text string, starts, ends []uint32, first int) {
	if simd.AVX512() {
		probeAVX512(r, unsafe.StringData(text), &starts[0], &ends[0], first, len(starts))
		return
	}
	if len(starts)-first < 4 || !simd.AVX2() {
		r.probePortable(text, starts, ends, first)
		return
	}
	// The kernel only reads the text, within it and its Padding.
	keysAVX2(r, unsafe.StringData(text), &starts[first], &ends[first], len(starts)-first)
	probeAVX2(r, first, len(starts))
}

// wideAVX2 appends to IDs and rest, which have room.
//
//go:noescape
func wideAVX2(r *Reader, text *byte, first, last int)

func (r *Reader) probeWide(text string, first, last int) {
	if simd.AVX2() {
		wideAVX2(r, unsafe.StringData(text), first, last)
	} else {
		r.probeWidePortable(text, first, last)
	}
}
