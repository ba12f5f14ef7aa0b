package cache

import (
	"encoding/binary"
	"time"
	"unsafe"
)

// keptRenewals is how many renewals in a row keep the early words. Then the cache starts empty, so
// that words which are no longer used do not stay for ever.
const keptRenewals = 4

// renew gives c a larger table with the words of old, or else one with its early words unless
// forget is set, or none. The caller holds c.renewing and reads old. The others go on with old meanwhile.
func (c *Cache) renew(old *table, forget bool) {
	start := time.Now()
	defer func() { totals.renewing.Add(int64(time.Since(start))) }()

	size, final := c.reserve()
	if size == 0 {
		c.install(nil)
		return
	}
	spillShift, wideEighths := old.nextShares()
	t := newTable(size, spillShift, wideEighths, c.idBytes)
	t.final = final
	if size <= old.size {
		if !forget && old.renewals < keptRenewals {
			t.renewals = old.renewals + 1
			t.copyFrom(old, true)
		}
		c.install(t)
		return
	}
	copied := old.words.Load()
	t.copyFrom(old, false)
	t.readers[0].Add(1) // once it is installed, SetLimit may drop it
	defer t.leave(0)
	c.install(t)
	if old.words.Load() != copied {
		t.copyFrom(old, false) // what the others have stored behind the first pass
	}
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
	var wides int64
	for i := range t.wide {
		wides += int64(min(t.wide[i].count.Load(), 1))
	}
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
	allEarly := old.size <= t.size/4
	var words int64
	note := func(entry int, early bool) {
		if entry >= 0 {
			words++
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
