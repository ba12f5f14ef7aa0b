// Package normalizer plans a tokenizer's normalizers.
package normalizer

import (
	"fmt"

	"github.com/tokgen/tokgen/gen/internal/spec"
	"github.com/tokgen/tokgen/gen/internal/unit"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// Chain is a planned sequence of normalizers.
type Chain struct {
	Stages []tokimpl.Normalizer
}

// Build plans steps.
func Build(_ *unit.Unit, steps []spec.Normalizer) (*Chain, error) {
	if len(steps) > 0 {
		return nil, fmt.Errorf("%s: %s is not supported yet", steps[0].Path, steps[0].Type)
	}
	return &Chain{}, nil
}

// Cut appends the seams that s can become, if it is proven that the chain may be cut there.
func (c *Chain) Cut(dst []unit.Seam, s unit.Seam) ([]unit.Seam, bool) {
	return append(dst, s), true
}
