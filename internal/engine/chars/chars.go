// Package chars looks up what the generator worked out for each character.
package chars

import (
	"encoding/binary"

	"github.com/tokgen/tokgen/internal/format"
)

// CharTable maps code points to numbers. Equal blocks are stored once.
type CharTable struct {
	Index   format.Table // a uint16 for each block, up to the last one in use
	Blocks  format.Table // uint32 values
	Default uint32       // for code points past Index
}

// View is a CharTable resolved for a run of look-ups.
type View struct {
	index, blocks []byte
	fallback      uint32
}

// View resolves the table.
func (t *CharTable) View() View { return View{t.Index.Bytes(), t.Blocks.Bytes(), t.Default} }

// At returns the number for r.
func (v *View) At(r rune) uint32 {
	i := 2 * int(uint32(r)>>format.CharBlockBits)
	if i >= len(v.index) {
		return v.fallback
	}
	block := int(binary.LittleEndian.Uint16(v.index[i:]))
	return binary.LittleEndian.Uint32(v.blocks[4*(block<<format.CharBlockBits|int(r)&(1<<format.CharBlockBits-1)):])
}
