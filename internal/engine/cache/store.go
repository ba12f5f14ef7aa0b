package cache

// watchPieces is how many pieces a reader looks up before it judges a table.
const watchPieces = 1 << 17

// store remembers the Unknown words that have no Context. It does nothing while another goroutine
// is writing, as the words will come again if they matter. It may leave r on a newer table.
func (r *Reader) store(text string) {
	clogged := r.isClogged()
	if len(r.Unknown) == 0 && !clogged {
		return
	}
	if r.table == &noTable && limit() < firstSize {
		return
	}
	c := r.cache
	if !c.writer.TryLock() {
		return
	}
	defer c.writer.Unlock()

	words := r.Unknown
	for spent := clogged; r.renewIf(spent); spent = true {
		words = r.table.store(text, r.Misses, words, r.IDs[:len(r.IDs)+hitRoom])
		if len(words) == 0 {
			return
		}
	}
}

// isClogged reports whether the words in use now lie outside their homes too often. That
// happens when words that are no longer used, such as a flood of random ones, came first.
func (r *Reader) isClogged() bool {
	same := r.watched == r.table.serial
	if same && r.pieces < watchPieces {
		return false
	}
	clogged := same && r.strays > r.pieces/8
	r.pieces, r.strays = 0, 0
	r.watched = r.table.serial
	return clogged
}

// renewIf moves to the cache's current table, and reports whether there is one. If it is still
// the one in use and is spent, it is renewed first.
func (r *Reader) renewIf(spent bool) bool {
	c := r.cache
	switch current := c.current.Load(); {
	case current == nil, current == r.table && spent:
		c.renew(r.table)
	case current == r.table:
		return true
	}
	r.unpin()
	r.pin(c)
	return r.table != &noTable
}

// store returns the words that are left when t is full. Room for a hit follows ids.
func (t *table) store(text string, misses []Miss, words, ids []uint32) []uint32 {
	for i, word := range words {
		if t.isFull() {
			return words[i:]
		}
		m := &misses[word]
		n := int(m.To - m.From)
		switch {
		case m.Context != 0:
		case m.key.hi&tagLong != 0 || n*t.idBytes >= len(value{}):
			t.storeSpilled(m.key, text[m.Start:m.End], ids[m.From:m.To])
		default:
			lo, hi := pack((*[hitRoom]uint32)(ids[m.From:]), t.idBytes)
			t.put(m.key, t.home(m.key), lo, hi|uint64(n)<<56)
		}
	}
	return nil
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

// storeSpilled writes a record, a word's ids and then its bytes, to the spill area. That fills
// from its end, so a reader that runs past a record meets only those that are finished.
func (t *table) storeSpilled(k key, word string, ids []uint32) {
	size := len(ids) + (len(word)+3)/4
	if len(word) > maxSpilled || size > maxRecord {
		return
	}
	k.hi |= tagSpilled
	record := t.spill[len(t.spill)-t.used-size:][:len(ids)]
	copy(record, ids)
	copy(bytesAfter(record, len(word)), word)
	if t.put(k, t.home(k), uint64(t.used+size)|uint64(len(ids))<<32, 0) {
		t.used += size
	}
}
