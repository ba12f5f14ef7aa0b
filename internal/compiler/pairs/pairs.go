// Package pairs has a map from two ids. Planning and training spend most of their time in one,
// and Go's own takes two trips to memory where this takes one.
package pairs

import (
	"math/bits"

	"github.com/tokgen/tokgen/internal/format"
)

// A Key orders pairs by their left id, and then by their right.
type Key uint64

// Of returns a pair's key.
func Of(left, right uint32) Key { return Key(left)<<32 | Key(right) }

// A Map grows as need be. It is safe for concurrent readers.
type Map[V any] struct {
	slots []slot[V]
	used  int
}

type slot[V any] struct {
	key   Key // plus one
	value V
}

// New returns a map with room for n pairs.
func New[V any](n int) *Map[V] { return &Map[V]{slots: make([]slot[V], 2<<bits.Len(uint(n*3/4)))} }

func (m *Map[V]) find(key Key) *slot[V] {
	for i := uint64(key) * format.Mul1 >> 34; ; i++ {
		if s := &m.slots[i&uint64(len(m.slots)-1)]; s.key == key+1 || s.key == 0 {
			return s
		}
	}
}

// Get returns a pair's value, or zero.
func (m *Map[V]) Get(key Key) V { return m.find(key).value }

// Put returns where a pair's value is, until the next Put.
func (m *Map[V]) Put(key Key) *V {
	if m.used >= len(m.slots)*2/3 {
		m.grow()
	}
	s := m.find(key)
	if s.key == 0 {
		s.key = key + 1
		m.used++
	}
	return &s.value
}

func (m *Map[V]) grow() {
	old := m.slots
	m.slots = make([]slot[V], 2*len(old))
	for _, s := range old {
		if s.key != 0 {
			*m.find(s.key - 1) = s
		}
	}
}
