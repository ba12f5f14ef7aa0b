package plan

import (
	"bytes"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/regex"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/match"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/format"
)

// Version is raised when the same source gets another plan in the same format. Caches of
// plans have it in their key.
const Version = 1

// A Package is a model as a blob, and the code that the blob refers to, in order.
type Package struct {
	format.Blob
	Families    []string // of its splitters
	Automata    []*regex.Automaton
	Classifiers []*scan.Classifier
}

// Pack stores a planned model. Equal automata and equal atom tables share their code.
func Pack(u *unit.Unit, m *engine.Model) *Package {
	p := &Package{}
	p.Blob = format.Write(m, func(pointer any) int {
		switch step := pointer.(type) {
		case *scan.Classifier:
			return enter(&p.Classifiers, step, func(c *scan.Classifier) bool { return bytes.Equal(c.Table, step.Table) })
		case *bitsplit.BitSplitter:
			enter(&p.Families, step.Family, func(family string) bool { return family == step.Family })
		case *match.RegexMatcher:
			if a := u.Automata[step]; a != nil {
				return enter(&p.Automata, a, a.Equal)
			}
		}
		return 0
	})
	return p
}

// enter adds v to a list that has no equal of it, and returns its place, counting from one.
func enter[T any](list *[]T, v T, equal func(T) bool) int {
	if !slices.ContainsFunc(*list, equal) {
		*list = append(*list, v)
	}
	return slices.IndexFunc(*list, equal) + 1
}
