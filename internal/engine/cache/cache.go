// Package cache remembers the ids of the words that a model has seen, for all goroutines.
//
// An entry is written once and never changes, so readers take no lock. A table that is full
// gives way to a larger one or, at the limit, to an empty one (budget.go).
//
// A word of up to 15 bytes with few ids lies wholly in its entry, so that one line of the
// processor's cache answers for it (probe.go). Any other has an entry that points into the
// spill area (recall.go).
package cache

import (
	"sync"
	"sync/atomic"
)

// A Cache belongs to one model.
type Cache struct {
	current atomic.Pointer[table] // nil if it has none
	idBytes int
	most    int

	_      [64]byte // writers would take the fields above away from readers
	writer sync.Mutex
}

// New returns a cache for ids below size. It never holds more than most bytes.
func New(size, most int) *Cache {
	if size <= 1<<16 {
		return &Cache{idBytes: 2, most: most}
	}
	return &Cache{idBytes: 3, most: most}
}

// A Reader is one goroutine's view of a cache. The zero Reader is ready to Open.
type Reader struct {
	Hits   []uint32 // the ids that Probe found
	Misses []Miss   // the pieces that it did not

	cache  *Cache
	table  *table
	stripe int // which of a table's counters it uses, from one

	// keys and homes carry pieces from the first loop of a probe to the second.
	keys    [probePieces]key
	homes   [probePieces + Lead]uint64
	spilled []uint32 // the misses whose records Recall has to read
	touched uint64   // keeps loads alive that are made only to fill the processor's caches

	// Of the pieces since watched was last emptied, how many lay outside their home.
	pieces, strays int
	watched        uint64 // a table's serial
}

var readers atomic.Uint32

// Open starts to read c. The table that it has now stays in memory until Close.
func (r *Reader) Open(c *Cache) {
	if r.stripe == 0 {
		r.stripe = 1 + int(readers.Add(1)%stripes)
	}
	for r.cache = c; ; r.table.leave(r.stripe - 1) {
		if r.table = c.current.Load(); r.table == nil {
			r.table = &noTable
			return
		}
		if r.table.readers[r.stripe-1].Add(1); c.current.Load() == r.table {
			return
		}
	}
}

// Close ends what Open started.
func (r *Reader) Close() {
	if r.table != &noTable {
		r.table.leave(r.stripe - 1)
	}
	r.cache, r.table = nil, nil
}

// IsLarge reports whether the cache has seen enough words to outgrow its first table.
func (r *Reader) IsLarge() bool { return r.table.size >= hugePage }
