package plan

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/regex"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/match"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/runtime/tokimpl"
	"github.com/tokgen/tokgen/tables"
)

// A Package is a model as a blob, and the code that the blob refers to, in order.
type Package struct {
	tables.Blob
	Automata    []*regex.Automaton
	Classifiers []*scan.Classifier
}

// Pack stores a planned model. Equal automata and equal atom tables share their code.
func Pack(u *unit.Unit, m *engine.Model) *Package {
	p := &Package{}
	p.Blob = tables.Pack(m, func(pointer any) int {
		switch step := pointer.(type) {
		case *scan.Classifier:
			return enter(&p.Classifiers, step, func(c *scan.Classifier) bool { return bytes.Equal(c.Table, step.Table) })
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

// Pipeline returns what a generated package would declare, but with no generated code.
func (p *Package) Pipeline() *tokimpl.Pipeline { return Interpret(p.Data) }

// Interpret runs a blob, which must not change, without generated code.
func Interpret(data []byte) *tokimpl.Pipeline {
	// Safe because a finished blob is never written.
	blob := unsafe.String(&data[0], len(data))
	return &tokimpl.Pipeline{Blob: &blob, Stamp: format.Load64(blob[format.HeaderSize-8:]), Steps: tokimpl.AllSteps()}
}
