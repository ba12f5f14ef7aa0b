// Package simd says which kernels the CPU can run.
//
// It finds out at the first call, so nothing runs at start-up. GODEBUG=cpu.avx512f=off or
// cpu.avx2=off selects a lower tier.
package simd
