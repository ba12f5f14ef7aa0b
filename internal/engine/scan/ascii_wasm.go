//go:build go1.27 && goexperiment.simd && !purego

package scan

import (
	"simd/archsimd"
	"unsafe"
)

// classifyVectors classifies sixteen bytes at a time while they are ASCII, and returns how many.
func classifyVectors(dst, text []byte, ascii *[HeadSize]byte) int {
	// Safe because the eight rows lie within ascii, and neither type holds pointers.
	rows := (*[8][16]int8)(unsafe.Pointer(ascii))
	row := func(i int) archsimd.Int8x16 { return archsimd.LoadInt8x16Array(&rows[i]) }
	r0 := row(0)
	r1 := row(1)
	r2 := row(2)
	r3 := row(3)
	r4 := row(4)
	r5 := row(5)
	r6 := row(6)
	r7 := row(7)
	step := archsimd.BroadcastInt8x16(16)
	i := 0
	for ; len(text)-i >= 16; i += 16 {
		chars := archsimd.LoadUint8x16(text[i:])
		if halves := chars.ReshapeToUint64s(); (halves.GetElem(0)|halves.GetElem(1))&highBits != 0 {
			break
		}
		c0 := chars.BitsToInt8()
		c1 := c0.Sub(step)
		c2 := c1.Sub(step)
		c3 := c2.Sub(step)
		c4 := c3.Sub(step)
		c5 := c4.Sub(step)
		c6 := c5.Sub(step)
		low := r0.LookupOrZero(c0).Or(r1.LookupOrZero(c1)).Or(r2.LookupOrZero(c2)).Or(r3.LookupOrZero(c3))
		high := r4.LookupOrZero(c4).Or(r5.LookupOrZero(c5)).Or(r6.LookupOrZero(c6)).Or(r7.LookupOrZero(c6.Sub(step)))
		low.Or(high).ToBits().Store(dst[i:])
	}
	return i
}
