//go:build purego || !(amd64 || arm64)

package bitsplit

// Supported reports whether split kernels can run.
func Supported() bool { return false }
