package asmgen

import (
	_ "embed"
	"fmt"

	"github.com/tokgen/tokgen/internal/engine/scan"
)

//go:embed classify_neon.tmpl
var classifyNEON string

// ClassifyARM64 returns an assembly file with each classifier's NEON kernel.
func ClassifyARM64(classifiers []Classifier) ([]byte, error) {
	type kernel struct {
		Name        string
		Runs        []rowRun
		Invalid     setting
		IndexOffset int
	}
	kernels := make([]kernel, len(classifiers))
	for i, c := range classifiers {
		runs, invalid := c.settings()
		kernels[i] = kernel{c.Name + "NEON", runs, invalid, scan.IndexOffset}
	}
	return arm64Source(classifyNEON, kernels)
}

// Into returns the instruction that puts a setting into a vector register.
func (s setting) Into(register int) string {
	if s.Offset != 0 {
		return fmt.Sprintf("FMOVQ %d(R3), F%d", s.Offset, register)
	}
	return fmt.Sprintf("VMOVI $%d, V%d.B16", s.Value, register)
}
