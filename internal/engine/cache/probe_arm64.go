//go:build !purego

package cache

import "unsafe"

// probeNEON appends to Hits and Misses, which have room.
//
//go:noescape
func probeNEON(r *Reader, text *byte, starts, ends *uint32, first, last int)

func (r *Reader) probe(text string, starts, ends []uint32, first int) {
	// The kernel only reads the text, within it and its Padding.
	probeNEON(r, unsafe.StringData(text), &starts[0], &ends[0], first, len(starts))
}

// wideNEON appends to IDs and rest, which have room.
//
//go:noescape
func wideNEON(r *Reader, text *byte, first, last int)

func (r *Reader) probeWide(text string, first, last int) {
	// The kernel only reads the text, within it and its Padding.
	wideNEON(r, unsafe.StringData(text), first, last)
}
