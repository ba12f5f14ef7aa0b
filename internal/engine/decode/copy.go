package decode

import (
	"encoding/binary"
	"unsafe"
)

// wide is how many bytes copyShort moves for every token, whatever its length.
const wide = 16

// copyShort appends tokens within the capacity of dst, up to the first that is empty,
// longer than wide, or not among the count ids that start at from. It returns the new
// length of dst and the number of tokens.
func (d *Decoder) copyShort(dst []byte, ids []uint32, from, count uint32) (size, done int) {
	// Safe because an id is checked against the offsets, tables are followed by padding,
	// and size is checked against the capacity.
	offsets := unsafe.Pointer(unsafe.SliceData(d.Tokens.Offsets))
	texts := unsafe.Pointer(unsafe.SliceData(d.Tokens.Bytes))
	out := unsafe.Pointer(unsafe.SliceData(dst))
	size = len(dst)
	limit := cap(dst) - wide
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
