// Package simd says which kernels the CPU can run.
//
// It asks on every call and keeps no state, so nothing runs at start-up, and
// GODEBUG=cpu.avx512f=off or cpu.avx2=off selects a lower tier.
package simd
