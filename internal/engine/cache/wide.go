package cache

import (
	"encoding/binary"
	"slices"
	"sync/atomic"
	"unsafe"
)

// A word of 16 to 31 bytes with few ids, as most of Russian is, has a whole line to itself, so that
// it too costs one wait for memory. It has only one place; if that is taken it is spilled.
const (
	wideBytes = 31
	// wideRoom is how many ids a kernel may store for a word, however many it has.
	wideRoom = 16
	// wideBatch bounds one call of a kernel.
	wideBatch = 128
)

// A wideKey is a word's bytes, padded with zeros, and then its length.
type wideKey [wideBytes + 1]byte

type wideLine struct {
	key   wideKey
	ids   [28]byte      // uint16 if the table's ids have two bytes, else uint32
	count atomic.Uint32 // claimed first, written last and read first
}

const wideClaimed = 1 << 31

// wideIDs returns how many ids a line holds.
func (t *table) wideIDs() int {
	if t.idBytes == 2 {
		return len(wideLine{}.ids) / 2
	}
	return len(wideLine{}.ids) / 4
}

// written returns the number of l's ids, which is zero until it is finished.
func (l *wideLine) written() int { return int(l.count.Load() &^ wideClaimed) }

func (l *wideLine) appendIDs(dst []uint32, n, idBytes int) []uint32 {
	for i := range n {
		if idBytes == 2 {
			dst = append(dst, uint32(binary.LittleEndian.Uint16(l.ids[2*i:])))
		} else {
			dst = append(dst, binary.LittleEndian.Uint32(l.ids[4*i:]))
		}
	}
	return dst
}

func isWide(bytes int) bool { return bytes > inlineBytes && bytes <= wideBytes }

func wideKeyOf(word string) (k wideKey) {
	k[wideBytes] = byte(copy(k[:], word))
	return k
}

// The multipliers of the second half of a wide key. The first has those of any key.
const (
	Mul4 = 0x165667B1
	Mul5 = 0xD3A2646D
	Mul6 = 0xFD7046C5
	Mul7 = 0xB55A4F09
)

func (t *table) wideHome(k *wideKey) int {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(k[4*i:]) }
	h := part(0)*Mul0 + part(1)*Mul1 + part(2)*Mul2 + part(3)*Mul3
	h += part(4)*Mul4 + part(5)*Mul5 + part(6)*Mul6 + part(7)*Mul7
	return int(uint64(h) * uint64(len(t.wide)) >> 32)
}

// recallWide sets IDs to those of the misses that have a wide line, and rest to the others.
func (r *Reader) recallWide(text string) {
	r.IDs = r.IDs[:0]
	r.rest = slices.Grow(r.rest[:0], len(r.Misses))
	for first := 0; first < len(r.Misses); first += wideBatch {
		last := min(first+wideBatch, len(r.Misses))
		r.IDs = slices.Grow(r.IDs, (last-first)*wideRoom)
		r.probeWide(text, first, last)
	}
}

// probeWidePortable is the kernels' twin.
func (r *Reader) probeWidePortable(text string, first, last int) {
	t := r.table
	for i := first; i < last; i++ {
		m := &r.Misses[i]
		if word := text[m.Start:m.End]; isWide(len(word)) {
			k := wideKeyOf(word)
			l := &t.wide[t.wideHome(&k)]
			if n := l.written(); n > 0 && l.key == k {
				m.From, m.To = uint32(len(r.IDs)), uint32(len(r.IDs)+n)
				m.Context = 0
				r.IDs = l.appendIDs(r.IDs, n, t.idBytes)
				continue
			}
		}
		r.rest = append(r.rest, uint32(i))
	}
}

// putLong is put for a word that is too long for a key.
func (t *table) putLong(k key, word []byte, ids []uint32) int {
	if !isWide(len(word)) || len(ids) == 0 || len(ids) > t.wideIDs() {
		return t.putSpilled(k, word, ids)
	}
	// Safe because the string is dropped at once.
	wide := wideKeyOf(unsafe.String(&word[0], len(word)))
	home := t.wideHome(&wide)
	l := &t.wide[home]
	if l.written() > 0 && l.key == wide {
		return present
	}
	if !l.count.CompareAndSwap(0, wideClaimed) {
		return t.putSpilled(k, word, ids)
	}
	l.key = wide
	for i, id := range ids {
		if t.idBytes == 2 {
			binary.LittleEndian.PutUint16(l.ids[2*i:], uint16(id))
		} else {
			binary.LittleEndian.PutUint32(l.ids[4*i:], id)
		}
	}
	l.count.Store(uint32(len(ids)))
	return 2*len(t.lines) + home
}
