package model

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/tokgen/tokgen/gen/internal/unit"
	"github.com/tokgen/tokgen/runtime/layout"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// addJunctions stores the places that some merge joins. The texts in uncut are tokens only
// as whole pieces, so every place within them counts as joined.
func (l *mergeList) addJunctions(uncut []string) *tokimpl.Junctions {
	keys, pairs := map[uint64]bool{}, make([]byte, 1<<16/8)
	joinBytes := func(before, after byte) { pairs[(int(before)|int(after)<<8)>>3] |= 1 << (before & 7) }
	join := func(left, right string) {
		if key, needLeft, needRight := layout.JunctionKey(around(left, right)); needLeft <= len(left) && needRight <= len(right) {
			keys[key] = true
		} else {
			joinBytes(left[len(left)-1], right[0])
		}
	}
	for _, m := range l.merges {
		join(l.text[m.Left], l.text[m.Right])
	}
	for _, text := range uncut {
		for i := 1; i < len(text); i++ {
			if text[i]&0xC0 != 0x80 {
				join(text[:i], text[i:])
			}
		}
	}
	for b := range 256 { // a byte that is no token vanishes or fuses, and its neighbours meet
		if _, known := l.ids[string([]byte{byte(b)})]; l.Spelling.Bytes && !known {
			for other := range 256 {
				joinBytes(byte(b), byte(other))
				joinBytes(byte(other), byte(b))
			}
		}
	}

	// About 16 bits a key, up to 128 KiB: a larger filter falls out of the processor's cache.
	width := min(max(bits.Len(uint(len(keys)))+4, 6), 20)
	if l.u.Small {
		width = min(width, 18)
	}
	j := &tokimpl.Junctions{Shift: uint8(64 - width), Lead: 0xE0, ASCII: l.ManyWords}
	filter := make([]byte, 1<<width/8)
	for key := range keys {
		bit := key * layout.Mul1 >> j.Shift
		filter[bit>>3] |= 1 << (bit & 7)
	}
	j.Chars, j.Bytes = l.u.Blob.Add("character junctions", filter), l.u.Blob.Add("byte junctions", pairs)
	l.u.Note("shortcut", fmt.Sprintf("merges join %d pairs of characters; pieces are cut between the others", len(keys)))
	return j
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
	return m.Junctions != nil && !m.hasWhole && !m.Junctions.Joins(around(string(s.Left), string(s.Right)))
}
