package decoder

import (
	"fmt"
	"slices"
	"unicode"

	"github.com/tokgen/tokgen/internal/engine/decode"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/plan/matcher"
	"github.com/tokgen/tokgen/internal/plan/unit"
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
			a.step = substituteMatches(u, m, d.Content)
		}
		steps = append(steps, a.step)
	}
	return steps, nil
}

func substituteMatches(u *unit.Unit, m *matcher.Matcher, with string) *decode.SubstituteMatches {
	s := &decode.SubstituteMatches{Matcher: m.Stage, New: with}
	if m.Automaton == nil {
		return s
	}
	var seams []byte
	for _, left := range m.Automaton.Atoms {
		var row []byte
		for _, right := range m.Automaton.Atoms {
			row = append(row, bit(m.Seam(unit.Seam{Left: member(left), Right: member(right)}).Independent))
		}
		seams = append(append(seams, row...), slices.Min(row))
	}
	s.Seams, s.Atoms, s.Classifier = format.NewTable(seams), len(m.Automaton.Atoms), m.Classifier
	return s
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// member returns a character of an atom.
func member(atom *unicode.RangeTable) rune {
	if len(atom.R16) > 0 {
		return rune(atom.R16[0].Lo)
	}
	return rune(atom.R32[0].Lo)
}
