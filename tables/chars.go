package tables

import (
	"encoding/binary"
	"slices"

	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// AddCharTable stores a number for each code point: its value in values, or else fallback.
func (b *Blob) AddCharTable(name string, values map[rune]uint32, fallback uint32) tokimpl.CharTable {
	const size = 1 << format.CharBlockBits
	last := rune(-1)
	for r := range values {
		last = max(last, r)
	}
	flat := slices.Repeat([]uint32{fallback}, int(last+size)/size*size)
	for r, v := range values {
		flat[r] = v
	}
	var index []byte
	var blocks []uint32
	known := map[[size]uint32]int{}
	for block := range slices.Chunk(flat, size) {
		n, ok := known[[size]uint32(block)]
		if !ok {
			n, blocks = len(known), append(blocks, block...)
			known[[size]uint32(block)] = n
		}
		index = binary.LittleEndian.AppendUint16(index, uint16(n))
	}
	return tokimpl.CharTable{Index: b.Add(name+" index", index), Blocks: b.AddUint32(name, blocks), Default: fallback}
}
