//go:build !purego

package norm

import (
	"github.com/tokgen/tokgen/internal/engine/simd"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

const (
	vectorSize = 32
	maxCall    = 64 << 10 // assembly is not pre-empted
)

// skip returns how many bytes of s pass a sieve that has no ASCII stops.
func skip(s string, sieve Sieve) int {
	if len(s) < vectorSize+lookahead || !simd.AVX2() {
		return skipASCII(s)
	}
	return skipAVX2(s[:min(len(s), maxCall)], (*sieveTable)(sieve))
}

// translate returns how many bytes of s pass the sieve, and writes what they become to
// dst. It may overwrite all of dst[:len(s)].
func translate(dst []byte, s string, t *sieveTable) int {
	if len(s) < vectorSize+lookahead || !simd.AVX2() {
		return translateASCII(dst, s, t)
	}
	return translateAVX2(&dst[:len(s)][0], s[:min(len(s), maxCall)], t)
}

// copySingles copies s to dst up to its first two consecutive spaces, and returns how
// much that is. It may overwrite all of dst[:len(s)].
func copySingles(dst []byte, s string) int {
	i := 0
	for len(s)-i >= vectorSize+lookahead && simd.AVX2() {
		part := s[i:min(len(s), i+maxCall)]
		n := copySinglesAVX2(&dst[i:len(s)][0], part)
		i += n
		if n < len(part)-lookahead {
			return i
		}
	}
	return i + copySinglesSlowly(dst[i:], s[i:])
}

// Each kernel needs vectorSize+lookahead bytes. It returns the first position that it
// stops at, or len(s)-lookahead.

//go:noescape
func skipAVX2(s string, t *[normfmt.SieveSize]byte) int

//go:noescape
func translateAVX2(dst *byte, s string, t *[normfmt.SieveSize]byte) int

//go:noescape
func copySinglesAVX2(dst *byte, s string) int
