//go:build !(amd64 || arm64) || purego

package anytable

import "github.com/tokgen/tokgen/internal/engine/scan"

func kernels() scan.Kernels { return scan.Kernels{} }
