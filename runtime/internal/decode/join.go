package decode

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// wide is how many bytes the fast loop copies for every token, whatever its length.
const wide = 16

// join appends the stored texts of ids, and reports whether all ids were known. Unless
// ownsSpare, it leaves the capacity of dst after them untouched.
func (d *Decoder) join(dst []byte, ids []uint32, skipSpecial, ownsSpare bool) ([]byte, bool) {
	j := joiner{d: d, skipSpecial: skipSpecial, known: true}
	var head string
	if d.First != nil {
		head, ids = j.cutFirst(ids)
	}
	if d.Last != nil {
		j.tail, ids = j.cutLast(ids)
	}
	if cap(dst)-len(dst) < len(head)+len(ids) {
		dst = slices.Grow(dst, len(head)+j.size(ids))
	}
	dst = append(dst, head...)

	// What a wide copy writes too much must be overwritten by the tokens after it.
	n := len(ids)
	for after := len(j.tail); !ownsSpare && n > 0 && after < wide; after += len(j.text(ids[n])) {
		n--
	}
	dst = j.appendWide(dst, ids, n)
	for _, id := range ids[n:] {
		dst = append(dst, j.text(id)...)
	}
	return append(dst, j.tail...), j.known
}

// A joiner is the state of one call of join.
type joiner struct {
	d           *Decoder
	skipSpecial bool
	known       bool   // no unknown id was met
	tail        string // what the last token adds, if it is set apart
}

func (j *joiner) keeps(id uint32) bool {
	if j.d.keeps(id, j.skipSpecial) {
		return true
	}
	j.known = j.known && j.d.Knows(id)
	return false
}

func (j *joiner) text(id uint32) string {
	if !j.keeps(id) {
		return ""
	}
	return j.d.Tokens.At(id)
}

func (j *joiner) cutFirst(ids []uint32) (text string, rest []uint32) {
	for i, id := range ids {
		if j.keeps(id) {
			return j.d.firstText(id), ids[i+1:]
		}
	}
	return "", nil
}

func (j *joiner) cutLast(ids []uint32) (text string, rest []uint32) {
	for i, id := range slices.Backward(ids) {
		if j.keeps(id) {
			return j.d.lastText(id), ids[:i]
		}
	}
	return "", nil
}

// plain returns a range of ids that are within the table and are not to be skipped.
func (j *joiner) plain() (from, count uint32) {
	if j.skipSpecial {
		return j.d.PlainFrom, j.d.PlainTo - j.d.PlainFrom
	}
	return 0, uint32(j.d.Tokens.Len())
}

// size returns how many bytes ids and the tail take.
func (j *joiner) size(ids []uint32) int {
	offsets := j.d.Tokens.Offsets.Bytes()
	from, count := j.plain()
	size := len(j.tail)
	for _, id := range ids {
		if id-from < count {
			bounds := binary.LittleEndian.Uint64(offsets[4*id:])
			size += int(uint32(bounds>>32) - uint32(bounds))
		} else {
			size += len(j.text(id))
		}
	}
	return size
}

// appendWide appends the first n of ids. If dst has to grow, it makes room for all.
func (j *joiner) appendWide(dst []byte, ids []uint32, n int) []byte {
	from, count := j.plain()
	for i := 0; i < n; i++ {
		size, done := j.d.copyShort(dst, ids[i:n], from, count)
		dst, i = dst[:size], i+done
		if i == n {
			break
		}
		text := j.text(ids[i])
		if cap(dst)-len(dst) < len(text)+wide {
			dst = slices.Grow(dst, j.size(ids[i:])+wide)
		}
		dst = append(dst, text...)
	}
	return dst
}

// copyShort appends tokens within the capacity of dst, up to the first that is empty,
// longer than wide, or not among the count ids that start at from. It returns the new
// length of dst and the number of tokens.
func (d *Decoder) copyShort(dst []byte, ids []uint32, from, count uint32) (size, done int) {
	// Safe because an id is checked against the offsets, tables are followed by padding,
	// and size is checked against the capacity.
	offsets := unsafe.Pointer(unsafe.SliceData(d.Tokens.Offsets.Bytes()))
	texts := unsafe.Pointer(unsafe.SliceData(d.Tokens.Bytes.Bytes()))
	out := unsafe.Pointer(unsafe.SliceData(dst))
	size, limit := len(dst), cap(dst)-wide
	for i, id := range ids {
		if id-from >= count || size > limit {
			return size, i
		}
		bounds := (*[8]byte)(unsafe.Add(offsets, 4*uintptr(id)))
		start := binary.LittleEndian.Uint32(bounds[:4])
		n := binary.LittleEndian.Uint32(bounds[4:]) - start
		if n-1 >= wide {
			return size, i
		}
		*(*[wide]byte)(unsafe.Add(out, size)) = *(*[wide]byte)(unsafe.Add(texts, start))
		size += int(n)
	}
	return size, len(ids)
}
