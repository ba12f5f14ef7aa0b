// Package family recognises the common pre-tokenizers by their minimal automata, and
// describes the bit-parallel splitter of each.
package family

import (
	"slices"
	"unicode"

	"github.com/tokgen/tokgen/asmgen/masks"
	"github.com/tokgen/tokgen/internal/plan/classifier"
	"github.com/tokgen/tokgen/internal/plan/pretokenizer"
	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/internal/regex"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// Code asks the emitter for the kernels of one splitter.
type Code struct {
	Name     string   // of the kernel
	Family   string   // as inspect shows it
	Patterns []string // that the kernel applies, one after the other
	Program  *masks.Program
}

// A family is a chain of splits that one mask program performs.
type family struct {
	name, kernel string
	patterns     []string
	sets         map[string]*unicode.RangeTable // that the patterns name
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
		bert(),
		whitespace(),
		whitespaceSplit(),
	}
}

// Accelerate returns the stages that perform steps, with a bit-parallel splitter in place of
// each run of steps that belongs to a known family.
func Accelerate(u *unit.Unit, steps []pretokenizer.Step) []tokimpl.PreTokenizer {
	var stages []tokimpl.PreTokenizer
	r := recognizer{families: families(), automata: map[string]*regex.Automaton{}}
	for len(steps) > 0 {
		stage, n := steps[0].Stage, 1
		if i := slices.IndexFunc(r.families, func(f family) bool { return r.begins(steps, f) }); i >= 0 {
			n = len(r.families[i].patterns)
			stage = r.families[i].splitter(u, steps[:n])
		}
		stages, steps = append(stages, stage), steps[n:]
	}
	return stages
}

// A recognizer compiles the families' patterns as it comes to need them.
type recognizer struct {
	families []family
	automata map[string]*regex.Automaton
}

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
		if step.Automaton == nil || !cutsAlike || !step.Automaton.Equal(r.automaton(pattern, f.sets)) {
			return false
		}
	}
	return true
}

func (r recognizer) automaton(pattern string, sets map[string]*unicode.RangeTable) *regex.Automaton {
	if r.automata[pattern] == nil {
		a, err := regex.CompileWith(pattern, sets)
		if err != nil {
			panic("family: " + err.Error()) // the patterns are constants
		}
		r.automata[pattern] = a
	}
	return r.automata[pattern]
}

func (f family) splitter(u *unit.Unit, steps []pretokenizer.Step) *tokimpl.BitSplitter {
	s := &tokimpl.BitSplitter{Classifier: classifier.Build(u, partition(f.classes)), Gaps: f.gaps}
	for _, step := range steps {
		s.General = append(s.General, step.Stage)
	}
	code := Code{Name: u.Name(f.kernel), Family: f.name, Patterns: f.patterns, Program: masks.Build(f.logic)}
	u.Bind(&s.Kernel, code.Name)
	u.Code = append(u.Code, code)
	u.Note("family", f.name+", with a bit-parallel splitter for AVX2 and NEON")
	return s
}
