//go:build purego || !(amd64 || arm64 || (wasm && go1.27 && goexperiment.simd))

package simd

// Vectors reports whether the kernels that both amd64 and arm64 have can run.
func Vectors() bool { return false }

// Name names the best kernels that can run.
func Name() string { return "portable" }
