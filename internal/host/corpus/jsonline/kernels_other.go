//go:build purego || !(amd64 || arm64)

package jsonline

func kernels() []kernel { return []kernel{portable} }
