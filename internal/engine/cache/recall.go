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

// A record is where the spill area has the ids of a miss, and then the bytes of a long one.
type record struct{ miss, at, ids uint32 }

// recall looks further for the words that the probe missed. It sets IDs to those of the words that
// it finds, and Unknown to the others, in order. Each loop leaves loads in flight for the next.
func (r *Reader) recall(text string) {
	r.recallWide(text)
	t, misses := r.table, r.Misses
	for _, i := range r.rest {
		m := &misses[i]
		start, end := m.Start, m.End
		k := shortKey(text, start, end-start)
		if end-start > inlineBytes {
			k = longKey(text, start, end)
		}
		m.key.lo, m.key.hi = k.lo, k.hi
		m.home = t.home(k)
		m.Context = 0
	}
	var touched uint64
	for _, i := range r.rest {
		touched += acquire(&t.lines[misses[i].home].keys[0].hi)
	}
	r.findAll()
	for _, rec := range r.records {
		last := rec.at + rec.ids - 1
		if m := &misses[rec.miss]; m.End-m.Start > inlineBytes {
			last += (m.End - m.Start + 3) / 4
		}
		touched += uint64(t.spill[rec.at] + t.spill[last])
	}
	r.touched = touched
	r.readRecords(text)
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

// findAll takes the ids of the misses that lie outside their home, and lists those that have a record.
func (r *Reader) findAll() {
	t, misses := r.table, r.Misses
	ids := r.IDs
	unknown := r.Unknown[:0]
	records := r.records[:0]
	for _, i := range r.rest {
		m := &misses[i]
		switch v, spilled := t.find(m.key, m.home); {
		case v == nil:
			unknown = append(unknown, i)
		case spilled:
			records = append(records, record{i, binary.LittleEndian.Uint32(v[:]), binary.LittleEndian.Uint32(v[4:])})
		default:
			ids = slices.Grow(ids, hitRoom)
			n := v.unpack((*[hitRoom]uint32)(ids[len(ids):cap(ids)]), t.idBytes)
			m.From, m.To = uint32(len(ids)), uint32(len(ids)+n)
			ids = ids[:len(ids)+n]
			r.strays++
		}
	}
	r.IDs = ids
	r.Unknown = unknown
	r.records = records
}

func (r *Reader) readRecords(text string) {
	ids := r.IDs
	sorted := len(r.Unknown)
	for _, rec := range r.records {
		m := &r.Misses[rec.miss]
		stored := r.table.spill[rec.at:][:rec.ids]
		if word := text[m.Start:m.End]; len(word) > inlineBytes && string(bytesAfter(stored, len(word))) != word {
			r.Unknown = append(r.Unknown, rec.miss)
			continue
		}
		m.From, m.To = uint32(len(ids)), uint32(len(ids)+len(stored))
		ids = AppendFew(ids, readable(stored))
	}
	r.IDs = ids
	if len(r.Unknown) > sorted {
		slices.Sort(r.Unknown)
	}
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
