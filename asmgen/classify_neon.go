package asmgen

import (
	_ "embed"

	"github.com/tokgen/tokgen/internal/engine/scan"
)

//go:embed classify_neon.tmpl
var classifyNEON string

// ClassifyARM64 returns an assembly file with each classifier's NEON kernel.
func ClassifyARM64(classifiers []Classifier) ([]byte, error) {
	type kernel struct {
		Name        string
		Runs        []rowRun
		Invalid     byte
		IndexOffset int
	}
	kernels := make([]kernel, len(classifiers))
	for i, c := range classifiers {
		kernels[i] = kernel{c.Name + "NEON", c.rowRuns(), c.invalidAtom(), scan.IndexOffset}
	}
	return arm64Source(classifyNEON, kernels)
}
