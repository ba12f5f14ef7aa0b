package cache

import "unsafe"

const (
	// watchPieces is how many pieces a reader looks up before it judges a table.
	watchPieces = 1 << 17
	// reportWords is how many words a reader stores before it adds them to the shared counts.
	reportWords = 32
)

// store remembers the Unknown words that have no Context. It may leave r on a newer table.
func (r *Reader) store(text string) {
	r.judge()
	if len(r.Unknown) == 0 || r.table == &noTable && limit() < firstSize {
		return
	}
	if r.table == &noTable || r.table != r.cache.current.Load() {
		r.renew(false)
	}
	ids := r.IDs[:len(r.IDs)+hitRoom]
	for _, word := range r.Unknown {
		m := &r.Misses[word]
		if m.Context != 0 {
			continue
		}
		entry := noPlace
		if r.table != &noTable {
			entry = r.table.store(text, m, ids)
		}
		switch {
		case entry == noPlace:
			r.lost++
		case entry == present:
			continue
		case r.early:
			r.table.setEarly(entry)
		}
		r.offered++
		if r.offered == reportWords {
			r.report()
		}
	}
}

// report counts the words that r has stored, and renews a table that is full.
func (r *Reader) report() {
	totals.offered.Add(r.offered)
	if r.lost > 0 {
		totals.lost.Add(r.lost)
	}
	if t := r.table; t != &noTable {
		t.words.Add(r.offered - r.lost)
		if t.isSpent() || t.retired.Load() {
			r.renew(false)
		}
	}
	r.offered, r.lost = 0, 0
	r.early = r.table.words.Load() < r.table.capacity()/4
}

// renew moves to the cache's current table, after replacing it if it is the one in use or there is
// none. While another goroutine does that, r stays with the table that there is.
func (r *Reader) renew(forget bool) {
	c := r.cache
	if current := c.current.Load(); current == nil || current == r.table {
		c.renew(r.table, forget)
	}
	r.unpin()
	r.pin(c)
}

// judge renews a table in which the words in use now lie outside their homes too often. Where it
// cannot grow, that happens when words that are no longer used, such as a flood of random ones,
// came first.
func (r *Reader) judge() {
	t := r.table
	if r.watched == t.serial {
		if r.pieces < watchPieces || t == &noTable {
			return
		}
		t.strays.Add(int64(r.strays))
		if clogged := r.strays > r.pieces/8; clogged || t.isSpent() {
			r.renew(clogged)
		}
	}
	r.pieces, r.strays = 0, 0
	r.watched = r.table.serial
}

// store returns what put does. Room for a hit follows ids.
func (t *table) store(text string, m *Miss, ids []uint32) int {
	n := int(m.To - m.From)
	switch {
	case m.key.hi&tagLong != 0:
		// Safe because the bytes are only read.
		word := unsafe.Slice(unsafe.StringData(text[m.Start:]), m.End-m.Start)
		return t.putLong(m.key, word, ids[m.From:m.To])
	case n*t.idBytes >= len(value{}):
		return t.putSpilled(m.key, nil, ids[m.From:m.To])
	}
	lo, hi := pack((*[hitRoom]uint32)(ids[m.From:]), t.idBytes)
	return t.put(m.key, t.home(m.key), lo, hi|uint64(n)<<56)
}

// pack returns the halves of a value, less its count. Ids past the count are never used.
func pack(ids *[hitRoom]uint32, idBytes int) (lo, hi uint64) {
	if idBytes == 2 {
		lo = field(ids[0], 16, 0) | field(ids[1], 16, 16) | field(ids[2], 16, 32) | field(ids[3], 16, 48)
		hi = field(ids[4], 16, 0) | field(ids[5], 16, 16) | field(ids[6], 16, 32)
		return lo, hi
	}
	lo = field(ids[0], 24, 0) | field(ids[1], 24, 24) | field(ids[2], 16, 48)
	hi = field(ids[2]>>16, 8, 0) | field(ids[3], 24, 8) | field(ids[4], 24, 32)
	return lo, hi
}

// field moves the low bits of id to a place in a uint64.
func field(id uint32, bits, at uint) uint64 { return uint64(id) & (1<<bits - 1) << at }

// putSpilled is put for a word with a record in the spill area: its ids and, if it is long, its
// bytes. One that is too long to be worth it counts as present.
func (t *table) putSpilled(k key, word []byte, ids []uint32) int {
	size := int64(len(ids) + (len(word)+3)/4)
	if len(word) > maxSpilled || size > maxRecord {
		return present
	}
	at := t.used.Add(size) - size
	if at+size >= int64(len(t.spill)) {
		return noPlace
	}
	record := t.spill[at:][:len(ids)]
	copy(record, ids)
	if len(word) > 0 {
		copy(bytesAfter(record, len(word)), word)
	}
	k.hi |= tagSpilled
	return t.put(k, t.home(k), uint64(at)|uint64(len(ids))<<32, 0)
}
