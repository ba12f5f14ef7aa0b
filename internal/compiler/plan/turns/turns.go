// Package turns learns where a chat template puts what the assistant wrote.
package turns

import (
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/plan/probe"
	"github.com/tokgen/tokgen/internal/jinja"
)

// Learn fills s.Ways.Turns.
func Learn(s *probe.Subject) {
	s.Ways.Turns.Marked = hasGeneration(*s.Tree)
}

func hasGeneration(n jinja.Node) bool {
	return n.Op == jinja.Generation || slices.ContainsFunc(n.Kids, hasGeneration)
}
