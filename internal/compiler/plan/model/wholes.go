package model

import (
	"fmt"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/tables"
)

// threats has a bit for each byte that is unsafe before a character, then for each after it.
type threats [64]byte

// addWholes finds the characters that a word may start from in place of their bytes.
//
// That is safe if the character would have formed anyway, and before any merge that uses
// it. While one of its parts is waiting, a merge within the character is on offer whose rank
// is at most the highest so far, so only a lower-ranked merge with a neighbour can take
// that part away. The neighbours that might are recorded by their nearest byte.
func (l *mergeList) addWholes() (chars.Table, format.Table) {
	asLeft, asRight := make([][]int, l.size), make([][]int, l.size)
	for rank, m := range l.merges {
		if len(l.text[m.Left]) <= utf8.UTFMax {
			asLeft[m.Left] = append(asLeft[m.Left], rank)
		}
		if len(l.text[m.Right]) <= utf8.UTFMax {
			asRight[m.Right] = append(asRight[m.Right], rank)
		}
	}
	wholes := map[rune]uint32{}
	numbers := map[threats]uint32{}
	var sets []byte
	for _, m := range l.merges {
		text := l.text[m.Result]
		r, n := utf8.DecodeRuneInString(text)
		if n != len(text) {
			continue
		}
		set, highest := l.threatsTo(text, asLeft, asRight)
		if usedBefore(asLeft[m.Result], highest) || usedBefore(asRight[m.Result], highest) {
			continue
		}
		if _, ok := numbers[set]; !ok {
			if len(numbers) == 1<<(32-format.IDBits) {
				continue
			}
			numbers[set] = uint32(len(numbers))
			sets = append(sets, set[:]...)
		}
		wholes[r] = m.Result | numbers[set]<<format.IDBits
	}
	l.u.Note("shortcut", fmt.Sprintf("%d characters are proven safe to start from whole", len(wholes)))
	return tables.SparseChars(wholes, format.NoID), format.NewTable(sets)
}

// threatsTo returns a character's threats and the highest rank in its making.
func (l *mergeList) threatsTo(char string, asLeft, asRight [][]int) (set threats, highest int) {
	for _, s := range (&tracer{mergeList: l}).trace(char) {
		highest = max(highest, s.rank)
		m := l.merges[s.rank]
		for _, rank := range asRight[m.Left] {
			if s.first && rank <= highest {
				before := l.text[l.merges[rank].Left]
				b := before[len(before)-1]
				set[b>>3] |= 1 << (b & 7)
			}
		}
		for _, rank := range asLeft[m.Right] {
			if s.last && rank <= highest {
				after := l.text[l.merges[rank].Right]
				set[32+after[0]>>3] |= 1 << (after[0] & 7)
			}
		}
	}
	return set, highest
}

// usedBefore reports whether sorted ranks has one below limit.
func usedBefore(ranks []int, limit int) bool { return len(ranks) > 0 && ranks[0] < limit }
