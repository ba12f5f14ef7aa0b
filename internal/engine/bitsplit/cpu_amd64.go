//go:build !purego

package bitsplit

import "github.com/tokgen/tokgen/internal/engine/simd"

// Supported reports whether split kernels can run.
func Supported() bool { return simd.AVX2() }
