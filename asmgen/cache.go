package asmgen

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/format"
)

func cacheKernels(f *amd64File) {
	keysKernel(f)
	probeKernel(f)
	avx512ProbeKernel(f)
	wideWordsKernel(f)
}

// quads returns a vector with x in each 64-bit lane.
func (f *amd64File) quads(x uint64) reg.VecVirtual {
	v := f.YMM()
	f.VPBROADCASTQ(f.constant(fmt.Sprintf("quad%X", x), binary.LittleEndian.AppendUint64(nil, x)), v)
	return v
}

// keysKernel makes the keys and homes of four pieces at a time. The last four may overlap
// those before them.
func keysKernel(f *amd64File) {
	f.function("keysAVX2", "func(r, text *byte, starts, ends *uint32, n int)")
	r, text, starts, ends, last := f.param("r"), f.param("text"), f.param("starts"), f.param("ends"), f.param("n")
	table, lines, shift := f.load(field(r, "Reader_table")), f.YMM(), f.XMM()
	f.VPBROADCASTQ(field(table, "table_lines"), lines)
	f.VMOVQ(field(table, "table_shift"), shift)
	longest, ones, half, low := f.quads(format.ShortBytes+1), f.quads(1<<64-1), f.quads(64), f.quads(1<<32-1)
	mulLo, mulHi := f.quads(cache.Mul1<<32|cache.Mul0), f.quads(cache.Mul3<<32|cache.Mul2)
	i := f.load(operand.U32(0))
	f.SUBQ(operand.U8(4), last)

	f.Label("four")
	even, odd, x := f.YMM(), f.YMM(), f.GP64()
	for piece, v := range []reg.VecVirtual{even, odd, even, odd} {
		f.MOVL(at(starts, i, 4).Offset(4*piece), x.As32())
		if piece < 2 {
			f.VMOVDQU(at(text, x, 1), v.AsX())
		} else {
			f.VINSERTI128(operand.U8(1), at(text, x, 1), v, v)
		}
	}
	lo, hi, size, cut := f.YMM(), f.YMM(), f.YMM(), f.YMM()
	f.VPUNPCKLQDQ(odd, even, lo)
	f.VPUNPCKHQDQ(odd, even, hi)
	f.VMOVDQU(at(ends, i, 4), size.AsX())
	f.VPSUBD(at(starts, i, 4), size.AsX(), size.AsX())
	f.VPMOVZXDQ(size.AsX(), size)
	f.VPMINUD(longest, size, size)
	f.Comment("Clear the bytes past each word, and add its length.")
	f.VPSLLQ(operand.U8(3), size, odd)
	f.VPSLLVQ(odd, ones, cut)
	f.VPANDN(lo, cut, lo)
	f.VPSUBUSB(half, odd, odd)
	f.VPSLLVQ(odd, ones, cut)
	f.VPANDN(hi, cut, hi)
	f.VPSLLQ(operand.U8(56), size, size)
	f.VPOR(size, hi, hi)
	f.VPUNPCKLQDQ(hi, lo, even)
	f.VPUNPCKHQDQ(hi, lo, odd)
	f.LEAQ(at(i, i, 1), x)
	keys := field(r, "Reader_keys").Idx(x, 8)
	f.VMOVDQU(even.AsX(), keys)
	f.VMOVDQU(odd.AsX(), keys.Offset(16))
	f.VEXTRACTI128(operand.U8(1), even, keys.Offset(32))
	f.VEXTRACTI128(operand.U8(1), odd, keys.Offset(48))
	f.Comment("Hash.")
	f.VPMULLD(mulLo, lo, lo)
	f.VPMULLD(mulHi, hi, hi)
	f.VPADDD(hi, lo, lo)
	f.VPSHUFD(operand.U8(0b10110001), lo, hi)
	f.VPADDD(hi, lo, lo)
	f.VPAND(low, lo, lo)
	f.VMOVQ(field(table, "table_spillShift"), hi.AsX())
	f.VPSRLQ(hi.AsX(), lo, hi)
	f.VPSUBQ(hi, lo, lo)
	f.VPSRLQ(shift, lo, lo)
	f.VPSLLQ(operand.U8(bits.TrailingZeros(cache.LineBytes)), lo, lo)
	f.VPADDQ(lines, lo, lo)
	f.VMOVDQU(lo, field(r, "Reader_homes").Idx(i, 8))

	f.CMPQ(i, last)
	f.JEQ(label("done"))
	f.ADDQ(operand.U8(4), i)
	f.CMPQ(i, last)
	f.CMOVQHI(last, i)
	f.JMP(label("four"))
	f.Label("done")
	f.VZEROUPPER()
	f.RET()
}

