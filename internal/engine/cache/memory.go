package cache

import "unsafe"

// hugePage is the size from which a lasting cache asks the system for its memory.
const hugePage = 2 << 20

// memory is where a cache's table and spill area live.
type memory struct {
	lasting bool
	mapping []byte // nil on the Go heap
}

// allocate returns a zeroed table and an empty spill area of half its size.
func (m *memory) allocate(entries int) ([]entry, []uint32) {
	size, spill := entries*entryBytes, entries*entryBytes/2/4
	m.mapping = nil
	if m.lasting && size >= hugePage {
		var block []byte
		if m.mapping, block = mapHuge(size, 4*spill); block != nil {
			// Safe because block is aligned and has room for both, and neither holds pointers.
			return unsafe.Slice((*entry)(unsafe.Pointer(&block[0])), entries),
				unsafe.Slice((*uint32)(unsafe.Pointer(&block[size])), spill)[:0]
		}
	}
	return make([]entry, entries), make([]uint32, 0, spill)
}

func (m *memory) free() {
	if m.mapping != nil {
		unmap(m.mapping)
	}
}

// HasGrown reports whether the cache holds memory that it has outgrown.
func (c *Cache) HasGrown() bool { return len(c.outgrown) > 0 }

// FreeOutgrown gives that memory back. No result of IDs may be left in any variable.
func (c *Cache) FreeOutgrown() {
	for _, m := range c.outgrown {
		m.free()
	}
	c.outgrown = nil
}

// Close gives back a lasting cache's memory. The cache must not be used again.
func (c *Cache) Close() { c.memory.free() }
