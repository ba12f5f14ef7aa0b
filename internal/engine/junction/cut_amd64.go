//go:build !purego

package junction

import "github.com/tokgen/tokgen/internal/engine/simd"

//go:noescape
func cutAVX2(f *filter, text *byte, at int, marks *uint64, blocks int, dst *uint32) int

//go:noescape
func cutAVX512(f *filter, text *byte, at int, marks *uint64, blocks int, dst *uint32) int

//go:noescape
func countLeadsAVX2(text *byte, n, lead int) int

// cut needs room in dst for one more start than the blocks have bytes.
func (f *filter) cut(dst []uint32, padded []byte, at int, marks []uint64) []uint32 {
	if !simd.AVX2() {
		return f.cutPortable(dst, padded, at, marks)
	}
	free := dst[len(dst):cap(dst)]
	if simd.AVX512() {
		return dst[:len(dst)+cutAVX512(f, &padded[MarginBefore+at], at, &marks[0], len(marks), &free[0])]
	}
	return dst[:len(dst)+cutAVX2(f, &padded[MarginBefore+at], at, &marks[0], len(marks), &free[0])]
}

func countLeads(text []byte, n int, lead byte) int {
	if !simd.AVX2() {
		return countLeadsPortable(text, n, lead)
	}
	const step = 1 << 16 // bounds one call of the kernel
	count := 0
	for at := 0; at < n; at += step {
		count += countLeadsAVX2(&text[at], min(n-at, step), int(lead))
	}
	return count
}
