package tables

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/tokgen/tokgen/internal/engine/bpe"
	"github.com/tokgen/tokgen/internal/format"
)

// Merge joins two ids into a third.
type Merge struct{ Left, Right, Result uint32 }

// PairTable stores merges, which are in order of rank and whose ids are below ids. It
// returns each one's stored rank. packed saves bytes at some cost in speed.
func PairTable(merges []Merge, ids int, packed bool) (bpe.PairTable, []uint32) {
	ranks := make([]uint32, len(merges))
	results := make([]uint32, len(merges))
	ordered := true
	for i, m := range merges {
		ranks[i] = uint32(i)
		results[i] = m.Result
		ordered = ordered && (i == 0 || m.Result > merges[i-1].Result)
	}
	width := max(bits.Len(uint(max(ids, len(merges)))), 1)
	t := bpe.PairTable{Bits: uint8(width), Stride: 8}
	if packed {
		t.Stride = uint8((3*width + 7) / 8)
	}
	if ordered {
		ranks = results
	} else {
		t.Results = Numbers(results)
	}
	key := func(i int) uint64 { return uint64(merges[i].Left)<<width | uint64(merges[i].Right) }
	var slots []int
	t.Hash, slots = perfectHash(len(merges), func(i int, seed uint64) uint64 {
		return format.PairHash(key(i), seed)
	})
	entries := bytes.Repeat([]byte{0xFF}, t.Hash.Slots*int(t.Stride))
	for i, slot := range slots {
		copy(entries[slot*int(t.Stride):], binary.LittleEndian.AppendUint64(nil, key(i)<<width|uint64(ranks[i]))[:t.Stride])
	}
	t.Entries = format.NewTable(entries)
	return t, ranks
}
