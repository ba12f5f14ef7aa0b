package cache

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// DefaultLimit is the limit until SetLimit is called.
	DefaultLimit = 64 << 20
	// firstSize is small, so that a program that encodes one sentence pays for no more.
	firstSize = 64 << 10
	// MaxSize is the most that one cache uses.
	MaxSize = 512 << 20
)

// budget shares the limit among the caches of the process.
var budget struct {
	held  atomic.Int64 // by all tables, those that are retired and still read included
	extra atomic.Int64 // the limit less DefaultLimit, so that this needs no set-up

	sync.Mutex          // for the rest, and for changing a cache's table
	caches     []*Cache // those that have a table
}

func limit() int64 { return budget.extra.Load() + DefaultLimit }

// Held returns the bytes that all caches hold.
func Held() int { return int(budget.held.Load()) }

// SetLimit bounds Held, and returns the bound before. It drops the largest tables until the
// others fit. One that a call is reading goes when that call moves on.
func SetLimit(bytes int) int {
	budget.Lock()
	defer budget.Unlock()
	before := limit()
	budget.extra.Store(int64(max(bytes, 0)) - DefaultLimit)
	makeRoom(0, 0)
	return int(before)
}

// Close gives back the cache's memory.
func (c *Cache) Close() {
	budget.Lock()
	defer budget.Unlock()
	c.replace(nil)
}

func (c *Cache) size() int {
	if t := c.current.Load(); t != nil {
		return t.size
	}
	return 0
}

func (c *Cache) replace(t *table) {
	if i := slices.Index(budget.caches, c); i >= 0 {
		budget.caches = slices.Delete(budget.caches, i, i+1)
	}
	if t != nil {
		budget.caches = append(budget.caches, c)
	}
	if old := c.current.Swap(t); old != nil {
		old.retire()
	}
}

// makeRoom drops tables of over spared bytes, the largest first, until need more would fit.
func makeRoom(need, spared int) {
	for len(budget.caches) > 0 {
		total, largest := int64(need), budget.caches[0]
		for _, c := range budget.caches {
			total += int64(c.size())
			if c.size() > largest.size() {
				largest = c
			}
		}
		if total <= limit() || largest.size() <= spared {
			return
		}
		largest.replace(nil)
	}
}

// retiredBytes returns the size of the tables that have been replaced, and are still read.
func retiredBytes() int64 {
	retired := budget.held.Load()
	for _, c := range budget.caches {
		retired -= int64(c.size())
	}
	return retired
}

// notYet is the size of a table that must wait for the readers of retired ones. Making do with a
// small one would only have it replaced again at once, and stalled readers should not use up the limit.
const notYet = -1

// reserve takes from the budget for the table that follows c's, and returns its size or zero,
// and whether that is the most that c may have.
// The caches that have outgrown their first table share the limit equally, but none takes
// over half: a table is built while the one before it is still read.
func (c *Cache) reserve() (size int, final bool) {
	budget.Lock()
	defer budget.Unlock()
	sharers := int64(1)
	for _, other := range budget.caches {
		if other != c && other.size() > firstSize {
			sharers++
		}
	}
	share := max(1<<bits.Len64(uint64(min(limit()/max(sharers, 2), int64(c.most))))/2, firstSize)
	size = 2 * c.size()
	switch {
	case size == 0:
		size = firstSize
	case size <= hugePage:
		size = hugePage
	}
	size = min(size, share)
	makeRoom(size, share)
	if c.size() > 0 && budget.held.Load()+int64(size) > limit()/4*3 && retiredBytes() > 0 {
		return notYet, false
	}
	for ; size >= firstSize; size /= 2 {
		if budget.held.Load()+int64(size) <= limit() {
			budget.held.Add(int64(size))
			return size, size == share
		}
	}
	return 0, false
}
