package decoder

import (
	"fmt"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/plan/matcher"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/engine/decode"
	"github.com/tokgen/tokgen/internal/format"
)

// chain returns the steps of actions, and adds the matchers among them to u.
func chain(u *unit.Unit, actions []action) (decode.DecodeChain, error) {
	var steps decode.DecodeChain
	for _, a := range actions {
		if d := a.replace; d != nil {
			m, err := matcher.Build(u, d.Pattern)
			if err != nil {
				return nil, fmt.Errorf("%s.pattern: %w", d.Path, err)
			}
			a.step = substituteMatches(m, d.Content)
		}
		steps = append(steps, a.step)
	}
	return steps, nil
}

func substituteMatches(m *matcher.Matcher, with string) *decode.SubstituteMatches {
	s := &decode.SubstituteMatches{Matcher: m.Stage, New: with}
	if m.Automaton == nil {
		return s
	}
	var seams []byte
	for _, left := range m.Automaton.Atoms {
		var row []byte
		for _, right := range m.Automaton.Atoms {
			row = append(row, bit(m.Seam(unit.Seam{Left: left[0], Right: right[0]}).Independent))
		}
		seams = append(append(seams, row...), slices.Min(row))
	}
	s.Seams = format.NewTable(seams)
	s.Atoms = len(m.Automaton.Atoms)
	s.Classifier = m.Classifier
	return s
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}
