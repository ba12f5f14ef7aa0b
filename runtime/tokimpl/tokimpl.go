// Package tokimpl is what generated code refers to. Programs use package tok instead.
//
// Its names are part of the format: a package generated for any supported format version
// keeps compiling against it. So are the kinds and the fields that it reads from a blob.
package tokimpl

import (
	"errors"
	"sync"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/scan/anytable"
	"github.com/tokgen/tokgen/internal/format"
)

// The format versions that this runtime reads.
const (
	MinVersion = 1
	MaxVersion = format.Version
)

// EnforceVersion is the type of two constants in generated code, which overflow and so
// fail to compile when the package's format is outside MinVersion to MaxVersion.
type EnforceVersion uint

// A Pipeline is a blob and the code that goes with it.
type Pipeline struct {
	Blob  *string
	Stamp uint64 // which the blob must have
	// Steps build the kinds of step that the blob lists. The linker drops all others.
	Steps []Step
	// The blob refers to these by their place. Without them, its tables are interpreted.
	Automata    []Automaton
	Classifiers []*ClassifyKernels

	once  sync.Once
	model *engine.Model
}

// A Step builds steps of some kinds, and returns nil for any other.
type Step func(kind string, s settings) any

// Engine returns the model, which the first call builds without copying a table.
func (p *Pipeline) Engine() *engine.Model {
	p.once.Do(func() { p.model = p.build(&reader{Pipeline: p}) })
	if p.model == nil {
		panic(format.Mismatch)
	}
	return p.model
}

func (p *Pipeline) build(r *reader) *engine.Model {
	directory, ok := format.Open(*p.Blob, p.Stamp)
	if !ok {
		return nil
	}
	return readModel(settings{directory, r})
}

// CheckKernels compares each of a package's kernels with the portable path, and reports
// whether this CPU and this build can run any.
func CheckKernels(p *Pipeline) (ran bool, err error) {
	r := reader{Pipeline: p}
	err = bitsplit.CheckAll(p.build(&r).PreTokenizers)
	for _, c := range r.classifiers {
		ran, err = ran || len(c.Tiers()) > 0, errors.Join(err, c.Check())
	}
	return ran, err
}

// AllSteps returns every Step, for a program that runs models which were never printed.
func AllSteps() []Step {
	return append([]Step{UseEdits, UseCharMaps, UseUnicodeForms, UsePatterns, UseCuts, UseBPE, UseWordPiece, UseUnigram, UseDecoders, useAnyKernels}, splitters()...)
}

// useAnyKernels is the Step for a classifier that has no kernels of its own.
func useAnyKernels(kind string, s settings) any {
	if kind != anyKernels {
		return nil
	}
	return anytable.Kernels(s.Table("Table"))
}

// Needs returns those of p's Steps that its blob calls for.
func Needs(p *Pipeline) []Step {
	r := reader{Pipeline: p}
	p.build(&r)
	var needed []Step
	for i, build := range p.Steps {
		if r.used>>i&1 != 0 {
			needed = append(needed, build)
		}
	}
	return needed
}
