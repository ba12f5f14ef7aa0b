package cache

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/tokgen/tokgen/internal/format"
)

const (
	// maxSpilled is the longest word worth remembering, in bytes.
	maxSpilled = 512
	// maxRecord is the most that a word's ids and bytes may take of the spill area.
	maxRecord = 2 * maxSpilled
)

// Key returns a missed word's key if it is short, and otherwise a hash of it.
func (m *Miss) Key() format.Key { return format.Key{Lo: m.key.lo, Hi: m.key.hi} }

// Recall looks further for the words that Probe missed. It appends to ids those of the words
// that it finds, and to unknown the indexes of the other misses, in order. Each loop leaves
// loads in flight for the next.
func (r *Reader) Recall(text string, starts, ends, ids, unknown []uint32) (_, _ []uint32) {
	t, misses := r.table, r.Misses
	for i := range misses {
		m := &misses[i]
		start, end := starts[m.Start/2], ends[m.Start/2]
		k := shortKey(text, start, end-start)
		if end-start > inlineBytes {
			k = longKey(text, start, end)
		}
		m.Start, m.End, m.From, m.Context, m.key.lo, m.key.hi = start, end, t.home(k), 0, k.lo, k.hi
	}
	var touched uint64
	for i := range misses {
		touched += acquire(&t.lines[misses[i].From].keys[0].hi)
	}
	ids, unknown = r.findAll(ids, unknown)
	for _, i := range r.spilled {
		m := &misses[i]
		touched += uint64(t.spill[m.From] + t.spill[m.From+m.To+(m.End-m.Start-1)/4])
	}
	r.touched = touched
	return r.readRecords(text, ids, unknown)
}

// longKey hashes a long word's first, middle and last sixteen bytes. If two words agree in
// those and in length, only the first is remembered.
func longKey(text string, start, end uint32) key {
	fold := func(at uint32, seed uint64) uint64 {
		b := sixteen(text, at)
		hi, lo := bits.Mul64(binary.LittleEndian.Uint64(b[:])^seed, binary.LittleEndian.Uint64(b[8:])^format.Mul2)
		return hi ^ lo
	}
	n := end - start
	return key{fold(start, format.Mul1) + fold(start+n/2-8, ^uint64(format.Mul1)) + fold(end-16, format.Mul1>>1), uint64(n) | tagLong}
}

// findAll lists the misses that have a record, with its place in From and To.
func (r *Reader) findAll(ids, unknown []uint32) (_, _ []uint32) {
	t, misses, spilled := r.table, r.Misses, r.spilled[:0]
	for i := range misses {
		m := &misses[i]
		switch v, isSpilled := t.find(m.key, m.From); {
		case v == nil:
			unknown = append(unknown, uint32(i))
		case isSpilled:
			m.From, m.To = uint32(len(t.spill))-binary.LittleEndian.Uint32(v[:]), binary.LittleEndian.Uint32(v[4:])
			spilled = append(spilled, uint32(i))
		default:
			ids, m.From = slices.Grow(ids, hitRoom), uint32(len(ids))
			ids = ids[:len(ids)+v.unpack((*[hitRoom]uint32)(ids[len(ids):cap(ids)]), t.idBytes)]
			m.To = uint32(len(ids))
			r.strays++
		}
	}
	r.spilled = spilled
	return ids, unknown
}

func (r *Reader) readRecords(text string, ids, unknown []uint32) (_, _ []uint32) {
	spill, known := r.table.spill, len(unknown)
	for _, i := range r.spilled {
		m := &r.Misses[i]
		record := spill[m.From:][:m.To]
		if word := text[m.Start:m.End]; len(word) > inlineBytes && string(bytesAfter(record, len(word))) != word {
			unknown = append(unknown, i)
			continue
		}
		m.From, ids = uint32(len(ids)), AppendFew(ids, record)
		m.To = uint32(len(ids))
	}
	if len(unknown) > known {
		slices.Sort(unknown)
	}
	return ids, unknown
}

// bytesAfter returns the n bytes that follow ids in the spill area.
func bytesAfter(ids []uint32, n int) []byte {
	words := ids[len(ids) : len(ids)+(n+3)/4]
	// Safe because words is in bounds, holds no pointers and is at least n bytes long.
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), n)
}

// Few is how many ids AppendFew moves at once.
const Few = 16

// AppendFew is append for a src that is usually short. It may read past src's end, and write
// past the result's.
func AppendFew(dst, src []uint32) []uint32 {
	if len(src) > Few || cap(src) < Few || cap(dst)-len(dst) < Few {
		return append(dst, src...)
	}
	few := [Few]uint32(src[:Few])
	*(*[Few]uint32)(dst[len(dst) : len(dst)+Few]) = few
	return dst[:len(dst)+len(src)]
}
