package cache

// watchPieces is how many pieces a reader looks up before it judges a table.
const watchPieces = 1 << 17

// Store remembers the misses that are listed in words and have no Context. Their ids are in
// ids. It does nothing while another goroutine is writing, as the words will come again if
// they matter. The Reader may then be reading a newer table.
func (r *Reader) Store(text string, words, ids []uint32) {
	c, clogged := r.cache, r.isClogged()
	if len(words) == 0 && !clogged || r.table == &noTable && limit() < firstSize || !c.writer.TryLock() {
		return
	}
	defer c.writer.Unlock()
	ids = append(ids, make([]uint32, hitRoom)...)
	for ok := r.renewIf(clogged); ok && len(words) > 0; ok = len(words) > 0 && r.renewIf(true) {
		words = r.table.store(text, r.Misses, words, ids)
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
	r.pieces, r.strays, r.watched = 0, 0, r.table.serial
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
	r.Close()
	r.Open(c)
	return r.table != &noTable
}

// store returns the words that are left when t is full. Room for a hit follows ids.
func (t *table) store(text string, misses []Miss, words, ids []uint32) []uint32 {
	for i, word := range words {
		if t.isFull() {
			return words[i:]
		}
		m := &misses[word]
		k, n := m.key, uint64(m.To-m.From)
		switch id := (*[hitRoom]uint32)(ids[m.From:]); {
		case m.Context != 0:
		case k.hi&tagLong != 0 || int(n)*t.idBytes >= len(value{}):
			t.storeSpilled(k, text[m.Start:m.End], ids[m.From:m.To])
		case t.idBytes == 2: // ids past the count are never used
			t.put(k, t.home(k), pack(id[0], 16, 0)|pack(id[1], 16, 16)|pack(id[2], 16, 32)|pack(id[3], 16, 48),
				pack(id[4], 16, 0)|pack(id[5], 16, 16)|pack(id[6], 16, 32)|n<<56)
		default:
			t.put(k, t.home(k), pack(id[0], 24, 0)|pack(id[1], 24, 24)|pack(id[2], 16, 48),
				pack(id[2]>>16, 8, 0)|pack(id[3], 24, 8)|pack(id[4], 24, 32)|n<<56)
		}
	}
	return nil
}

func pack(id uint32, bits, at uint) uint64 { return uint64(id) & (1<<bits - 1) << at }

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
