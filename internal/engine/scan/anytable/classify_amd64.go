//go:build !purego

package anytable

import "github.com/tokgen/tokgen/internal/engine/scan"

func kernels() scan.Kernels { return scan.Kernels{AVX2: classifyAVX2, AVX512: classifyAVX512} }

//go:noescape
func classifyAVX2(dst, src *byte, n int, table *byte) (done int, skipped uint64)

//go:noescape
func classifyAVX512(dst, src *byte, n int, table *byte) (done int, skipped uint64)
