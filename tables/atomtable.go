package tables

import (
	"encoding/binary"
	"slices"
	"unicode"

	"golang.org/x/text/unicode/rangetable"

	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// AtomTable returns the table of a tokimpl.Classifier, in which the code points of
// atoms[i] have atom i. The sets are disjoint.
func AtomTable(atoms []*unicode.RangeTable) []byte {
	const rowSize = tokimpl.AtomRowSize
	flat := make([]byte, unicode.MaxRune+1)
	for atom, set := range atoms {
		rangetable.Visit(set, func(r rune) { flat[r] = byte(atom) })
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
