//go:build !purego

package cache

import (
	"unsafe"

	"github.com/tokgen/tokgen/runtime/internal/simd"
)

//go:noescape
func probeAVX2(c *Cache, text *byte, starts, ends *uint32, n int)

func (c *Cache) probe(text string, starts, ends []uint32) {
	if !simd.AVX2() {
		c.probePortable(text, starts, ends)
		return
	}
	// The kernel only reads the text, within it and its Padding.
	probeAVX2(c, unsafe.StringData(text), &starts[0], &ends[0], len(starts))
}
