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
	tagClaimed = 0x80 << tagShift // alone: the entry is being written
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
// area it is two uint32: where its record starts, and the number of its ids.
type value [16]byte

// A line has two entries, which fill in order. The hi of a key is claimed first, written last and
// read first.
type line struct {
	keys   [2]key
	values [2]value
}

// A table lies in one block: its lines, wide lines and spill area, and a bit for each entry.
type table struct {
	lines []line // the homes, then reach more
	// A word's home is (hash - hash>>spillShift) >> shift, which leaves the other two their share.
	spillShift, shift uint64
	idBytes           int
	wide              []wideLine
	spill             []uint32
	early             []atomic.Uint32 // the entries that came first, which are mostly the common words
	size              int             // in bytes
	final             bool            // the limit allows no larger one
	serial            uint64
	renewals          int // since the cache last started empty

	readers [stripes]struct {
		_ [LineBytes - 8]byte
		atomic.Int64
	}
	retired, freed atomic.Bool
	mapping        []byte // nil on the Go heap

	_           [LineBytes]byte
	words, used atomic.Int64 // entries, less those that a Reader has yet to report; elements of spill
	strays      atomic.Int64 // look-ups that found a word outside its home
}

// noTable stands in for the table of a cache that has none.
var noTable = table{lines: []line{reach: {}}, wide: []wideLine{{}}, shift: 32, idBytes: 3}

var tables atomic.Uint64

// newTable gives size>>spillShift of size, a power of two, to the wide lines and the spill area, so many
// eighths of that to the former, and the rest to the lines.
func newTable(size, spillShift, wideEighths, idBytes int) *table {
	t := &table{
		spillShift: uint64(spillShift),
		shift:      uint64(33 - bits.Len(uint(size/LineBytes))),
		idBytes:    idBytes,
		size:       size,
		serial:     tables.Add(1),
	}
	lines := (size-size>>spillShift)/LineBytes + reach
	wide := size >> spillShift / 8 * wideEighths / LineBytes
	var block []byte
	if size >= hugePage {
		t.mapping, block = mapBlock(size)
	}
	if block == nil {
		block = make([]byte, size)
	}
	earlyWords := (2*lines + wide + 31) / 32
	spill := block[(lines+wide)*LineBytes : size-4*earlyWords]
	// Safe because block is aligned to a line, the parts lie within it, and none holds pointers.
	t.lines = unsafe.Slice((*line)(unsafe.Pointer(&block[0])), lines)
	t.wide = unsafe.Slice((*wideLine)(unsafe.Pointer(&block[lines*LineBytes])), wide)
	t.spill = unsafe.Slice((*uint32)(unsafe.Pointer(&spill[0])), len(spill)/4)
	t.early = unsafe.Slice((*atomic.Uint32)(unsafe.Pointer(&block[size-4*earlyWords])), earlyWords)
	return t
}

// populate gives memory at once to the lines, all of which will be used.
func (t *table) populate() {
	if t.mapping != nil {
		// Safe because the wide lines follow the others in one block.
		populate(unsafe.Slice((*byte)(unsafe.Pointer(&t.lines[0])), (len(t.lines)+len(t.wide))*LineBytes))
	}
}

func (t *table) home(k key) uint32 {
	h := k.hash()
	return uint32(uint64(h-h>>(t.spillShift&31)) >> (t.shift & 63))
}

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

// The outcomes of put other than an entry's number.
const (
	present = -1
	noPlace = -2
)

// put adds an entry, and returns its number. Any number of goroutines may: one atomic step
// claims a place. Two that race with one word both get an entry, which does no harm.
func (t *table) put(k key, home uint32, lo, hi uint64) int {
	lines := (*[reach]line)(t.lines[home:])
	for i := range lines {
		l := &lines[i]
		first, second := acquire(&l.keys[0].hi), acquire(&l.keys[1].hi)
		if first == k.hi && l.keys[0].lo == k.lo || second == k.hi && l.keys[1].lo == k.lo {
			return present
		}
		if second != 0 {
			continue
		}
		way := (first | -first) >> 63
		if !claim(&l.keys[way].hi) {
			return t.put(k, home, lo, hi)
		}
		binary.LittleEndian.PutUint64(l.values[way][:], lo)
		binary.LittleEndian.PutUint64(l.values[way][8:], hi)
		l.keys[way].lo = k.lo
		publish(&l.keys[way].hi, k.hi)
		return 2*(int(home)+i) + int(way)
	}
	return noPlace
}

// capacity is the most words that do not too often lie outside their home.
func (t *table) capacity() int64 { return int64(len(t.lines)) * 5 / 4 }

// isSpent reports whether t is full or, if it can grow, whether the words outside their homes
// have cost about what a larger table would.
func (t *table) isSpent() bool {
	if t.words.Load() >= t.capacity() || t.used.Load()+2*maxRecord > int64(len(t.spill)) {
		return true
	}
	if t.final || t.words.Load() < int64(len(t.lines)/2) {
		return false
	}
	// A stray costs about as much as making 128 bytes of a table does.
	return t.size <= hugePage || t.strays.Load() > int64(t.size/128)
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
		t.wide, t.early = nil, nil
		t.mapping = nil
		unmap(mapping)
		budget.held.Add(-int64(t.size))
	}
}
