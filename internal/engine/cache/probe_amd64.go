//go:build !purego

package cache

import (
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/simd"
)

//go:noescape
func probeAVX2(c *Cache, text *byte, starts, ends *uint32, n int, hits *uint32, misses *Miss) (hitBytes, missBytes int)

func (c *Cache) probe(text string, starts, ends []uint32) {
	if !simd.AVX2() {
		c.probePortable(text, starts, ends)
		return
	}
	b := &c.batch
	hits, misses := b.hits[len(b.hits):cap(b.hits)], b.misses[len(b.misses):cap(b.misses)]
	// The kernel only reads the text, within it and its Padding.
	hitBytes, missBytes := probeAVX2(c, unsafe.StringData(text), &starts[0], &ends[0], len(starts), &hits[0], &misses[0])
	b.hits, b.misses = b.hits[:len(b.hits)+hitBytes/4], b.misses[:len(b.misses)+missBytes/int(unsafe.Sizeof(Miss{}))]
}
