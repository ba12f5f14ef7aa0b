package pretokenizer

import (
	"unicode"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/engine/pretok"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/tables"
	"github.com/tokgen/tokgen/tables/refsets"
)

func prefixSpace() Step {
	return Step{Stage: &pretok.PrefixSpace{}, cut: func(s unit.Seam) (unit.Seam, unit.Verdict) {
		if s.Right != ' ' {
			return s, unit.Unproven
		}
		return s, unit.Joined
	}}
}

func byteAlphabet() Step {
	return Step{Stage: &pretok.ByteAlphabet{}, cut: func(s unit.Seam) (unit.Seam, unit.Verdict) {
		if s.Left == utf8.RuneError || s.Right == utf8.RuneError {
			return s, unit.Unproven // it stands for any invalid byte too
		}
		left, right := string(s.Left), string(s.Right)
		return unit.Seam{Left: format.ByteChar(left[len(left)-1]), Right: format.ByteChar(right[0])}, unit.Joined
	}}
}

func fixedLength(length int) Step {
	return Step{Stage: &pretok.FixedLength{Length: length}, cut: func(s unit.Seam) (unit.Seam, unit.Verdict) {
		if length > 1 {
			return s, unit.Unproven
		}
		return s, unit.Separated
	}}
}

func unicodeScripts() Step {
	numbers := make([]uint32, unicode.MaxRune+1)
	for i, set := range refsets.Scripts() {
		for r := range set.All() {
			numbers[r] = uint32(i + 1)
		}
	}
	scripts := tables.Chars(numbers, 0)
	return Step{Stage: &pretok.UnicodeScripts{Scripts: scripts}, cut: func(s unit.Seam) (unit.Seam, unit.Verdict) {
		switch left, right := scripts.Get(s.Left), scripts.Get(s.Right); {
		case right == 0: // dropped when it starts a text
			return s, unit.Unproven
		case left == 0 || left == right:
			return s, unit.Joined
		}
		return s, unit.Separated
	}}
}
