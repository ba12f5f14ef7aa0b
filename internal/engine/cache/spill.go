package cache

import (
	"encoding/binary"
	"unsafe"

	"github.com/tokgen/tokgen/internal/format"
)

// maxSpilled is the longest word worth remembering, in bytes.
const maxSpilled = 512

// Recalled reports whether Recall found the word.
func (m *Miss) Recalled() bool { return m.to != 0 }

// IDs returns the ids of a word that Recall found. They are valid until the next Store.
func (c *Cache) IDs(m *Miss) []uint32 { return c.spill[m.from:m.to] }

// Recall looks for missed words in the spill area. Each loop leaves a load in flight for
// the next one.
func (c *Cache) Recall(text string, misses []Miss) {
	var touched uint64
	for i := range misses {
		m := &misses[i]
		if n := m.End - m.Start; n <= inlineBytes {
			m.key = shortKey(text, m.Start, n)
			m.key.hi |= tagSpilled
		} else {
			m.key = key{format.Hash(text[m.Start:m.Start+min(n, maxSpilled)], 0), uint64(n) | tagLong}
			touched += c.table[c.home(m.key)].key.lo
		}
	}
	for i := range misses {
		m := &misses[i]
		m.to = 0
		if e := c.find(m.key); e != nil {
			m.from, m.to = binary.LittleEndian.Uint32(e.value[:]), binary.LittleEndian.Uint32(e.value[4:])
			touched += uint64(c.spill[m.from])
		}
	}
	for i := range misses {
		m := &misses[i]
		if word := text[m.Start:m.End]; m.Recalled() && len(word) > inlineBytes && string(bytesAfter(c.IDs(m), len(word))) != word {
			m.to = 0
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
	binary.LittleEndian.PutUint64(e.value[:], uint64(at)|uint64(at+len(ids))<<32)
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
