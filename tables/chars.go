package tables

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/tables/ucd"
)

// shareBlocks cuts a value for each code point into blocks, and keeps equal ones once.
func shareBlocks[Block comparable, T any](values []T, size int, key func([]T) Block) (index []uint16, blocks []T) {
	known := map[Block]uint16{}
	for block := range slices.Chunk(values, size) {
		n, ok := known[key(block)]
		if !ok {
			n = uint16(len(known))
			blocks = append(blocks, block...)
			known[key(block)] = n
		}
		index = append(index, n)
	}
	return index, blocks
}

// Chars returns the table that gives values[r] to each code point r, and fallback to those
// past the end of values.
func Chars(values []uint32, fallback uint32) chars.Table {
	const size = 1 << format.CharBlockBits
	for len(values) > 0 && values[len(values)-1] == fallback {
		values = values[:len(values)-1]
	}
	values = slices.Concat(values, slices.Repeat([]uint32{fallback}, -len(values)&(size-1)))
	index, blocks := shareBlocks(values, size, func(b []uint32) [size]uint32 { return [size]uint32(b) })
	return chars.Table{Index: Numbers(index), Blocks: Numbers(blocks), Default: fallback}
}

// SparseChars is Chars for the code points in a map.
func SparseChars(values map[rune]uint32, fallback uint32) chars.Table {
	var flat []uint32
	for r, v := range values {
		for len(flat) <= int(r) {
			flat = append(flat, fallback)
		}
		flat[r] = v
	}
	return Chars(flat, fallback)
}

// Classifier gives atom i to the code points of atoms[i]. The sets are disjoint, cover all
// code points and number at most scan.MaxAtoms.
func Classifier(atoms []ucd.Set) *scan.Classifier {
	flat := make([]byte, unicode.MaxRune+1)
	for atom, set := range atoms {
		for lo, hi := range set.Ranges() {
			copy(flat[lo:], bytes.Repeat([]byte{byte(atom)}, int(hi-lo+1)))
		}
	}
	index, rows := shareBlocks(flat, scan.RowSize, func(row []byte) [scan.RowSize]byte { return [scan.RowSize]byte(row) })
	for i, row := range index {
		if row > 0 { // the index itself stands after the first row
			index[i] += scan.HeadSize/scan.RowSize - 1
		}
	}
	return &scan.Classifier{Table: format.NewTable(slices.Concat(rows[:scan.RowSize], []byte(Numbers(index)), rows[scan.RowSize:]))}
}
