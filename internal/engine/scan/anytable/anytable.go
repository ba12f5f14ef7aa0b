// Package anytable has classify kernels for the atom tables of models that were never printed.
// They read from memory what a model's own kernels have as constants.
package anytable

import (
	"bytes"
	"slices"

	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/format"
)

// Kernels returns those of this architecture for a table.
func Kernels(table format.Table) *scan.Kernels {
	c := scan.Classifier{Table: table}
	runs := make([]scan.Run, scan.MaxRuns)
	copy(runs, c.Runs())
	// A vector of each setting lies before a copy of the table, the first one nearest, and the deltas
	// before those.
	framed := c.Deltas()
	for _, setting := range slices.Backward(c.Settings(runs)) {
		framed = append(framed, bytes.Repeat([]byte{setting}, scan.Block)...)
	}
	own := &append(framed, table...)[len(framed)]
	k := kernels()
	for _, tier := range []*scan.Kernel{&k.AVX2, &k.AVX512, &k.NEON} {
		if kernel := *tier; kernel != nil {
			*tier = func(dst, src *byte, n int, _ *byte) (int, uint64) { return kernel(dst, src, n, own) }
		}
	}
	return &k
}
