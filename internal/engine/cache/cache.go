// Package cache remembers the ids of the words that a model has seen, for all goroutines.
//
// An entry is written once and never changes, so readers take no lock, and a writer claims its
// place in one atomic step. A table that is full gives way to a larger one or, at the limit
// (budget.go), to one with only the words that came first (renew.go).
//
// A word of up to 15 bytes with few ids lies wholly in its entry, so that one line of the
// processor's cache answers for it (probe.go). One of up to 31 bytes has a line of its own
// (wide.go). Any other has an entry that points into the spill area (recall.go).
package cache

import (
	"sync"
	"sync/atomic"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

// A Cache belongs to one model.
type Cache struct {
	current atomic.Pointer[table] // nil if it has none
	idBytes int
	most    int

	_        [64]byte // its lock would take the fields above away from readers
	renewing sync.Mutex
}

// New returns a cache for ids below size. It never holds more than most bytes.
func New(size, most int) *Cache {
	if size <= 1<<16 {
		return &Cache{idBytes: 2, most: most}
	}
	return &Cache{idBytes: 3, most: most}
}

// A Reader is one goroutine's view of a cache. It gathers pieces in any number of calls of Probe,
// and then Resolve deals with all that missed at once, so that their waits for memory overlap.
type Reader struct {
	Hits    []uint32 // the ids of the pieces that their home line answered for
	Misses  []Miss   // the other pieces
	IDs     []uint32 // those of Misses
	Unknown []uint32 // indexes into Misses, of the words that the cache does not hold

	cache  *Cache
	table  *table
	stripe int  // which of a table's counters it uses, from one
	large  bool // the last table had outgrown the first

	// keys and homes carry pieces from the first loop of a probe to the second.
	keys     [probePieces]key
	homes    [probePieces + Lead]uint64
	wideKeys [wideBatch]wideKey //nolint:unused // the kernels use it
	rest     []uint32           // the misses that have no wide line
	records  []record           // that recall has to read
	touched  uint64             // keeps loads alive that are made only to fill the processor's caches

	offered, lost int64 // words since the last report
	early         bool  // the table was nearly empty then

	// Of the pieces since watched was last emptied, how many lay outside their home.
	pieces, strays int
	watched        uint64 // a table's serial
}

// A Source makes the ids that a cache lacks.
type Source interface {
	// Encode appends the ids of each of r.Unknown to r.IDs, and sets the miss's From, To and
	// Context. It may drop from r.Unknown the words that need not be stored.
	Encode(r *Reader, text string)
}

// Probe appends to Hits and Misses, for pieces of text[base:]. Their offsets count from there.
// Padding readable bytes must follow text.
func (r *Reader) Probe(c *Cache, text string, base uint32, starts, ends []uint32) {
	r.pin(c)
	defer r.unpin()
	first := len(r.Misses)
	r.probeAll(text[base:], starts, ends)
	for i := first; i < len(r.Misses); i++ {
		m := &r.Misses[i]
		m.Start, m.End = base+starts[m.doubled/2], base+ends[m.doubled/2]
	}
}

// Resolve finds the ids of Misses: further in the cache, or else from source, whose answers it
// stores. text starts with all that was given to Probe.
func (r *Reader) Resolve(c *Cache, text string, source Source) {
	r.pin(c)
	defer r.unpin()
	r.recall(text)
	if len(r.Unknown) > 0 {
		source.Encode(r, text)
	}
	r.IDs = stage.Grow(r.IDs, Few)
	r.store(text)
	r.large = r.table.size >= hugePage
}

// Reset forgets the pieces.
func (r *Reader) Reset() {
	r.Hits = r.Hits[:0]
	r.Misses = r.Misses[:0]
}

// IsWarm reports whether the cache holds so many words that few new ones are a single token. It is
// for a Source to ask.
func (r *Reader) IsWarm() bool { return r.table.words.Load() > 50_000 }

// IsLarge reports whether the cache had seen enough words to outgrow its first table, at the last miss.
func (r *Reader) IsLarge() bool { return r.large }

var readers atomic.Uint32

// pin starts to read c. The table that it has now stays in memory until unpin.
func (r *Reader) pin(c *Cache) {
	if r.stripe == 0 {
		r.stripe = 1 + int(readers.Add(1)%stripes)
	}
	r.cache = c
	for {
		t := c.current.Load()
		if t == nil {
			r.table = &noTable
			return
		}
		t.readers[r.stripe-1].Add(1)
		if c.current.Load() == t {
			r.table = t
			return
		}
		t.leave(r.stripe - 1)
	}
}

func (r *Reader) unpin() {
	if r.table != &noTable {
		r.table.leave(r.stripe - 1)
	}
	r.cache = nil
	r.table = nil
}
