// Package junction cuts pieces between characters that no token joins.
//
// The two sides of such a place encode as they would alone. Fragments are short and repeat
// far more often than the long pieces of Chinese, Japanese or SentencePiece text do, so the
// cache answers for most of them. Caching whole SentencePiece words as well is no faster.
package junction

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/tokgen/tokgen/internal/format"
)

// Margins are the readable bytes that Cut needs around a text.
const (
	MarginBefore = 4
	MarginAfter  = 64 + 4
)

// Junctions is a filter of the places where a merge may join two symbols. It can err only
// by calling a place joined.
type Junctions struct {
	// Chars has bit key*format.Mul1>>Shift set for the format.JunctionKey of each merge.
	Chars format.Table
	Shift uint8
	// Bytes has bit before|after<<8 set for each merge whose sides are too short for a key.
	// It is empty if there is none.
	Bytes format.Table
	// Lead is the least first byte of the characters before which a cut is worth a try.
	Lead byte
	// ASCII also tries around spaces and punctuation, for pieces that hold many words.
	ASCII bool
	// MaxPiece, unless zero, leaves a text uncut if it has a piece of more bytes.
	MaxPiece int
	// Contextual is set if the ids of some fragments depend on the piece that they are cut from.
	Contextual bool
}

// filter is Junctions resolved for look-ups. The kernel reads it too.
type filter struct {
	chars, bytes []byte
	shift        uint64
	lead, ascii  byte // ascii is 0 or 0xFF
}

func (j *Junctions) resolve() filter {
	f := filter{chars: j.Chars, bytes: j.Bytes, shift: uint64(j.Shift), lead: j.Lead}
	if j.ASCII {
		f.ascii = 0xFF
	}
	return f
}

// Joins reports whether a merge may join the four bytes before a place with the four after.
func (j *Junctions) Joins(before, after uint32) bool {
	f := j.resolve()
	return f.joins(before, after)
}

func (f *filter) joins(before, after uint32) bool {
	key, _, _ := format.JunctionKey(before, after)
	bit := key * format.Mul1 >> (f.shift & 63)
	pair := before>>24 | after&0xFF<<8
	return f.chars[bit>>3]>>(bit&7)&1 != 0 || f.bytes != nil && f.bytes[pair>>3]>>(pair&7)&1 != 0
}

// worthTrying picks the places to look up. It affects speed alone.
func (f *filter) worthTrying(before, at byte) bool {
	separates := func(b byte) bool { return b < 0x80 && (b|0x20)-'a' >= 26 }
	return at >= f.lead || f.ascii != 0 && before != ' ' && at&0xC0 != 0x80 && (separates(at) || separates(before))
}

// Pays reports whether a text, given as to Cut, has enough places that are worth a try.
func (j *Junctions) Pays(padded []byte, n int) bool {
	return j.ASCII || countLeads(padded[MarginBefore:], n, j.Lead) > n/32
}

// MayCut guesses whether Cut would look for places in a piece that is longer than the margins.
func (j *Junctions) MayCut(piece string) bool {
	if j.MaxPiece != 0 && len(piece) > j.MaxPiece {
		return false
	}
	// Safe because the bytes are only read. Those at its ends serve as the margins.
	padded := unsafe.Slice(unsafe.StringData(piece), len(piece))
	return j.Pays(padded, len(piece)-MarginBefore-MarginAfter)
}

// A Cutter is one worker's memory.
type Cutter struct {
	starts []uint64
	bounds []uint32
}

// Cut takes the starts of pieces that tile a text, and returns the starts of their fragments
// followed by the text's length, or nil if cutting would not pay. The text is n bytes long
// and lies in padded between its margins.
func (c *Cutter) Cut(j *Junctions, padded []byte, n int, starts []uint32) []uint32 {
	if !j.Pays(padded, n) {
		return nil
	}
	if j.MaxPiece != 0 && n > j.MaxPiece && longest(starts, n) > j.MaxPiece {
		return nil
	}
	c.starts = slices.Grow(c.starts[:0], n/64+1)[:n/64+1]
	clear(c.starts)
	for _, at := range starts {
		c.starts[at/64] |= 1 << (at % 64)
	}
	c.bounds = c.bounds[:0]
	f := j.resolve()
	const blocks = 64 // bounds one call of the kernel
	for first := 0; first < len(c.starts); first += blocks {
		marks := c.starts[first:min(first+blocks, len(c.starts))]
		if room := 64*len(marks) + 1; cap(c.bounds)-len(c.bounds) < room {
			c.grow(room, first)
		}
		c.bounds = f.cut(c.bounds, padded, 64*first, marks)
	}
	// The last block also looked at the margin.
	for len(c.bounds) > 0 && int(c.bounds[len(c.bounds)-1]) >= n {
		c.bounds = c.bounds[:len(c.bounds)-1]
	}
	return append(c.bounds, uint32(n))
}

// grow makes room for n more bounds, after some blocks are done. It expects the others to be
// like those, since each growth leaves a copy behind.
func (c *Cutter) grow(n, done int) {
	expected := float64(len(c.bounds)) * float64(len(c.starts)) / float64(max(done, 1))
	size := max(int(1.05*expected), len(c.bounds)/4*5) + 2*n
	c.bounds = append(make([]uint32, 0, size), c.bounds...)
}

func longest(starts []uint32, n int) int {
	most := uint32(n) - starts[len(starts)-1]
	for i, next := range starts[1:] {
		most = max(most, next-starts[i])
	}
	return int(most)
}

// cutPortable is the kernel's twin. It appends the starts in 64 bytes for each of marks.
func (f *filter) cutPortable(dst []uint32, padded []byte, at int, marks []uint64) []uint32 {
	for _, mark := range marks {
		block := (*[MarginBefore + MarginAfter]byte)(padded[at:])
		for i := range 64 {
			if f.worthTrying(block[i+3], block[i+4]) && !f.joins(binary.LittleEndian.Uint32(block[i:]), binary.LittleEndian.Uint32(block[i+4:])) {
				mark |= 1 << i
			}
		}
		for ; mark != 0; mark &= mark - 1 {
			dst = append(dst, uint32(at+bits.TrailingZeros64(mark)))
		}
		at += 64
	}
	return dst
}

// countLeadsPortable estimates how many of the first n bytes are lead or more, which is
// above 0x80. It may count up to 63 bytes past them.
func countLeadsPortable(text []byte, n int, lead byte) int {
	const ones = 0x0101010101010101
	count := 0
	for i := 0; i < n; i += 8 {
		x := binary.LittleEndian.Uint64(text[i:])
		count += bits.OnesCount64(x & (x&(0x7F*ones) + uint64(-lead)*ones) & (0x80 * ones))
	}
	return count
}
