package normalizer

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/norm"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// maxBoxes is how many boxes a sieve tests at once: one for each bit of a byte.
const maxBoxes = 8

// A box is a set of three-byte sequences: for the high and the low nibble of each byte,
// it has a bit for each value allowed.
type box [6]uint16

const anyNibble = 0xFFFF

func anyNonASCII() box { return box{0xFF00, anyNibble, anyNibble, anyNibble, anyNibble, anyNibble} }

// boxOf returns the least box that stops at r, which is not ASCII.
func boxOf(r rune) box {
	b := box{4: anyNibble, 5: anyNibble}
	text := utf8.AppendRune(make([]byte, 0, utf8.UTFMax), r)
	for i, c := range text[:min(len(text), 3)] {
		b[2*i], b[2*i+1] = 1<<(c>>4), 1<<(c&15)
	}
	return b
}

func (b box) union(other box) box {
	for i := range b {
		b[i] |= other[i]
	}
	return b
}

// continuations returns a bit for each continuation byte that b allows as its byte i.
func (b box) continuations(i int) uint64 {
	var set uint64
	for high := range 4 {
		if b[2*i]>>(8+high)&1 != 0 {
			set |= uint64(b[2*i+1]) << (16 * high)
		}
	}
	return set
}

// A group is 64 consecutive characters, which differ only in their last byte.
type group struct {
	first  box    // of its first character
	last   int    // which byte differs
	plain  uint64 // the characters that need no stop
	weight int
}

// weightOf says roughly how often text has each character near r: an alphabet's letters
// each recur far more than an ideograph does. It bears on speed only.
func weightOf(r rune) int {
	switch {
	case r >= 0x400 && r < 0x480, r >= 0x3040 && r < 0x3100:
		return 1500 // Cyrillic and kana
	case r < 0x100, r >= 0x2000 && r < 0x2040, r >= 0x3000 && r < 0x3040, r >= 0xFF00 && r < 0xFF40:
		return 300 // Latin-1 and punctuation
	case r < 0x180, r >= 0x380 && r < 0x400, r >= 0x1E80 && r < 0x1F00:
		return 100 // more Latin, and Greek
	case r >= 0x4E00 && r < 0xA000, r >= 0xAC00 && r < 0xD7C0:
		return 20
	case r >= 0x5C0 && r < 0x680, r >= 0x900 && r < 0xE80:
		return 10 // scripts whose marks stop the sieve in any case
	}
	return 1
}

// waste weighs the plain characters that b stops at.
func waste(b box, groups []group) int {
	total := 0
	last := [3]uint64{1: b.continuations(1), 2: b.continuations(2)}
	for i := range groups {
		g := &groups[i]
		if b[0]&g.first[0] != 0 && b[1]&g.first[1] != 0 && (g.last == 1 || b[2]&g.first[2] != 0 && b[3]&g.first[3] != 0) {
			total += g.weight * bits.OnesCount64(g.plain&last[g.last])
		}
	}
	return total
}

// cover returns at most maxBoxes boxes that hold every non-ASCII character whose entry
// has a bit of mask, and few other common ones.
func cover(entries []uint32, mask uint32) []box {
	var groups []group
	var needed []box
	for first := rune(utf8.RuneSelf); first <= utf8.MaxRune; first += 64 {
		var rows [4]box // 16 characters each, so that a box is exact
		var plain uint64
		for i, entry := range entries[first : first+64] {
			if entry&mask == 0 {
				plain |= 1 << i
			} else {
				rows[i/16] = rows[i/16].union(boxOf(first + rune(i)))
			}
		}
		if size := utf8.RuneLen(first); size == 2 || size == 3 {
			g := group{first: boxOf(first), last: size - 1, plain: plain, weight: weightOf(first)}
			groups = append(groups, g)
			if first == '\u3000' { // the comma, full stop and brackets outweigh the rest
				g.plain = plain & 0xFF06
				g.weight *= 10
				groups = append(groups, g)
			}
		}
		for _, b := range rows {
			if b != (box{}) && (len(needed) == 0 || b != needed[len(needed)-1]) {
				needed = append(needed, b)
			}
		}
	}
	return mergeBoxes(mergeNeighbours(needed, groups), groups)
}

// mergeNeighbours joins boxes of one lead byte where that costs next to nothing, to leave
// mergeBoxes little to do.
func mergeNeighbours(boxes []box, groups []group) []box {
	const negligible = 1000
	var out []box
	for _, b := range boxes {
		i := slices.IndexFunc(out, func(o box) bool {
			return o[0] == b[0] && o[1] == b[1] && waste(o.union(b), groups) <= waste(o, groups)+negligible
		})
		if i < 0 {
			out = append(out, b)
		} else {
			out[i] = out[i].union(b)
		}
	}
	return out
}

// mergeBoxes joins the pair that wastes least, until few enough are left.
func mergeBoxes(boxes []box, groups []group) []box {
	known := map[box]int{}
	cost := func(b box) int {
		if _, ok := known[b]; !ok {
			known[b] = waste(b, groups)
		}
		return known[b]
	}
	for len(boxes) > maxBoxes {
		var into, from, least int
		for j, b := range boxes {
			for i, a := range boxes[:j] {
				if added := cost(a.union(b)) - cost(a) - cost(b); from == 0 || added < least {
					into, from = i, j
					least = added
				}
			}
		}
		boxes[into] = boxes[into].union(boxes[from])
		boxes = slices.Delete(boxes, from, from+1)
	}
	return boxes
}

// buildSieve stores a sieve. ascii has what each ASCII byte becomes, or normfmt.Stop.
// The vector rows can change the bytes below 16 and all capitals alike, and stop at others.
func buildSieve(ascii *[utf8.RuneSelf]byte, boxes []box) norm.Sieve {
	table := make([]byte, normfmt.SieveSize)
	copy(table, ascii[:])
	shift := ascii['A'] - 'A'
	copy(table[normfmt.SieveCapitals:], bytes.Repeat([]byte{shift}, 16))
	for b, to := range ascii {
		vector := byte(b)
		switch {
		case b < 16:
			vector = to
			table[normfmt.SieveControls+b] = to - byte(b)
		case b >= 'A' && b <= 'Z':
			vector += shift
		}
		if to == normfmt.Stop || to != vector {
			table[normfmt.SieveStops+b%16] |= 1 << (b / 16)
		}
	}
	for bit, b := range boxes {
		for row, values := range b {
			for value := range 16 {
				table[normfmt.SieveNibbles+16*row+value] |= byte(values>>value&1) << bit
			}
		}
	}
	return format.NewTable(table)
}
