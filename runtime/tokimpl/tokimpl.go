// Package tokimpl is what generated code refers to. Programs use package tok instead.
//
// It serves the packages of one format, and promises nothing to those of another.
package tokimpl

import (
	"errors"
	"slices"
	"sync"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/format"
)

// Format_d4c66c5d_RunGoGenerate is named by every generated package, so that the compiler says
// what to do about one of another format.
const Format_d4c66c5d_RunGoGenerate = format.Name //nolint:revive // it is read as a message

// Stamp_RunGoGenerate is a hash of a blob. Its name too is for the compiler's message.
type Stamp_RunGoGenerate string //nolint:revive // it is read as a message

// A Pipeline is a blob and the code that goes with it. The linker drops all other steps and kernels.
type Pipeline struct {
	Blob      *string
	Stamp     Stamp_RunGoGenerate // which the blob must have
	Kinds     []any               // a nil pointer to each kind of step in the blob
	Splitters []*Splitter
	// The blob refers to these by their place. Without an automaton, its table is interpreted.
	Automata    []Automaton
	Classifiers []*ClassifyKernels
	// AnyKernels serves the atom tables that have no Classifiers.
	AnyKernels func(table format.Table) *ClassifyKernels

	once  sync.Once
	model *engine.Model
}

// A Splitter is the bit-parallel splitter of one family of patterns.
type Splitter struct {
	family string
	kernel func() bitsplit.SplitKernel
}

// Engine returns the model, which the first call builds without copying a table.
func (p *Pipeline) Engine() *engine.Model {
	p.once.Do(func() { p.model = p.read(p.link) })
	if p.model == nil {
		panic(format.Mismatch)
	}
	return p.model
}

// read returns nil if the blob is not p's.
func (p *Pipeline) read(link func(step any, code int) bool) *engine.Model {
	m := &engine.Model{Blob: *p.Blob}
	if format.StampOf(m.Blob) != string(p.Stamp) || !format.Read(m.Blob, m, p.Kinds, link) {
		return nil
	}
	return m
}

// link gives a step its generated code, and reports whether p has that.
func (p *Pipeline) link(step any, code int) bool {
	switch step := step.(type) {
	case *RegexMatcher:
		if code > 0 && code <= len(p.Automata) {
			step.Unrolled = p.Automata[code-1]
		}
	case *scan.Classifier:
		switch {
		case code > 0 && code <= len(p.Classifiers):
			step.Kernels = p.Classifiers[code-1]
		case p.AnyKernels != nil:
			step.Kernels = p.AnyKernels(step.Table)
		default:
			return false
		}
	case *BitSplitter:
		i := slices.IndexFunc(p.Splitters, func(s *Splitter) bool { return s.family == step.Family })
		if i < 0 {
			return false
		}
		step.Kernel = p.Splitters[i].kernel()
	}
	return true
}

// CheckKernels compares each of a package's kernels with the portable path, and reports
// whether this CPU and this build can run any.
func CheckKernels(p *Pipeline) (ran bool, err error) {
	checked := map[int]bool{}
	m := p.read(func(step any, code int) bool {
		linked := p.link(step, code)
		if c, ok := step.(*scan.Classifier); ok && linked && !checked[code] {
			checked[code] = true
			ran = ran || len(c.Tiers()) > 0
			err = errors.Join(err, c.Check())
		}
		return linked
	})
	if m == nil {
		return false, errors.New(format.Mismatch)
	}
	return ran, errors.Join(err, bitsplit.CheckAll(m.PreTokenizers))
}
