//go:build (amd64 || arm64) && !purego

package decode

import (
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/simd"
)

const (
	vectorSize = 32
	maxCall    = 64 << 10 // assembly is not pre-empted
)

// overrun is more than copyTokens writes past the last token that it appends.
const overrun = vectorSize

// The kernel takes ids a group at a time, while there is room for a vector for each.
const (
	groupIDs   = vectorSize / 4
	groupRoom  = groupIDs * vectorSize
	maxCallIDs = maxCall / 4
)

// copyTokens is like copyShort, but may go on past tokens as long as a vector.
func (d *Decoder) copyTokens(dst []byte, ids []uint32, from, count uint32) (size, done int) {
	for len(ids)-done >= groupIDs && cap(dst)-len(dst) >= groupRoom && count > 0 && simd.Vectors() {
		// Safe because the kernel only reads them: offsets of the ids that it has checked,
		// and less than a vector on either side of a text, where the blob has at least its
		// header and its padding.
		offsets, texts := unsafe.SliceData(d.Tokens.Offsets), unsafe.SliceData(d.Tokens.Bytes)
		part := ids[done:min(done+maxCallIDs, len(ids))]
		added, n := copyTokensKernel(dst[len(dst):cap(dst)], part, offsets, texts, from, from+count-1)
		dst = dst[:len(dst)+added]
		done += n
		if n < maxCallIDs {
			break
		}
	}
	size, n := d.copyShort(dst, ids[done:], from, count)
	return size, done + n
}

// copyTokensKernel writes texts to room, and returns how many bytes and ids they are. It
// needs ids and room for one group. It stops before a group that lacks either or has an
// id outside from to last, and before a token that is empty or longer than a vector.
//
//go:noescape
func copyTokensKernel(room []byte, ids []uint32, offsets, texts *byte, from, last uint32) (size, done int)
