package store

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

var le = binary.LittleEndian

// packedAtOnce keeps the scratch small, and in the cache, however long a run is.
const packedAtOnce = 1 << 17

// An idArray is ids that lie end to end in a file.
type idArray struct {
	file  io.WriterAt
	start int64 // in bytes
	width int
}

// put writes ids from the array's element first on.
func (a idArray) put(ids []uint32, first int64, scratch *[]byte) error {
	at := a.start + first*int64(a.width)
	for part := range slices.Chunk(ids, packedAtOnce) {
		packed, ok := pack(part, a.width, scratch)
		if !ok {
			return fmt.Errorf("the id %d does not fit in 16 bits", slices.Max(part))
		}
		if _, err := a.file.WriteAt(packed, at); err != nil {
			return err
		}
		at += int64(len(packed))
	}
	return nil
}

// pack returns ids as little-endian numbers of width bytes, and whether they all fit.
func pack(ids []uint32, width int, scratch *[]byte) (packed []byte, ok bool) {
	if width == 4 && !cpu.IsBigEndian {
		return bytesOf(ids), true
	}
	packed = resize(scratch, width*len(ids))
	if cpu.IsBigEndian {
		return packed, packEach(packed, ids, width)
	}
	whole := len(ids) &^ 7
	ok = narrow(packed, bytesOf(ids[:whole]))
	return packed, packEach(packed[2*whole:], ids[whole:], width) && ok
}

// bytesOf is safe since it spans exactly the memory of ids, which holds no pointers.
func bytesOf(ids []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(ids))), 4*len(ids))
}

// narrow packs little-endian ids of 32 bits into 16, eight at a step.
func narrow(dst, src []byte) (ok bool) {
	var seen uint64
	for len(src) >= 32 && len(dst) >= 16 {
		a, b := le.Uint64(src), le.Uint64(src[8:])
		c, d := le.Uint64(src[16:]), le.Uint64(src[24:])
		seen |= a | b | c | d
		le.PutUint32(dst, uint32(a|a>>16))
		le.PutUint32(dst[4:], uint32(b|b>>16))
		le.PutUint32(dst[8:], uint32(c|c>>16))
		le.PutUint32(dst[12:], uint32(d|d>>16))
		dst, src = dst[16:], src[32:]
	}
	return seen&0xFFFF0000_FFFF0000 == 0
}

// packEach is pack's slow twin, for any byte order.
func packEach(dst []byte, ids []uint32, width int) (ok bool) {
	for i, id := range ids {
		switch {
		case width == 4:
			le.PutUint32(dst[4*i:], id)
		case id > math.MaxUint16:
			return false
		default:
			le.PutUint16(dst[2*i:], uint16(id))
		}
	}
	return true
}

func resize(scratch *[]byte, size int) []byte {
	*scratch = slices.Grow((*scratch)[:0], size)[:size]
	return *scratch
}
