//go:build go1.27 && goexperiment.simd && !purego

package simd

// Vectors reports whether the split kernels can run. A module with SIMD128 does not load without it.
func Vectors() bool { return true }

// Name names the best kernels that can run.
func Name() string { return "SIMD128" }
