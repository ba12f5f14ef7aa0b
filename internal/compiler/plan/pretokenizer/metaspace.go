package pretokenizer

import (
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/pretok"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

func metaspace(c spec.PreTokenizer, fold bool) Step {
	from, marker := ' ', c.Char
	if fold {
		from, marker = marker, from
	}
	stage := &pretok.Metaspace{
		Marker: string(marker),
		Always: c.PrependScheme == "always",
		First:  c.PrependScheme == "first",
		Cut:    c.Split,
	}
	if from != marker {
		stage.From = string(from)
	}
	return Step{Stage: stage, cut: func(s unit.Seam) (unit.Seam, unit.Verdict) {
		if s.Left == from {
			s.Left = marker
		}
		if s.Right == from {
			s.Right = marker
		}
		switch {
		case s.Right == marker && stage.Cut:
			return s, unit.Separated
		case s.Right != marker && stage.Always:
			return s, unit.Unproven
		}
		return s, unit.Joined
	}}
}

// marksWords reports whether the remaining components are the pair that MarkedWords runs.
func marksWords(rest []spec.PreTokenizer) bool {
	return len(rest) == 2 && rest[0].Type == "WhitespaceSplit" &&
		rest[1].Type == "Metaspace" && rest[1].PrependScheme == "always"
}

// markedWords is one step for WhitespaceSplit and the folded Metaspace c.
func markedWords(c spec.PreTokenizer) Step {
	marks := metaspace(c, true)
	stage := &pretok.MarkedWords{Metaspace: *marks.Stage.(*pretok.Metaspace)}
	return Step{Stage: stage, cut: func(s unit.Seam) (unit.Seam, unit.Verdict) {
		if normfmt.IsSpace(s.Left) || normfmt.IsSpace(s.Right) {
			return s, unit.Separated
		}
		return marks.cut(s)
	}}
}
