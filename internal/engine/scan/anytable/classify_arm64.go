//go:build !purego

package anytable

import "github.com/tokgen/tokgen/internal/engine/scan"

func kernels() scan.Kernels { return scan.Kernels{NEON: classifyNEON} }

//go:noescape
func classifyNEON(dst, src *byte, n int, table *byte) (done int, skipped uint64)
