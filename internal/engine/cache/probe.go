package cache

import (
	"encoding/binary"
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

const (
	// Padding is how many readable bytes must follow a text given to the cache.
	Padding = 32
	// Lead is how many pieces before its turn a kernel prefetches a line: far enough to hide
	// a trip to memory.
	Lead = 64
	// probePieces bounds one call of a kernel, whose keys then fit the first-level cache.
	probePieces = 512
	// hitRoom is how many ids a kernel stores for a piece, however many it has.
	hitRoom = 8
)

// A Miss is a piece whose home line does not hold its ids.
type Miss struct {
	// The probe sets these.
	doubled    uint32 // twice the piece's index, which is what the kernels count
	At         uint32 // how many of Hits come before it
	Start, End uint32 // its bytes in the text

	// recall sets these.
	key  key
	home uint32

	From, To uint32 // its ids in Reader.IDs
	Context  uint32 // the Source's; unless it is zero, the ids are not stored
}

// probeAll appends to Hits and Misses. A small private cache in front of the shared one, or a table of
// the commonest tokens, costs up to 22%.
func (r *Reader) probeAll(text string, starts, ends []uint32) {
	r.pieces += len(starts)
	for first := 0; first < len(starts); first += probePieces {
		last := min(first+probePieces, len(starts))
		r.Hits = stage.Grow(r.Hits, (last-first+3)*hitRoom)
		r.Misses = stage.Grow(r.Misses, last-first)
		r.probe(text, starts[:last], ends[:last], first)
	}
}

// probePortable is the kernels' twin. It takes the pieces from first on.
func (r *Reader) probePortable(text string, starts, ends []uint32, first int) {
	t := r.table
	r.makeKeys(text, starts[first:], ends[first:])
	hits, at := r.Hits[:cap(r.Hits)], len(r.Hits)
	lines := t.lines
	for i := range r.keys[:len(starts)-first] {
		k, l := &r.keys[i], &lines[r.homes[i]]
		v := &l.values[0]
		if acquire(&l.keys[0].hi) != k.hi || l.keys[0].lo != k.lo {
			v = &l.values[1]
			if acquire(&l.keys[1].hi) != k.hi || l.keys[1].lo != k.lo {
				r.Misses = append(r.Misses, Miss{doubled: uint32(2 * (first + i)), At: uint32(at)})
				continue
			}
		}
		at += v.unpack((*[hitRoom]uint32)(hits[at:at+hitRoom]), t.idBytes)
	}
	r.Hits = hits[:at]
}

// unpack returns how many ids it has written.
func (v *value) unpack(ids *[hitRoom]uint32, idBytes int) int {
	mask := uint32(1)<<(8*idBytes&31) - 1
	n := int(v[15])
	first := binary.LittleEndian.Uint64(v[:])
	ids[0], ids[1] = uint32(first)&mask, uint32(first>>(8*idBytes&31))&mask
	for i := 2; i < n; i++ {
		ids[i] = binary.LittleEndian.Uint32(v[i*idBytes:]) & mask
	}
	return n
}

// makeKeys fills keys and homes, and then loads each home, so that it is at hand later. The
// loads have a loop of their own, which is short enough for many to be in flight.
func (r *Reader) makeKeys(text string, starts, ends []uint32) {
	t := r.table
	keys, homes := r.keys[:len(starts)], r.homes[:len(starts)]
	ends = ends[:len(starts)]
	for i, start := range starts {
		over := int64(ends[i]-start) - (inlineBytes + 1)
		k := shortKey(text, start, uint32(inlineBytes+1+over&(over>>63)))
		keys[i].lo, keys[i].hi = k.lo, k.hi
		homes[i] = uint64(t.home(k))
	}
	var touched uint64
	for _, home := range homes {
		touched += acquire(&t.lines[home].keys[0].hi)
	}
	r.touched = touched
}

// sixteen returns the bytes of a text from an offset within it.
func sixteen(text string, at uint32) *[16]byte {
	// Safe because Padding bytes follow the text.
	return (*[16]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))
}

// shortKey returns the key of the n bytes at start, for n up to inlineBytes+1.
func shortKey(text string, start, n uint32) key {
	b, m := sixteen(text, start), &keyMasks[n&31]
	return key{binary.LittleEndian.Uint64(b[:]) & m.lo, binary.LittleEndian.Uint64(b[8:])&m.hi | uint64(n)<<tagShift}
}

// keyMasks keep a word's part of sixteen bytes, for each length.
var keyMasks = [32]key{
	1: {1<<8 - 1, 0}, 2: {1<<16 - 1, 0}, 3: {1<<24 - 1, 0}, 4: {1<<32 - 1, 0},
	5: {1<<40 - 1, 0}, 6: {1<<48 - 1, 0}, 7: {1<<56 - 1, 0}, 8: {1<<64 - 1, 0},
	9: {1<<64 - 1, 1<<8 - 1}, 10: {1<<64 - 1, 1<<16 - 1}, 11: {1<<64 - 1, 1<<24 - 1}, 12: {1<<64 - 1, 1<<32 - 1},
	13: {1<<64 - 1, 1<<40 - 1}, 14: {1<<64 - 1, 1<<48 - 1}, 15: {1<<64 - 1, 1<<56 - 1},
}
