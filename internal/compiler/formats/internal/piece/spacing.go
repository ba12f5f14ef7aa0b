package piece

import (
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Spacing is what SentencePiece does to a text before the model.
type Spacing struct {
	Charsmap []byte
	Keep     []string // texts that Charsmap leaves alone
	Dummy    bool     // a space is added
	Suffix   bool     // that space goes last, not first
	Squeeze  bool     // a run of spaces becomes one, and those at the ends are dropped
	Marks    bool     // spaces become markers
}

// Normalizers takes the pattern of what is dropped at the end, when spaces are squeezed.
func (s Spacing) Normalizers(trailing string) (steps []spec.Normalizer) {
	if s.Dummy && !s.Suffix {
		steps = append(steps, step.Prepend(" "))
	}
	if len(s.Charsmap) > 0 {
		steps = append(steps, spec.Normalizer{Path: "normalizer_spec", Type: "SentencePiece", Charsmap: s.Charsmap, Keep: s.Keep})
	}
	if s.Squeeze {
		steps = append(steps, step.ReplaceMatches(" {2,}", " "), step.ReplaceMatches(trailing, ""))
		if !s.Dummy || s.Suffix {
			steps = append(steps, step.ReplaceMatches(`\A `, ""))
		}
	}
	if s.Dummy && s.Suffix {
		steps = append(steps, step.ReplaceMatches(`\z`, " "))
	}
	if s.Marks {
		steps = append(steps, step.ReplaceText(" ", step.Marker))
	}
	return steps
}
