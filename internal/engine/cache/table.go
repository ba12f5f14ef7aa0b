package cache

import (
	"encoding/binary"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/tokgen/tokgen/internal/format"
)

const (
	inlineBytes = format.ShortBytes
	// LineBytes is the size of a line.
	LineBytes = 64
	// reach is how many lines from its home on may hold a word. It bounds the cost of
	// words that were made to collide.
	reach = 4
	// stripes is how many counters of readers a table has, so that cores seldom share one.
	stripes = 16
	// hugePage is the size from which a table takes its memory straight from the system.
	hugePage = 2 << 20
)

// A key is a short word's format.Key, or has one of the tags below in its top byte. The probe
// gives a long word bit 4 there, which no entry has.
type key struct{ lo, hi uint64 }

const (
	tagShift   = 56
	tagSpilled = 0x40 << tagShift // added to a key whose word is long or has too many ids
	tagLong    = 0x20 << tagShift // lo is a hash of the word, and hi holds its length
)

// The multipliers of a key's four 32-bit parts. Vector units have no wider product.
const (
	Mul0 = 0x9E3779B1
	Mul1 = 0x85EBCA77
	Mul2 = 0xC2B2AE3D
	Mul3 = 0x27D4EB2F
)

func (k key) hash() uint32 {
	return uint32(k.lo)*Mul0 + uint32(k.lo>>32)*Mul1 + uint32(k.hi)*Mul2 + uint32(k.hi&^tagSpilled>>32)*Mul3
}

// A value is ids of idBytes each and their count in the last byte. For a word in the spill
// area it is two uint32: its record's distance from the area's end, and the number of its ids.
type value [16]byte

// A line has two entries, which fill in order. The hi of a key is written last and read first.
type line struct {
	keys   [2]key
	values [2]value
}

type table struct {
	lines   []line // a power of two of homes, then reach more
	shift   uint64 // a word's home is its hash >> shift
	idBytes int
	spill   []uint32
	size    int // in bytes
	serial  uint64

	readers [stripes]struct {
		_ [LineBytes - 8]byte
		atomic.Int64
	}
	retired, freed atomic.Bool
	mapping        []byte // nil on the Go heap

	words, used int // entries, and elements of spill; for the writer alone
}

// noTable stands in for the table of a cache that has none.
var noTable = table{lines: []line{reach: {}}, shift: 32, idBytes: 3}

var tables atomic.Uint64

// newTable gives half of size, a power of two, to the lines and the rest to the spill area.
func newTable(size, idBytes int) *table {
	homes := size / 2 / LineBytes
	t := &table{shift: uint64(33 - bits.Len(uint(homes))), idBytes: idBytes, size: size, serial: tables.Add(1)}
	var block []byte
	if size >= hugePage {
		t.mapping, block = mapBlock(size)
	}
	if block == nil {
		block = make([]byte, size)
	}
	spill := block[(homes+reach)*LineBytes:]
	// Safe because block is aligned to a line, both parts lie within it, and neither holds pointers.
	t.lines = unsafe.Slice((*line)(unsafe.Pointer(&block[0])), homes+reach)
	t.spill = unsafe.Slice((*uint32)(unsafe.Pointer(&spill[0])), len(spill)/4)
	return t
}

func (t *table) home(k key) uint32 { return uint32(uint64(k.hash()) >> (t.shift & 63)) }

// find returns k's value, or nil, and whether that points into the spill area.
func (t *table) find(k key, home uint32) (v *value, spilled bool) {
	lines := (*[reach]line)(t.lines[home:])
	for i := range lines {
		l := &lines[i]
		if hi := acquire(&l.keys[0].hi); hi&^tagSpilled == k.hi && l.keys[0].lo == k.lo {
			return &l.values[0], hi&tagSpilled != 0
		}
		hi := acquire(&l.keys[1].hi)
		if hi == 0 {
			break
		}
		if hi&^tagSpilled == k.hi && l.keys[1].lo == k.lo {
			return &l.values[1], hi&tagSpilled != 0
		}
	}
	return nil, false
}

// put adds an entry, unless k has one or there is no place for it.
func (t *table) put(k key, home uint32, lo, hi uint64) bool {
	lines := (*[reach]line)(t.lines[home:])
	for i := range lines {
		l := &lines[i]
		if l.keys[0] == k || l.keys[1] == k {
			break
		}
		if l.keys[1].hi == 0 {
			way := (l.keys[0].hi | -l.keys[0].hi) >> 63
			binary.LittleEndian.PutUint64(l.values[way][:], lo)
			binary.LittleEndian.PutUint64(l.values[way][8:], hi)
			l.keys[way].lo = k.lo
			publish(&l.keys[way].hi, k.hi)
			t.words++
			return true
		}
	}
	return false
}

// isFull reports whether more words would too often lie outside their home.
func (t *table) isFull() bool {
	return t.words >= len(t.lines)*5/4 || t.used+2*maxRecord > len(t.spill)
}

// copyFrom adds the entries of a smaller table. An entry at home there finds its home here.
func (t *table) copyFrom(old *table) {
	t.used = copy(t.spill[len(t.spill)-old.used:], old.spill[len(old.spill)-old.used:])
	le := binary.LittleEndian
	for i := range old.lines {
		l := &old.lines[i]
		for way := range l.keys {
			if k := l.keys[way]; k.hi != 0 {
				t.put(k, t.home(k), le.Uint64(l.values[way][:]), le.Uint64(l.values[way][8:]))
			}
		}
	}
}

// leave ends a reader's use of t.
func (t *table) leave(stripe int) {
	if t.readers[stripe].Add(-1) == 0 && t.retired.Load() {
		t.retire()
	}
}

// retire frees a table that is no longer current, or leaves that to its last reader.
func (t *table) retire() {
	t.retired.Store(true)
	for i := range t.readers {
		if t.readers[i].Load() != 0 {
			return
		}
	}
	if t.freed.CompareAndSwap(false, true) {
		mapping := t.mapping
		t.lines, t.spill = nil, nil // no pointer may outlive the mapping
		t.mapping = nil
		unmap(mapping)
		budget.held.Add(-int64(t.size))
	}
}
