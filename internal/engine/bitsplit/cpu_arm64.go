//go:build !purego

package bitsplit

// Supported reports whether split kernels can run. Every arm64 CPU has NEON.
func Supported() bool { return true }
