//go:build !purego

package simd

// Vectors reports whether the kernels that both amd64 and arm64 have can run. Every arm64
// CPU has NEON.
func Vectors() bool { return true }

// Name names the best kernels that can run.
func Name() string { return "NEON" }
