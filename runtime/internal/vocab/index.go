package vocab

import (
	"encoding/binary"

	"github.com/tokgen/tokgen/runtime/layout"
)

// PerfectHash gives each key of a fixed set a slot of its own; see layout.Slot.
type PerfectHash struct {
	Buckets layout.Table
	Shift   uint8 // a hash's bucket is hash >> Shift
	Slots   int
	Seed    uint64
}

// WordTable finds a token by its stored text.
type WordTable struct {
	Hash    PerfectHash
	Entries layout.Table // see layout.WordDirect
	Longest int          // bytes in the longest token
}

// Absent is the entry of a text that is no token. It has no flag set.
const Absent = layout.NoID

// A Query is one text to look up.
type Query struct {
	Text  string
	Key   layout.Key // Text's, if it is short
	Entry uint32     // the answer

	hash   uint64
	bounds uint64
}

// NewQuery returns the query for text.
func NewQuery(text string) Query { return Query{Text: text, Key: layout.KeyOf(text)} }

// Find answers all queries. Each one follows a chain of four loads that are likely to miss
// the processor's caches, so it takes every query one link at a time, and they overlap.
// About half are tokens, so no loop branches on that: the others load the first element.
func (v *Vocabulary) Find(queries []Query) {
	t, le := &v.Words, binary.LittleEndian
	if t.Entries.Len == 0 {
		for i := range queries {
			queries[i].Entry = Absent
		}
		return
	}
	buckets, entries, offsets, text := t.Hash.Buckets.Bytes(), t.Entries.Bytes(), v.Text.Offsets.Bytes(), v.Text.Bytes.Bytes()
	for i := range queries {
		q := &queries[i]
		if q.hash = q.Key.Hash(t.Hash.Seed); len(q.Text) > layout.ShortBytes {
			q.hash = layout.Hash(q.Text[:min(len(q.Text), t.Longest+1)], t.Hash.Seed)
		}
		q.Entry = le.Uint32(buckets[4*(q.hash>>(t.Hash.Shift&63)):])
	}
	for i := range queries {
		q := &queries[i]
		slot := layout.Slot(q.hash, q.Entry, t.Hash.Slots) & int(mask(q.Entry&layout.FilterBit(q.hash) != 0))
		q.Entry = le.Uint32(entries[4*slot:])
	}
	for i := range queries {
		q := &queries[i]
		id := q.Entry & layout.NoID
		likely := mask((q.Entry^uint32(q.hash))>>layout.FingerprintShift == 0) & mask(id != layout.NoID)
		q.bounds = le.Uint64(offsets[4*(uint64(id)&likely):]) & likely
	}
	for i := range queries {
		q := &queries[i]
		token, n := text[uint32(q.bounds):q.bounds>>32], len(q.Text)
		same := mask(len(token) == n) & mask(n > 0)
		if n > layout.ShortBytes {
			same = mask(string(token) == q.Text)
		} else {
			// A table's padding makes sixteen bytes readable. Shifts drop those past n.
			lo, hi := le.Uint64(token[:16])^q.Key.Lo, le.Uint64(token[8:16])^q.Key.Hi
			same &= mask(lo<<uint(64-8*min(n, 8))|hi<<uint(128-8*n) == 0)
		}
		q.Entry = q.Entry&uint32(same) | Absent&^uint32(same)
	}
}

// mask returns all ones if b, else zero, without a branch.
func mask(b bool) uint64 {
	var bit uint64
	if b {
		bit = 1
	}
	return -bit
}
