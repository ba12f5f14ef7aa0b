package pretokenizer

import (
	"github.com/tokgen/tokgen/internal/compiler/plan/matcher"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/engine/pretok"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

const (
	removed  = "Removed"
	isolated = "Isolated"
)

// The kinds of stretch that a pattern divides text into, as SplitStretches indexes them.
const (
	gap = iota
	match
)

// rule says which stretches a behaviour drops, and which join the one before them.
func rule(behavior string, invert bool) (drop [2]bool, join [2][2]bool) {
	delimiter, content := match, gap
	if invert {
		delimiter, content = gap, match
	}
	switch behavior {
	case removed:
		drop[delimiter] = true
	case "MergedWithPrevious":
		join[content][delimiter] = true
	case "MergedWithNext":
		join[delimiter][content] = true
	case "Contiguous":
		join[match][match] = true
	}
	return drop, join
}

func split(m *matcher.Matcher, behavior string, invert bool) Step {
	s := Step{Automaton: m.Automaton, Behavior: behavior, Invert: invert}
	drop, join := rule(behavior, invert)
	s.Stage = s.With(m.Stage)

	// A seam between two gaps lies inside one stretch.
	join[gap][gap] = !drop[gap]
	s.cut = func(seam unit.Seam) (unit.Seam, unit.Verdict) { return seam, verdict(m.Seam(seam), &join) }
	return s
}

// With returns the stage of a split that finds its matches with m.
func (s Step) With(m stage.Matcher) stage.PreTokenizer {
	drop, join := rule(s.Behavior, s.Invert)
	if tiles := s.Automaton != nil && s.Automaton.Tiles(); tiles && s.Isolates() || drop[gap] {
		return &pretok.KeepMatches{Matcher: m, Tiles: tiles}
	}
	return &pretok.SplitStretches{Matcher: m, Drop: drop, Join: join}
}

// verdict tries each pair of stretches that can meet at a seam. A join depends on those
// two alone, so the pieces elsewhere stay as they are.
func verdict(c matcher.Cut, join *[2][2]bool) unit.Verdict {
	if !c.Independent {
		return unit.Unproven
	}
	impossible := [2]matcher.Often{gap: matcher.Always, match: matcher.Never}
	for left := range join {
		for right, joined := range join[left] {
			if joined && c.Ends != impossible[left] && c.Starts != impossible[right] {
				return unit.Joined
			}
		}
	}
	return unit.Separated
}
