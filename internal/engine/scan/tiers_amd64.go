//go:build !purego

package scan

import "github.com/tokgen/tokgen/internal/engine/simd"

// best returns the fastest kernel that the CPU can run, or nil.
func (k *Kernels) best() Kernel {
	switch {
	case k == nil:
		return nil
	case simd.AVX512():
		return k.AVX512
	case simd.AVX2():
		return k.AVX2
	}
	return nil
}

// runnable returns the kernels that the CPU can run.
func (k Kernels) runnable() Kernels {
	if !simd.AVX512() {
		k.AVX512 = nil
	}
	if !simd.AVX2() {
		k.AVX2 = nil
	}
	return k
}
