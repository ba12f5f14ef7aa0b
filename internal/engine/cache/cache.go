// Package cache remembers the ids of the words that one worker has seen.
//
// A word of up to 15 bytes and 5 ids lives wholly in one entry, so that half a cache line
// answers for it. Any other word has an entry that points into the spill area.
package cache

import (
	"encoding/binary"

	"github.com/tokgen/tokgen/internal/format"
)

const (
	inlineBytes = format.ShortBytes
	inlineIDs   = 5
	entryBytes  = 32
)

// A key is a short word's format.Key, or has one of the tags below in its top byte.
type key struct{ lo, hi uint64 }

const (
	tagShift   = 56
	tagSpilled = 0x40 << tagShift // added to the length: a short word with too many ids
	tagLong    = 0x20 << tagShift // lo is a hash of the word, and hi holds its length
	tagNever   = 0xFF << tagShift // what Probe makes of a long word; it is never stored
)

// An entry's value is five 24-bit ids and their count in the last byte, or else the
// bounds of the ids in the spill area as two uint32.
type entry struct {
	key   key
	value [16]byte
}

// Sizes are the steps by which a cache grows, as powers of two of entries.
type Sizes []uint8

// A Cache is bounded: once it has its last size, new words replace old ones.
type Cache struct {
	table  []entry
	shift  uint64 // a word's home is its hash >> shift; it may also be at home^1
	added  int    // entries stored since the table last changed size
	spill  []uint32
	sizes  Sizes
	memory memory

	outgrown []memory

	batch batch
}

// Init makes an empty cache. A lasting one, which is never collected, may take its memory
// straight from the system.
func (c *Cache) Init(sizes Sizes, lasting bool) {
	c.sizes, c.memory.lasting = sizes, lasting
	c.grow()
}

// grow moves to the next size.
func (c *Cache) grow() {
	old, oldSpill, oldMemory := c.table, c.spill, c.memory
	c.table, c.spill = c.memory.allocate(1 << c.sizes[0])
	c.shift, c.sizes, c.added = uint64(64-c.sizes[0]), c.sizes[1:], 0
	c.spill = append(c.spill, oldSpill...)
	for i := range old {
		if old[i].key.hi != 0 {
			*c.place(old[i].key) = old[i]
		}
	}
	c.outgrown = append(c.outgrown, oldMemory)
}

func (k key) hash() uint64 { return k.lo*format.Mul1 + k.hi&^tagSpilled*format.Mul2 }

func (c *Cache) home(k key) uint64 { return k.hash() >> (c.shift & 63) }

// find returns k's entry, or nil.
func (c *Cache) find(k key) *entry {
	home := c.home(k)
	if e := &c.table[home]; e.key == k {
		return e
	}
	if e := &c.table[home^1]; e.key == k {
		return e
	}
	return nil
}

// place returns the entry that k should overwrite. A word in its own home stays there, so
// that the frequent words, which came first, are found at the first try.
func (c *Cache) place(k key) *entry {
	c.added++
	home := c.home(k)
	e, other := &c.table[home], &c.table[home^1]
	switch {
	case e.key.hi == 0:
	case c.home(e.key) == home:
		return other
	case other.key.hi == 0:
		*other = *e
	}
	return e
}

// Store remembers the ids of a word that Recall did not find.
func (c *Cache) Store(text string, m *Miss, ids []uint32) {
	if len(c.sizes) > 0 && c.added > len(c.table) {
		c.grow()
	}
	if m.End-m.Start > inlineBytes || len(ids) > inlineIDs {
		c.storeSpilled(m.key, text[m.Start:m.End], ids)
		return
	}
	k := key{m.key.lo, m.key.hi &^ tagSpilled}
	e := c.place(k)
	e.key = k
	var all [inlineIDs]uint32
	if cap(ids) >= inlineIDs {
		all = [inlineIDs]uint32(ids[:inlineIDs]) // those past its length are never used
	} else {
		copy(all[:], ids)
	}
	id := func(i int) uint64 { return uint64(all[i] & 0xFFFFFF) }
	binary.LittleEndian.PutUint64(e.value[:], id(0)|id(1)<<24|id(2)<<48)
	binary.LittleEndian.PutUint64(e.value[8:], id(2)>>16|id(3)<<8|id(4)<<32|uint64(len(ids))<<56)
}

// IsLarge reports whether the cache has seen enough words to outgrow its first sizes.
func (c *Cache) IsLarge() bool { return len(c.table)*entryBytes >= hugePage }

// Key returns a missed word's key if it is short, and otherwise a hash of it.
func (m *Miss) Key() format.Key { return format.Key{Lo: m.key.lo, Hi: m.key.hi &^ tagSpilled} }
