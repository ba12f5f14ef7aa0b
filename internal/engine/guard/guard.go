// Package guard gives tests memory between two pages that fault when touched, so that a
// read or write out of bounds crashes. Where pages cannot be protected, it gives plain
// memory.
package guard

import (
	"testing"
	"unsafe"
)

// A Region is writable memory with a guard page on either side.
type Region []byte

// New returns a region of at least size bytes, which lasts until the test ends.
func New(tb testing.TB, size int) Region {
	tb.Helper()
	return allocate(tb, max(size, 1))
}

// Last returns the n bytes before the second guard page, with no spare capacity.
func (r Region) Last(n int) []byte { return r[len(r)-n : len(r) : len(r)] }

// AtEnd returns a copy of s that ends at a guard page. It is valid until the region is
// next written.
func (r Region) AtEnd(s string) string { return place(r.Last(len(s)), s) }

// AtStart is like AtEnd, but the copy starts right after a guard page.
func (r Region) AtStart(s string) string { return place(r[:len(s)], s) }

func place(dst []byte, s string) string {
	copy(dst, s)
	// Safe because callers drop the string before they write to the region again.
	return unsafe.String(unsafe.SliceData(dst), len(dst))
}
