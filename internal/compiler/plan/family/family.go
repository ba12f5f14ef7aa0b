// Package family recognises the common pre-tokenizers by their minimal automata, and
// describes the bit-parallel splitter of each.
package family

import (
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/masks"
	"github.com/tokgen/tokgen/internal/compiler/plan/matcher"
	"github.com/tokgen/tokgen/internal/compiler/plan/pretokenizer"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/regex"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/tables"
)

// A Kernel is the mask program of one or more families.
type Kernel struct {
	Name     string
	Patterns []string // that it applies, one after the other, for its first family
	Program  *masks.Program
}

// Kernels returns the programs that the runtime has as assembly.
func Kernels() (kernels []Kernel) {
	for _, f := range families() {
		if !slices.ContainsFunc(kernels, func(k Kernel) bool { return k.Name == f.kernel }) {
			kernels = append(kernels, Kernel{f.kernel, f.patterns, masks.Build(f.logic)})
		}
	}
	return kernels
}

// A family is a chain of splits that one mask program performs.
type family struct {
	name, kernel string
	patterns     []string
	classes      []class
	logic        func(*masks.Builder) masks.Result
	gaps         bool // only matches are kept
}

func families() []family {
	return []family{
		gpt2(),
		cl100k(),
		o200k(),
		qwen2(),
		tekken(),
		deepSeek(),
		tiktokenCL100K(),
		qwen35(),
		kimi(),
		seedCoder(),
		ufakzeka(),
		gpt2().asGGUF(),
		cl100k().asGGUF(),
		qwen2().asGGUF(),
		qwen35().asGGUF(),
		o200k().asGGUF(),
		tekken().asGGUF(),
		bert(),
		whitespace(),
		whitespaceSplit(),
	}
}

// Accelerate returns the stages that perform steps, with a bit-parallel splitter in place of
// each run of steps that belongs to a known family.
func Accelerate(u *unit.Unit, steps []pretokenizer.Step) []stage.PreTokenizer {
	var stages []stage.PreTokenizer
	all := families()
	compiled := recognizer{}
	for len(steps) > 0 {
		next := steps[0].Stage
		n := 1
		if i := slices.IndexFunc(all, func(f family) bool { return compiled.begins(steps, f) }); i >= 0 {
			n = len(all[i].patterns)
			next = all[i].splitter(u, steps[:n])
		}
		stages = append(stages, next)
		steps = steps[n:]
	}
	return stages
}

// A recognizer compiles the families' patterns as it comes to need them.
type recognizer map[string]*regex.Automaton

// begins reports whether the first of steps do what f does.
func (r recognizer) begins(steps []pretokenizer.Step, f family) bool {
	if len(steps) < len(f.patterns) {
		return false
	}
	for i, pattern := range f.patterns {
		step := steps[i]
		cutsAlike := step.Isolates()
		if f.gaps {
			cutsAlike = step.Behavior == "Removed" && step.Invert
		}
		if step.Automaton == nil || !cutsAlike {
			return false
		}
		if r[pattern] == nil {
			r[pattern] = pretokenizer.MustCompile(pattern)
		}
		if !step.Automaton.Equal(r[pattern]) {
			return false
		}
	}
	return true
}

// splitter moves the general steps to the family's atoms, so that one table serves both.
func (f family) splitter(u *unit.Unit, steps []pretokenizer.Step) *bitsplit.BitSplitter {
	atoms := partition(f.classes)
	s := &bitsplit.BitSplitter{Family: f.kernel, Classifier: tables.Classifier(atoms), Gaps: f.gaps}
	for _, step := range steps {
		s.General = append(s.General, step.With(matcher.Stage(u, step.Automaton.Over(atoms), s.Classifier)))
	}
	u.Note("family", f.name+", with a bit-parallel splitter")
	return s
}

// Examples returns pre-tokenizers that belong to each family, by its name.
func Examples() map[string][]spec.PreTokenizer {
	all := map[string][]spec.PreTokenizer{"BERT": {{Type: "BertPreTokenizer"}}, "Whitespace": {{Type: "Whitespace"}}, "WhitespaceSplit": {{Type: "WhitespaceSplit"}}}
	for _, f := range families() {
		for _, pattern := range f.patterns {
			if !f.gaps {
				all[f.name] = append(all[f.name], isolated(pattern))
			}
		}
	}
	return all
}

func isolated(pattern string) spec.PreTokenizer {
	return spec.PreTokenizer{Type: "Split", Pattern: spec.Pattern{Text: pattern, Regex: true}, Behavior: "Isolated"}
}
