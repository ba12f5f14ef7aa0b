package normalizer

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format/normfmt"
	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// newEntries returns a zero for every code point.
func newEntries() []uint32 { return make([]uint32, utf8.MaxRune+1) }

// buildTrie stores entries with equal blocks shared and the trailing zeros left out.
func buildTrie(u *unit.Unit, name string, entries []uint32) tokimpl.CharTrie {
	type block = [normfmt.BlockSize]uint32
	numbers := map[block]uint16{{}: 0}
	blocks := new(block)[:]
	var index []byte
	used := 0
	for chunk := range slices.Chunk(entries, normfmt.BlockSize) {
		number, ok := numbers[block(chunk)]
		if !ok {
			number = uint16(len(numbers))
			numbers[block(chunk)] = number
			blocks = append(blocks, chunk...)
		}
		if index = binary.LittleEndian.AppendUint16(index, number); number != 0 {
			used = len(index)
		}
	}
	return tokimpl.CharTrie{Index: u.Blob.Add(name+" index", index[:used]), Blocks: u.Blob.AddUint32(name+" blocks", blocks)}
}
