package scan

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// A Kernel classifies n bytes of src, from Block to 64 times that, into dst, and returns
// how many it has done. It touches nothing past n in either, so it stops before a block
// that is not ASCII unless Lookahead more bytes follow, and before a last part of a block
// unless the last Block bytes are ASCII.
//
// It treats characters of four bytes as invalid, and sets bit i of skipped if one may
// start in block i.
type Kernel func(dst, src *byte, n int, table *byte) (done int, skipped uint64)

// Kernels are those that a generated package has for its architecture.
type Kernels struct{ AVX2, AVX512, NEON Kernel }

// The sizes that kernels work in.
const (
	Block     = 64
	Lookahead = 2

	maxCall     = 64 * Block // also bounds the time for which a goroutine cannot be pre-empted
	minCall     = 16         // shorter texts are not worth a copy
	scratchSize = 2*Block + Lookahead
)

// classify writes the atoms of text to dst, which has Slack+scratchSize bytes to spare.
func (k Kernel) classify(dst, text, table []byte) {
	for len(text) >= Block {
		done, skipped := k(&dst[0], &text[0], min(len(text), maxCall), &table[0])
		if skipped != 0 {
			classifySkipped(dst, text, table, skipped)
		}
		if done == len(text) {
			return
		}
		if done == 0 {
			break
		}
		done = charStart(text, done)
		dst, text = dst[done:], text[done:]
	}
	if len(text) < minCall {
		classifyPortable(dst, text, table)
		return
	}
	// What is left is shorter than Block+Lookahead. Pad a copy of it with ASCII.
	scratch := (*[scratchSize]byte)(dst[len(dst)-scratchSize:])
	*scratch = [scratchSize]byte{}
	copy(scratch[:], text)
	n := (len(text)+Block-1)&^(Block-1) + Lookahead
	if _, skipped := k(&dst[0], &scratch[0], n, &table[0]); skipped != 0 {
		classifySkipped(dst, text, table, skipped)
	}
}

// charStart returns i, or the start of a character that may reach over it.
func charStart(text []byte, i int) int {
	for j := i; j > i-utf8.UTFMax; j-- {
		if utf8.RuneStart(text[j]) {
			return j
		}
	}
	return i
}

// classifySkipped writes the characters of four bytes that start in the given blocks.
func classifySkipped(dst, text, table []byte, blocks uint64) {
	for ; blocks != 0; blocks &= blocks - 1 {
		start := bits.TrailingZeros64(blocks) * Block
		for i, end := start, min(start+Block, len(text)-3); i < end; {
			word := binary.LittleEndian.Uint32(text[i:])
			leads := word & (word << 1) & (word << 2) & (word << 3) & 0x80808080
			switch {
			case leads == 0:
				i += 4
			case leads&0x80 == 0:
				i += bits.TrailingZeros32(leads) / 8
			default:
				i += classifyLong(dst[i:], word, table)
			}
		}
	}
}
