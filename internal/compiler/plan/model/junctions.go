package model

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/format"
)

// joints collects the places that must not be cut.
type joints struct {
	keys  map[uint64]bool
	pairs [1 << 16 / 8]byte
}

func newJoints() *joints { return &joints{keys: map[uint64]bool{}} }

func (j *joints) joinBytes(before, after byte) {
	j.pairs[(int(before)|int(after)<<8)>>3] |= 1 << (before & 7)
}

func (j *joints) join(left, right string) {
	if key, needLeft, needRight := format.JunctionKey(around(left, right)); needLeft <= len(left) && needRight <= len(right) {
		j.keys[key] = true
	} else {
		j.joinBytes(left[len(left)-1], right[0])
	}
}

// joinAll joins every two characters of text.
func (j *joints) joinAll(text string) {
	for i := 1; i < len(text); i++ {
		if utf8.RuneStart(text[i]) {
			j.join(text[:i], text[i:])
		}
	}
}

// addJunctions stores the places that some merge joins. The texts in uncut are tokens only
// as whole pieces, so every place within them counts as joined.
func (l *mergeList) addJunctions(uncut []string) *junction.Junctions {
	joints := newJoints()
	for _, m := range l.merges {
		joints.join(l.text[m.Left], l.text[m.Right])
	}
	for _, text := range uncut {
		joints.joinAll(text)
	}
	for b := range 256 { // a byte that is no token vanishes or fuses, and its neighbours meet
		if _, known := l.ids[string([]byte{byte(b)})]; l.Spelling.Bytes && !known {
			for other := range 256 {
				joints.joinBytes(byte(b), byte(other))
				joints.joinBytes(byte(other), byte(b))
			}
		}
	}
	j := joints.add(l.u)
	j.Lead = 0xE0
	j.ASCII = l.ManyWords
	j.Contextual = len(uncut) > 0
	return j
}

func (j *joints) add(u *unit.Unit) *junction.Junctions {
	// About 16 bits a key, up to 128 KiB: a larger filter falls out of the processor's cache.
	width := min(max(bits.Len(uint(len(j.keys)))+4, 6), 20)
	if u.Small {
		width = min(width, 18)
	}
	filter := make([]byte, 1<<width/8)
	for key := range j.keys {
		bit := key * format.Mul1 >> (64 - width)
		filter[bit>>3] |= 1 << (bit & 7)
	}
	u.Note("shortcut", fmt.Sprintf("tokens join %d pairs of characters; pieces are cut between the others", len(j.keys)))
	out := &junction.Junctions{Chars: format.NewTable(filter), Shift: uint8(64 - width)}
	if j.pairs != [len(j.pairs)]byte{} {
		out.Bytes = format.NewTable(j.pairs[:])
	}
	return out
}

// around returns the last four bytes of left and the first four of right, padded with zeros.
func around(left, right string) (before, after uint32) {
	var b [8]byte
	left = left[max(len(left)-4, 0):]
	copy(b[4-len(left):], left)
	copy(b[4:], right)
	return binary.LittleEndian.Uint32(b[:]), binary.LittleEndian.Uint32(b[4:])
}

// Separates reports whether a piece gives the same ids when it is cut in two at s.
func (m *Model) Separates(s unit.Seam) bool {
	return m.fragmentsStandAlone && !m.Junctions.Joins(around(string(s.Left), string(s.Right)))
}