// probeKernel takes no branch that depends on a piece: it writes both ids and a Miss, and
// keeps one of them. An aligned 16-byte load is atomic on every CPU with AVX, so it never
// sees half of a key.
func probeKernel(f *amd64File) {
	f.function("probeAVX2", "func(r *byte, first, last int)")
	r, twice, stop := f.param("r"), f.param("first"), f.param("last")
	widen, x := f.YMM(), f.load(field(f.load(field(r, "Reader_table")), "table_idBytes"))
	f.SHLQ(operand.U8(5), x)
	f.VMOVDQU(at(f.address(f.constant("widenIDs", append(widenIDs(2), widenIDs(3)...))), x, 1).Offset(-64), widen)
	hits, count, misses := f.load(field(r, "Reader_Hits")), f.load(field(r, "Reader_Hits+8")), f.GP64()
	f.IMUL3Q(operand.U32(missBytes), field(r, "Reader_Misses+8"), misses)
	f.ADDQ(field(r, "Reader_Misses"), misses)
	outcomes := f.address(f.constant("outcomes", probeOutcomes()))

	f.Comment("Twice a piece's index addresses both its key and its home.")
	f.ADDQ(twice, twice)
	f.ADDQ(stop, stop)
	f.MOVQ(twice, x)
	f.NEGQ(x)
	keys, homes := f.address(field(r, "Reader_keys").Idx(x, 8)), f.address(field(r, "Reader_homes").Idx(x, 4))
	for i := range cache.Lead {
		f.MOVQ(field(r, "Reader_homes").Offset(8*i), x)
		f.PREFETCHT0(mem{Base: x})
	}

	f.Label("piece")
	line, equal, v := f.GP64(), f.GP64(), f.YMM()
	f.MOVQ(at(homes, twice, 4).Offset(8*cache.Lead), x)
	f.PREFETCHT0(mem{Base: x})
	f.MOVQ(at(homes, twice, 4), line)
	f.VBROADCASTI128(at(keys, twice, 8), v)
	f.VPCMPEQQ(field(line, "line_keys"), v, v)
	f.VMOVMSKPD(v, equal.As32())
	f.MOVL(twice.As32(), field(misses, "Miss_doubled"))
	f.MOVL(count.As32(), field(misses, "Miss_At"))
	f.ADDQ(at(outcomes, equal, 8), line)
	f.ADDQ(at(outcomes, equal, 8).Offset(128), misses)
	f.VBROADCASTI128(field(line, "line_values"), v)
	f.VPSHUFB(widen, v, v)
	f.VMOVDQU(v, at(hits, count, 4))
	f.MOVBLZX(field(line, "line_values").Offset(15), x.As32())
	f.ANDQ(at(outcomes, equal, 8).Offset(256), x)
	f.ADDQ(x, count)
	f.ADDQ(operand.U8(2), twice)
	f.CMPQ(twice, stop)
	f.JNE(label("piece"))

	f.MOVQ(count, field(r, "Reader_Hits+8"))
	f.SUBQ(field(r, "Reader_Misses"), misses)
	f.IMUL3Q(operand.U32(1<<24/missBytes+1), misses, misses)
	f.SHRQ(operand.U8(24), misses)
	f.MOVQ(misses, field(r, "Reader_Misses+8"))
	f.VZEROUPPER()
	f.RET()
}

const missBytes = uint64(unsafe.Sizeof(cache.Miss{}))

// probeOutcomes has three tables, by which halves of a line's two keys are equal: the offset
// of the value, the step in the misses, and a mask for the count.
func probeOutcomes() (data []byte) {
	for _, outcome := range [][3]uint64{{0, 16, 0}, {0, 0, missBytes}, {0xFF, 0xFF, 0}} {
		for equal := range 16 {
			way := 2
			if equal&3 == 3 {
				way = 0
			} else if equal>>2 == 3 {
				way = 1
			}
			data = binary.LittleEndian.AppendUint64(data, outcome[way])
		}
	}
	return data
}

// widenIDs is the shuffle that turns a value's ids into uint32.
func widenIDs(idBytes int) []byte {
	control := bytes.Repeat([]byte{0x80}, 32) // gives zero
	for i := range 15 / idBytes * idBytes {
		control[i/idBytes*4+i%idBytes] = byte(i)
	}
	return control
}
