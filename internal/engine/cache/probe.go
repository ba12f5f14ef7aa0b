package cache

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// Padding is how many readable bytes must follow a text given to the cache.
const Padding = 16

// probePieces bounds one call of the kernel, whose keys then fit the first-level cache.
const probePieces = 256

// A Miss is a piece that has no inline entry.
type Miss struct {
	Start, End uint32
	At         uint32 // how many ids of hits come before it
	Answer     uint32 // for the caller's use
	from, to   uint32 // its ids in the spill area; to is zero if it has none there
	key        key
}

// batch is the memory of a probe. The kernel reads and writes it.
type batch struct {
	hits    []uint32
	misses  []Miss
	slots   [probePieces]slot
	touched uint64 // keeps loads alive that are made only to fill the processor's caches
}

// A slot carries a piece from the first loop of a probe to the second.
type slot struct {
	key  key
	home uint64 // an index into the table, or in the kernel an offset
}

// Probe returns the ids of the pieces that have an inline entry, and lists the others.
// Both are valid until the next Probe.
func (c *Cache) Probe(text string, starts, ends []uint32) (hits []uint32, misses []Miss) {
	b := &c.batch
	b.hits, b.misses = b.hits[:0], b.misses[:0]
	for len(starts) > 0 {
		n := min(len(starts), probePieces)
		// A hit stores eight ids, however many it has.
		b.hits, b.misses = slices.Grow(b.hits, n*inlineIDs+8), slices.Grow(b.misses, n)
		c.probe(text, starts[:n], ends[:n])
		starts, ends = starts[n:], ends[n:]
	}
	return b.hits, b.misses
}

// probePortable is the kernel's twin.
func (c *Cache) probePortable(text string, starts, ends []uint32) {
	b, table := &c.batch, c.table
	slots := b.slots[:len(starts)]
	b.touched = makeKeys(slots, table, c.shift, text, starts, ends)
	hits, at, le := b.hits[:cap(b.hits)], len(b.hits), binary.LittleEndian
	for i := range slots {
		s := &slots[i]
		e := &table[s.home]
		if (e.key.lo^s.key.lo)|(e.key.hi^s.key.hi) != 0 {
			if e = &table[s.home^1]; e.key != s.key {
				b.misses = append(b.misses, Miss{Start: starts[i], End: ends[i], At: uint32(at)})
				continue
			}
		}
		ids := (*[inlineIDs]uint32)(hits[at : at+inlineIDs])
		ids[0], ids[1], ids[2] = le.Uint32(e.value[0:])&0xFFFFFF, le.Uint32(e.value[3:])&0xFFFFFF, le.Uint32(e.value[6:])&0xFFFFFF
		ids[3], ids[4] = le.Uint32(e.value[9:])&0xFFFFFF, le.Uint32(e.value[12:])&0xFFFFFF
		at += int(e.value[15])
	}
	b.hits = hits[:at]
}

// makeKeys fills slots, and then loads each home, so that it is at hand later. The loads
// have a loop of their own, which is short enough for many to be in flight.
func makeKeys(slots []slot, table []entry, shift uint64, text string, starts, ends []uint32) (touched uint64) {
	starts, ends = starts[:len(slots)], ends[:len(slots)]
	for i := range slots {
		k, s := shortKey(text, starts[i], clampLength(ends[i]-starts[i])), &slots[i]
		s.key.lo, s.key.hi, s.home = k.lo, k.hi, k.hash()>>(shift&63)
	}
	for i := range slots {
		touched += table[slots[i].home].key.lo
	}
	return touched
}

// clampLength is min(n, inlineBytes+1) without a branch.
func clampLength(n uint32) uint32 {
	over := int64(n) - (inlineBytes + 1)
	return uint32(inlineBytes + 1 + over&(over>>63))
}

// shortKey returns the key of the n bytes at start, for n up to inlineBytes+1.
func shortKey(text string, start, n uint32) key {
	// Safe because start is within text, and Padding bytes follow text.
	b := (*[16]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), start))
	m := &keyMasks[n&31]
	return key{binary.LittleEndian.Uint64(b[:]) & m.lo, binary.LittleEndian.Uint64(b[8:])&m.hi | m.tag}
}

// keyMasks makes a key from sixteen bytes of text, for each length.
var keyMasks = [32]struct{ lo, hi, tag, _ uint64 }{
	1:  {lo: 1<<8 - 1, tag: 1 << tagShift},
	2:  {lo: 1<<16 - 1, tag: 2 << tagShift},
	3:  {lo: 1<<24 - 1, tag: 3 << tagShift},
	4:  {lo: 1<<32 - 1, tag: 4 << tagShift},
	5:  {lo: 1<<40 - 1, tag: 5 << tagShift},
	6:  {lo: 1<<48 - 1, tag: 6 << tagShift},
	7:  {lo: 1<<56 - 1, tag: 7 << tagShift},
	8:  {lo: 1<<64 - 1, tag: 8 << tagShift},
	9:  {lo: 1<<64 - 1, hi: 1<<8 - 1, tag: 9 << tagShift},
	10: {lo: 1<<64 - 1, hi: 1<<16 - 1, tag: 10 << tagShift},
	11: {lo: 1<<64 - 1, hi: 1<<24 - 1, tag: 11 << tagShift},
	12: {lo: 1<<64 - 1, hi: 1<<32 - 1, tag: 12 << tagShift},
	13: {lo: 1<<64 - 1, hi: 1<<40 - 1, tag: 13 << tagShift},
	14: {lo: 1<<64 - 1, hi: 1<<48 - 1, tag: 14 << tagShift},
	15: {lo: 1<<64 - 1, hi: 1<<56 - 1, tag: 15 << tagShift},
	16: {tag: tagNever},
}
