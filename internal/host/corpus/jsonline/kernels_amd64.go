//go:build !purego

package jsonline

import "github.com/tokgen/tokgen/internal/engine/simd"

// kernels returns those that the CPU can run, the best first.
func kernels() []kernel {
	switch {
	case simd.AVX512():
		return []kernel{unescapeAVX512, unescapeAVX2, portable}
	case simd.AVX2():
		return []kernel{unescapeAVX2, portable}
	}
	return []kernel{portable}
}

//go:noescape
func unescapeAVX2(dst, src []byte) (written, read int)

//go:noescape
func unescapeAVX512(dst, src []byte) (written, read int)
