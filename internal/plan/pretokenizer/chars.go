package pretokenizer

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/runtime/tokimpl"
	"github.com/tokgen/tokgen/tables/refsets"
)

func prefixSpace() Step {
	return Step{Stage: &tokimpl.PrefixSpace{}, cut: func(s unit.Seam) (unit.Seam, unit.Verdict) {
		if s.Right != ' ' {
			return s, unit.Unproven
		}
		return s, unit.Joined
	}}
}

func byteAlphabet() Step {
	return Step{Stage: &tokimpl.ByteAlphabet{}, cut: func(s unit.Seam) (unit.Seam, unit.Verdict) {
		if s.Left == utf8.RuneError || s.Right == utf8.RuneError {
			return s, unit.Unproven // it stands for any invalid byte too
		}
		left, right := string(s.Left), string(s.Right)
		return unit.Seam{Left: format.ByteChar(left[len(left)-1]), Right: format.ByteChar(right[0])}, unit.Joined
	}}
}

func fixedLength(length int) Step {
	return Step{Stage: &tokimpl.FixedLength{Length: length}, cut: func(s unit.Seam) (unit.Seam, unit.Verdict) {
		if length > 1 {
			return s, unit.Unproven
		}
		return s, unit.Separated
	}}
}

func unicodeScripts(u *unit.Unit) Step {
	index, rows := scriptTable()
	stage := &tokimpl.UnicodeScripts{Index: u.Blob.Add("script index", index), Rows: u.Blob.Add("script rows", rows)}
	return Step{Stage: stage, cut: func(s unit.Seam) (unit.Seam, unit.Verdict) {
		switch left, right := stage.Script(s.Left), stage.Script(s.Right); {
		case right == 0: // dropped when it starts a text
			return s, unit.Unproven
		case left == 0 || left == right:
			return s, unit.Joined
		}
		return s, unit.Separated
	}}
}

// scriptTable numbers the scripts from one and stores equal rows once.
func scriptTable() (index, rows []byte) {
	scripts := make([]byte, unicode.MaxRune+1)
	for i, set := range refsets.Scripts() {
		for _, r := range set {
			scripts[r] = byte(i + 1)
		}
	}
	numbers := map[string]int{}
	for ; len(scripts) > 0; scripts = scripts[tokimpl.ScriptRow:] {
		row := string(scripts[:tokimpl.ScriptRow])
		if _, ok := numbers[row]; !ok {
			numbers[row], rows = len(rows)/tokimpl.ScriptRow, append(rows, row...)
		}
		index = binary.LittleEndian.AppendUint16(index, uint16(numbers[row]))
	}
	return index, rows
}
