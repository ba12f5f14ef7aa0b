package piece

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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

// shield stands in for the added space while the rules run, since it is in no key and no replacement.
const shield = "\x00"

// Normalizers adds no space at the end. It takes the pattern of what is dropped there, when spaces
// are squeezed.
func (s Spacing) Normalizers(trailing string) []spec.Normalizer {
	steps := s.rules()
	prefixed := s.Dummy && !s.Suffix
	if prefixed && trieOf(s.Charsmap).startsKey(' ') {
		steps = slices.Concat([]spec.Normalizer{step.Prepend(shield)}, steps, []spec.Normalizer{step.ReplaceMatches(`\A\x00`, " ")})
	} else if prefixed {
		steps = slices.Insert(steps, 0, step.Prepend(" "))
	}
	if s.Squeeze {
		steps = append(steps, step.ReplaceMatches(" {2,}", " "), step.ReplaceMatches(trailing, ""))
		if !prefixed {
			steps = append(steps, step.ReplaceMatches(`\A `, ""))
		}
	}
	return append(steps, s.marks()...)
}

// LibraryNormalizers returns the steps of the SentencePiece library itself.
func (s Spacing) LibraryNormalizers() ([]spec.Normalizer, error) {
	rules := trieOf(s.Charsmap)
	keepsRun := func(text string) bool { return strings.Contains(text, "  ") }
	if s.Squeeze && (keepsRun(rules.texts) || slices.ContainsFunc(s.Keep, keepsRun)) {
		return nil, errors.New("normalizer_spec: remove_extra_whitespaces is not supported with two spaces in a replacement or a user-defined symbol")
	}
	space := " "
	if s.Marks {
		space = "[ ▁]"
	}
	if !s.Dummy || !s.Suffix {
		return s.Normalizers(space + `+\z`), nil
	}
	if !s.Squeeze && len(s.Charsmap) == 0 {
		return append([]spec.Normalizer{step.ReplaceMatches(`\z`, " ")}, s.marks()...), nil
	}
	// A text gets its last space even if nothing else is left of it, unless it was all white space.
	steps := append([]spec.Normalizer{step.ReplaceMatches(`\z`, shield)}, s.rules()...)
	if !s.Squeeze {
		return slices.Concat(steps, []spec.Normalizer{step.ReplaceMatches(`\x00\z`, " ")}, s.marks()), nil
	}
	blank, err := rules.blankPattern()
	if err != nil {
		return nil, fmt.Errorf("normalizer_spec.precompiled_charsmap: %w", err)
	}
	steps = slices.Insert(steps, 0, step.ReplaceMatches(`\A(?:`+blank+`)+\z`, ""))
	steps = append(steps, step.ReplaceMatches(" {2,}", " "), step.ReplaceMatches(`\A `, ""), step.ReplaceMatches(space+`*\x00\z`, " "))
	return append(steps, s.marks()...), nil
}

func (s Spacing) rules() []spec.Normalizer {
	if len(s.Charsmap) == 0 {
		return nil
	}
	return []spec.Normalizer{{Path: "normalizer_spec", Type: "SentencePiece", Charsmap: s.Charsmap, Keep: s.Keep}}
}

func (s Spacing) marks() []spec.Normalizer {
	if !s.Marks {
		return nil
	}
	return []spec.Normalizer{step.ReplaceText(" ", step.Marker)}
}
