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
	Entry uint32 // the answer

	hash   uint64
	bounds uint64
}

// Find answers all queries. Each one follows a chain of four loads that are likely to miss
// the processor's caches, so it takes every query one link at a time, and they overlap.
func (v *Vocabulary) Find(queries []Query) {
	t, le := &v.Words, binary.LittleEndian
	if t.Entries.Len == 0 {
		for i := range queries {
			queries[i].Entry = Absent
		}
		return
	}
	buckets, entries, offsets := t.Hash.Buckets.Bytes(), t.Entries.Bytes(), v.Text.Offsets.Bytes()
	for i := range queries {
		q := &queries[i]
		q.hash = layout.Hash(q.Text[:min(len(q.Text), t.Longest+1)], t.Hash.Seed)
		q.Entry = le.Uint32(buckets[4*(q.hash>>(t.Hash.Shift&63)):])
	}
	for i := range queries {
		q := &queries[i]
		slot := layout.Slot(q.hash, q.Entry, t.Hash.Slots)
		if q.Entry&layout.FilterBit(q.hash) == 0 {
			slot = 0 // any slot will do, and this one is in cache
		}
		q.Entry = le.Uint32(entries[4*slot:])
	}
	for i := range queries {
		q := &queries[i]
		if (q.Entry^uint32(q.hash))>>layout.FingerprintShift != 0 {
			q.Entry = Absent
		}
		if id := q.Entry & layout.NoID; id != layout.NoID {
			q.bounds = le.Uint64(offsets[4*id:])
		}
	}
	text := v.Text.Bytes.String()
	for i := range queries {
		q := &queries[i]
		if q.Entry&layout.NoID == layout.NoID || text[uint32(q.bounds):q.bounds>>32] != q.Text {
			q.Entry = Absent
		}
	}
}
