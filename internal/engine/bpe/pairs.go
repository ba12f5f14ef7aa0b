package bpe

import (
	"encoding/binary"

	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format"
)

// PairTable gives the rank of each pair of ids that merges.
type PairTable struct {
	Hash vocab.PerfectHash
	// An entry packs the left id, the right id and the rank in Bits bits each, from high
	// to low. Entries are Stride bytes apart. A field of all ones means none.
	Entries      format.Table
	Bits, Stride uint8
	// Results has the uint32 id that each rank makes. It is empty if ranks are those ids.
	Results format.Table
}

// pairs is a PairTable resolved for look-ups. The merge kernel reads it too.
type pairs struct {
	buckets, entries, results []byte

	multiplier, shift, slots uint64
	bits, stride             uint64
	none                     uint64 // neither an id nor a rank, and above them all
	mask                     uint64 // an entry's three fields
}

func (t *PairTable) resolve() pairs {
	return pairs{
		buckets: t.Hash.Buckets, entries: t.Entries, results: t.Results,
		multiplier: format.PairHash(1, t.Hash.Seed), shift: uint64(t.Hash.Shift), slots: uint64(t.Hash.Slots),
		bits: uint64(t.Bits), stride: uint64(t.Stride), none: 1<<t.Bits - 1, mask: 1<<(3*t.Bits) - 1,
	}
}

// rank returns the rank of a pair, or p.none.
func (p *pairs) rank(left, right uint32) uint32 {
	key := uint64(left)<<(p.bits&63) | uint64(right)
	h := key * p.multiplier
	bucket := binary.LittleEndian.Uint32(p.buckets[4*(h>>(p.shift&63)):])
	if bucket&format.FilterBit(h) == 0 {
		return uint32(p.none)
	}
	at := format.Slot(h, bucket, int(p.slots)) * int(p.stride)
	entry := binary.LittleEndian.Uint64(p.entries[at : at+8])
	return uint32(min(entry&p.mask^key<<(p.bits&63), p.none))
}

// result returns the id that the merge of this rank makes.
func (p *pairs) result(rank uint32) uint32 {
	if p.results == nil {
		return rank
	}
	return binary.LittleEndian.Uint32(p.results[4*rank:])
}
