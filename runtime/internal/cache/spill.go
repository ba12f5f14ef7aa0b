package cache

import (
	"encoding/binary"
	"unsafe"

	"github.com/tokgen/tokgen/runtime/layout"
)

// maxSpilled is the longest word worth remembering, in bytes.
const maxSpilled = 512

// Recall looks for missed words in the spill area, and sets IDs for those it finds. They
// stay valid until the next Store. Each loop leaves a load in flight for the next one.
func (c *Cache) Recall(text string, misses []Miss) {
	var touched uint64
	for i := range misses {
		m := &misses[i]
		if n := m.End - m.Start; n <= inlineBytes {
			m.key = shortKey(text, m.Start, n)
			m.key.hi |= tagSpilled
		} else {
			m.key = key{layout.Hash(text[m.Start:m.Start+min(n, maxSpilled)], 0), uint64(n) | tagLong}
			touched += c.table[c.home(m.key)].key.lo
		}
	}
	for i := range misses {
		m := &misses[i]
		m.IDs = nil
		if e := c.find(m.key); e != nil {
			at, n := binary.LittleEndian.Uint32(e.value[:]), binary.LittleEndian.Uint32(e.value[4:])
			m.IDs = c.spill[at : at+n]
			touched += uint64(c.spill[at])
		}
	}
	for i := range misses {
		m := &misses[i]
		if word := text[m.Start:m.End]; m.IDs != nil && len(word) > inlineBytes && string(bytesAfter(m.IDs, len(word))) != word {
			m.IDs = nil
		}
	}
	c.batch.touched = touched
}

// storeSpilled appends a word's ids and then its bytes to the spill area.
func (c *Cache) storeSpilled(k key, word string, ids []uint32) {
	size := len(ids) + (len(word)+3)/4
	if len(word) > maxSpilled || size > cap(c.spill)/2 {
		return
	}
	if len(c.spill)+size > cap(c.spill) {
		c.makeRoom()
	}
	at := len(c.spill)
	c.spill = c.spill[:at+size]
	copy(c.spill[at:], ids)
	copy(bytesAfter(c.spill[at:at+len(ids)], len(word)), word)

	e := c.place(k)
	e.key = k
	binary.LittleEndian.PutUint64(e.value[:], uint64(at)|uint64(len(ids))<<32)
}

// makeRoom grows the cache, or else forgets every spilled word.
func (c *Cache) makeRoom() {
	if len(c.sizes) > 0 {
		c.grow()
		return
	}
	c.spill = c.spill[:0]
	for i := range c.table {
		if c.table[i].key.hi&(tagSpilled|tagLong) != 0 {
			c.table[i].key = key{}
		}
	}
}

// bytesAfter returns the n bytes that follow ids in the spill area.
func bytesAfter(ids []uint32, n int) []byte {
	words := ids[len(ids) : len(ids)+(n+3)/4]
	// Safe because words is in bounds, holds no pointers and is at least n bytes long.
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), n)
}
