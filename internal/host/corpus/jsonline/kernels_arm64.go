//go:build !purego

package jsonline

// kernels returns those that the CPU can run, the best first.
func kernels() []kernel { return []kernel{unescapeNEON, portable} }

//go:noescape
func unescapeNEON(dst, src []byte) (written, read int)
