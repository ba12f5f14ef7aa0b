package vocab

import (
	"encoding/binary"

	"github.com/tokgen/tokgen/internal/format"
)

// PerfectHash gives each key of a fixed set a slot of its own; see format.Slot.
type PerfectHash struct {
	Buckets format.Table
	Shift   uint8 // a hash's bucket is hash >> Shift
	Slots   int
	Seed    uint64
}

// WordTable finds a token by its stored text.
type WordTable struct {
	Hash    PerfectHash
	Entries format.Table // see format.WordDirect
	Longest int          // bytes in the longest token
}

// Absent is the entry of a text that is no token. It has no flag set.
const Absent = format.NoID

// A Query is one text to look up.
type Query struct {
	Text  string
	Key   format.Key // Text's, if it is short; Find overwrites any other
	Entry uint32     // the answer

	hash uint64
	slot format.Key // what its slot holds
}

// NewQuery returns the query for text.
func NewQuery(text string) Query { return Query{Text: text, Key: format.KeyOf(text)} }

// Find answers all queries from the table of all words.
func (v *Vocabulary) Find(queries []Query) { v.FindIn(&v.Words, queries) }

// FindIn answers all queries. Each needs a bucket and then a slot, which are likely to miss
// the processor's caches, so it takes every query one load at a time, and they overlap.
// About half are tokens, so no loop branches on that.
func (v *Vocabulary) FindIn(t *WordTable, queries []Query) {
	le := binary.LittleEndian
	if len(t.Entries) == 0 {
		for i := range queries {
			queries[i].Entry = Absent
		}
		return
	}
	buckets := t.Hash.Buckets
	entries := t.Entries
	for i := range queries {
		q := &queries[i]
		q.hash = q.Key.Hash(t.Hash.Seed)
		if len(q.Text) > format.ShortBytes {
			q.hash = format.Hash(q.Text[:min(len(q.Text), t.Longest+1)], t.Hash.Seed)
			q.Key = format.KeyOf(q.Text)
		}
		q.Entry = le.Uint32(buckets[4*(q.hash>>(t.Hash.Shift&63)):])
	}
	for i := range queries {
		q := &queries[i]
		// A text that the filter rules out reads the first slot, which stays in cache.
		at := format.Slot(q.hash, q.Entry, t.Hash.Slots) & int(mask(q.Entry&format.FilterBit(q.hash) != 0))
		slot := (*[format.WordSlotBytes]byte)(entries[format.WordSlotBytes*at:])
		q.slot = format.Key{Lo: le.Uint64(slot[:]), Hi: le.Uint64(slot[8:])}
	}
	for i := range queries {
		q := &queries[i]
		entry := uint32(q.slot.Hi >> 32)
		n := len(q.Text)
		differs := q.slot.Lo ^ q.Key.Lo | (q.slot.Hi^q.Key.Hi)<<32 | uint64(entry>>format.WordLengthShift^uint32(min(n, format.WordMaxLength)))
		same := uint32(mask(differs == 0) & mask(n > 0))
		if same&uint32(mask(n > format.WordInlineBytes)) != 0 && v.Text.At(entry&format.NoID) != q.Text && !v.isAlias(q.Text, entry&format.NoID) {
			same = 0
		}
		q.Entry = entry&same | Absent&^same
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
