//go:build !purego

package added

import (
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/simd"
)

//go:noescape
func nextAVX2(starts *[64]byte, text *byte, pos, n int) int

// next returns a place from pos on, before which no token starts.
func (a *AddedTokens) next(starts *[64]byte, text string, pos int) int {
	if len(text) <= 32 || pos == len(text) || !simd.AVX2() {
		return a.nextPortable(starts, text, pos)
	}
	const step = 1 << 16 // bounds one call of the kernel
	// Safe because the kernel only reads, within the length that it is given.
	return nextAVX2(starts, unsafe.StringData(text), pos, pos+min(len(text)-pos, step))
}
