package cache

import (
	"encoding/binary"
	"time"
	"unsafe"
)

// keptRenewals is how many renewals in a row keep the early words. Then the cache starts empty, so
// that words which are no longer used do not stay for ever.
const keptRenewals = 4

// renew replaces old, unless another goroutine has or is about to. The next table is larger and gets
// old's words, or else gets its early words unless forget is set. It is in use before it is filled,
// so that the others can go on storing. The caller reads old.
func (c *Cache) renew(old *table, forget bool) {
	t := c.begin(old)
	if t == nil {
		return
	}
	defer t.leave(0)
	t.populate()
	switch {
	case t.size > old.size:
		t.copyFrom(old, false)
	case !forget && t.renewals > 0:
		t.copyFrom(old, true)
	}
}

// begin installs an empty table in place of old, if it can, and returns it pinned.
func (c *Cache) begin(old *table) *table {
	spillShift, wideEighths := old.nextShares()
	if !c.renewing.TryLock() {
		return nil
	}
	defer c.renewing.Unlock()
	if current := c.current.Load(); current != nil && current != old {
		return nil
	}
	start := time.Now()
	defer func() { totals.renewing.Add(int64(time.Since(start))) }()

	size, final := c.reserve()
	if size == notYet {
		return nil
	}
	if size == 0 {
		c.install(nil)
		return nil
	}
	t := newTable(size, spillShift, wideEighths, c.idBytes)
	t.final = final
	if size <= old.size && old.renewals < keptRenewals {
		t.renewals = old.renewals + 1
	}
	t.readers[0].Add(1)
	c.install(t)
	return t
}

func (c *Cache) install(t *table) {
	budget.Lock()
	defer budget.Unlock()
	c.replace(t)
	makeRoom(0, 0) // the limit may have fallen meanwhile
}

// nextShares gives the next table the least wide lines and spill area that would do for words like t's.
func (t *table) nextShares() (spillShift, wideEighths int) {
	words := t.words.Load()
	if words == 0 {
		return 1, 4
	}
	const sample = 1024
	var wides int64
	for i := range min(len(t.wide), sample) {
		wides += int64(min(t.wide[i].count.Load(), 1))
	}
	wides = min(wides*int64(max(len(t.wide), sample))/sample, words)
	lines := (words - wides) * LineBytes * 2
	wide, spill := wides*LineBytes*3, 8*t.used.Load()
	spillShift = 1
	for spillShift < 4 && (wide+spill)<<(spillShift+1) < lines+wide+spill {
		spillShift++
	}
	return spillShift, int(min(max(8*wide/(wide+spill+1), 1), 6))
}

// copyFrom adds old's entries, or only its early ones.
func (t *table) copyFrom(old *table, onlyEarly bool) {
	// They are all early if they fill at most a quarter of the largest table.
	allEarly := old.size <= t.size/4 || old.size < t.size && !t.final
	var words int64
	note := func(entry int, early bool) {
		if entry >= 0 {
			words++
			if words == 1024 {
				t.words.Add(words)
				words = 0
			}
			if early {
				t.setEarly(entry)
			}
		}
	}
	for i := range old.lines {
		l := &old.lines[i]
		for way := range l.keys {
			hi := acquire(&l.keys[way].hi)
			if hi&^tagClaimed == 0 {
				continue
			}
			if early := allEarly || old.isEarly(2*i+way); early || !onlyEarly {
				note(t.copyEntry(old, key{l.keys[way].lo, hi}, &l.values[way]), early)
			}
		}
	}
	for i := range old.wide {
		l := &old.wide[i]
		if l.written() == 0 {
			continue
		}
		if early := allEarly || old.isEarly(2*len(old.lines)+i); early || !onlyEarly {
			note(t.copyWide(l), early)
		}
	}
	t.words.Add(words)
}

func (t *table) copyWide(l *wideLine) int {
	var ids [wideRoom]uint32
	word := l.key[:l.key[wideBytes]]
	// Safe because a finished line never changes.
	k := longKey(unsafe.String(&word[0], len(word)), 0, uint32(len(word)))
	return t.putLong(k, word, l.appendIDs(ids[:0], l.written(), t.idBytes))
}

func (t *table) copyEntry(old *table, k key, v *value) int {
	le := binary.LittleEndian
	if k.hi&tagSpilled == 0 {
		return t.put(k, t.home(k), le.Uint64(v[:]), le.Uint64(v[8:]))
	}
	k.hi &^= tagSpilled
	if known, _ := t.find(k, t.home(k)); known != nil {
		return present
	}
	ids := old.spill[le.Uint32(v[:]):][:le.Uint32(v[4:])]
	var word []byte
	if k.hi&tagLong != 0 {
		word = bytesAfter(ids, int(uint32(k.hi)))
	}
	return t.putLong(k, word, ids)
}

func (t *table) isEarly(entry int) bool { return t.early[entry/32].Load()>>(entry%32)&1 != 0 }

func (t *table) setEarly(entry int) { t.early[entry/32].Or(1 << (entry % 32)) }
