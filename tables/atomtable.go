package tables

import (
	"encoding/binary"
	"slices"
	"unicode"

	"github.com/tokgen/tokgen/runtime/tokimpl"
	"github.com/tokgen/tokgen/tables/ucd"
)

// AtomTable returns the table of a tokimpl.Classifier, in which the code points of
// atoms[i] have atom i. The sets are disjoint.
func AtomTable(atoms []*unicode.RangeTable) []byte {
	const rowSize = tokimpl.AtomRowSize
	flat := make([]byte, unicode.MaxRune+1)
	for atom, set := range atoms {
		for lo, hi := range ucd.SetOf(set).Ranges() {
			fill(flat[lo:hi+1], byte(atom))
		}
	}

	table := slices.Concat(flat[:rowSize], make([]byte, tokimpl.AtomHeadSize-rowSize))
	offsets := map[string]int{string(flat[:rowSize]): 0}
	entry := tokimpl.AtomIndexOffset
	for row := range slices.Chunk(flat, rowSize) {
		offset, ok := offsets[string(row)]
		if !ok {
			offset = len(table)
			offsets[string(row)] = offset
			table = append(table, row...)
		}
		binary.LittleEndian.PutUint16(table[entry:], uint16(offset/rowSize))
		entry += 2
	}
	return table
}

// fill sets every byte of run, which is not empty, to b. Each copy doubles what is set.
func fill(run []byte, b byte) {
	run[0] = b
	for n := 1; n < len(run); n *= 2 {
		copy(run[n:], run[:n])
	}
}
