package scan

import "encoding/binary"

// An atom table is made of rows, each with the atoms of 256 code points; equal rows are
// stored once. The row of U+0000 comes first, so an ASCII byte is its own offset. Then
// comes the index: for each row of Unicode, a uint16 that is its offset over RowSize.
const (
	RowSize     = 256
	Rows        = 0x110000 / RowSize
	IndexOffset = RowSize
	HeadSize    = IndexOffset + 2*Rows // the other rows start here
)

// atomOf returns the atom of a code point.
func atomOf(table []byte, r uint32) byte {
	head := (*[HeadSize]byte)(table)
	row := uint32(binary.LittleEndian.Uint16(head[IndexOffset+r/RowSize*2:]))
	return table[row*RowSize+r%RowSize]
}
