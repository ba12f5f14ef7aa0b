//go:build !purego

package tokimpl

import "github.com/tokgen/tokgen/internal/engine/simd"

// HasAVX2 reports whether a generated package may run its AVX2 kernels.
func HasAVX2() bool { return simd.AVX2() }

// HasAVX512 reports whether a generated package may run its AVX-512 kernels.
func HasAVX512() bool { return simd.AVX512() }
