package asmgen

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/format"
)

// avx512Probe writes the AVX-512 probe, in which each 16-byte lane of a vector serves one piece.
// It keeps homes as 32-bit offsets.
type avx512Probe struct {
	*amd64File
	r, table, count reg.GPVirtual
}

func avx512ProbeKernel(f *amd64File) {
	f.function("probeAVX512", "func(r, text *byte, starts, ends *uint32, first, last int)")
	p := avx512Probe{amd64File: f, r: f.param("r"), count: f.param("last")}
	p.table = f.load(field(p.r, "Reader_table"))
	f.SUBQ(f.param("first"), p.count)
	p.makeKeys()
	p.lookUp()
}

// zmm returns a vector that repeats pattern.
func (f *amd64File) zmm(name string, pattern []byte) reg.VecVirtual {
	return into(f.ZMM(), f.VMOVDQU64, f.constant(name, bytes.Repeat(pattern, zmmSize/len(pattern))))
}

// opmask returns a mask register that holds x.
func (f *amd64File) opmask(x operand.Op) reg.OpmaskVirtual {
	k := f.K()
	f.KMOVQ(f.load(x), k)
	return k
}

func dwords(values ...uint32) (data []byte) {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, v)
	}
	return data
}

// makeKeys takes sixteen pieces at a time. Those past the last get the key of a long word.
func (p avx512Probe) makeKeys() {
	first, text := p.param("first"), p.param("text")
	starts, ends := p.address(at(p.param("starts"), first, 4)), p.address(at(p.param("ends"), first, 4))
	longest, places := p.zmm("longest", dwords(format.ShortBytes+1)), p.zmm("lanePlaces", ascending(0, laneSize))
	multipliers, nibble := p.zmm("multipliers", dwords(cache.Mul0, cache.Mul1, cache.Mul2, cache.Mul3)), p.zmm("nibble", []byte{15})
	order := p.zmm("order", dwords(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15))
	tops, shift, offsets := p.opmask(operand.U64(0x8000_8000_8000_8000)), p.XMM(), p.AllocLocal(zmmSize)
	p.VMOVQ(field(p.table, "table_shift"), shift)
	spillShift := p.XMM()
	p.VMOVQ(field(p.table, "table_spillShift"), spillShift)
	i := p.load(operand.U32(0))

	p.Label("sixteen")
	x, left, live, sizes, v := p.load(operand.I32(-1)), p.load(p.count), p.K(), p.ZMM(), p.ZMM()
	p.SUBQ(i, left)
	p.CMPQ(left, operand.U8(16))
	p.CMOVQHI(x, left)
	p.BZHIL(left.As32(), x.As32(), x.As32())
	p.KMOVW(x.As32(), live)
	p.VMOVDQU32_Z(at(starts, i, 4), live, v)
	p.VMOVDQU32(v, offsets)
	p.VMOVDQA32(longest, sizes)
	p.VMOVDQU32(at(ends, i, 4), live, sizes)
	p.VPSUBD(v, sizes, sizes)
	p.VPMINUD(longest, sizes, sizes)
	p.LEAQ(at(i, i, 1), left)
	var products [4]reg.VecVirtual
	for group := range products {
		key, inside := p.ZMM(), p.K()
		var spread []byte
		for lane := range 4 {
			p.MOVL(offsets.Offset(16*group+4*lane), x.As32())
			if lane == 0 {
				p.VMOVDQU(at(text, x, 1), key.AsX())
			} else {
				p.VINSERTI32X4(operand.U8(lane), at(text, x, 1), key, key)
			}
			spread = append(spread, bytes.Repeat([]byte{byte(16*group + 4*lane)}, laneSize)...)
		}
		size := p.zmm(fmt.Sprint("spread", group), spread)
		p.VPERMB(sizes, size, size)
		p.VPCMPUB(cmpLess, into(p.ZMM(), p.VPANDD, nibble, size), places, inside)
		p.VMOVDQU8_Z(key, inside, key)
		p.VMOVDQU8(size, tops, key)
		p.VMOVDQU64(key, field(p.r, "Reader_keys").Idx(left, 8).Offset(zmmSize*group))
		products[group] = into(key, p.VPMULLD, multipliers, key)
	}
	p.Comment("Add up each lane.")
	fold := func(low, high vectorOp, a, b reg.VecVirtual) reg.VecVirtual {
		return into(p.ZMM(), p.VPADDD, into(p.ZMM(), low, b, a), into(p.ZMM(), high, b, a))
	}
	sums := fold(p.VPUNPCKLQDQ, p.VPUNPCKHQDQ,
		fold(p.VPUNPCKLDQ, p.VPUNPCKHDQ, products[0], products[1]), fold(p.VPUNPCKLDQ, p.VPUNPCKHDQ, products[2], products[3]))
	p.VPERMD(sums, order, sums)
	p.VPSUBD(into(p.ZMM(), p.VPSRLD, spillShift, sums), sums, sums)
	p.VPSRLD(shift, sums, sums)
	p.VPSLLD(operand.U8(bits.TrailingZeros(cache.LineBytes)), sums, sums)
	p.VMOVDQU32(sums, field(p.r, "Reader_homes").Idx(i, 4))
	p.Comment("The first lines are fetched while the other keys are made.")
	p.CMPQ(i, operand.U32(cache.Lead))
	p.JCC(label("fetched"))
	lines := p.load(field(p.table, "table_lines"))
	for n := range 16 {
		p.MOVL(field(p.r, "Reader_homes").Idx(i, 4).Offset(4*n), x.As32())
		p.PREFETCHT0(at(lines, x, 1))
	}
	p.Label("fetched")
	p.ADDQ(operand.U8(16), i)
	p.CMPQ(i, p.count)
	p.JCS(label("sixteen"))
}

// idLayout has, for ids of this size: which id each byte of a value belongs to, the two
// shuffles that widen packed ids, and masks of the bytes that start an id and that one fills.
func idLayout(idBytes int) []byte {
	owner, widen := bytes.Repeat([]byte{0xFF}, laneSize), make([]byte, 2*zmmSize)
	var heads uint64
	for i := range 15 / idBytes * idBytes {
		owner[i], heads = byte(i/idBytes), heads|0x0001_0001_0001_0001<<(i-i%idBytes)
	}
	for i := range widen {
		widen[i] = byte(i/4*idBytes + i%4)
	}
	masks := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, heads), 0x1111_1111_1111_1111*(1<<idBytes-1))
	return slices.Concat(bytes.Repeat(owner, 4), widen, masks, make([]byte, zmmSize-len(masks)))
}

// lookUp takes four pieces at a time, and loads all their keys before any value.
func (p avx512Probe) lookUp() {
	lines, layout := p.load(field(p.table, "table_lines")), p.load(field(p.table, "table_idBytes"))
	p.SHLQ(operand.U8(8), layout)
	p.LEAQ(at(p.address(p.constant("idLayouts", append(idLayout(2), idLayout(3)...))), layout, 1).Offset(-2*256), layout)
	filled, countByte := p.opmask(mem{Base: layout, Disp: 3*zmmSize + 8}), p.zmm("nibble", []byte{15})
	hits, count, i, x := p.load(field(p.r, "Reader_Hits")), p.load(field(p.r, "Reader_Hits+8")), p.load(operand.U32(0)), p.GP64()
	line := func(n int) mem {
		offset := p.GP64()
		p.MOVL(field(p.r, "Reader_homes").Idx(i, 4).Offset(4*n), offset.As32())
		return at(lines, offset, 1)
	}

	p.Label("four")
	for n := range 4 {
		p.PREFETCHT0(line(cache.Lead + n))
	}
	var halves [2][2]reg.VecVirtual // keys and values, of two pieces each
	for pair := range 2 {
		a, b := line(2*pair), line(2*pair+1)
		for half := range 2 {
			v := p.ZMM()
			p.VMOVDQU(a.Offset(32*half), v.AsY())
			halves[half][pair] = into(v, p.VINSERTI64X4, operand.U8(1), b.Offset(32*half), v)
		}
	}
	p.LEAQ(at(i, i, 1), x)
	keys, values, found := into(p.ZMM(), p.VMOVDQU64, field(p.r, "Reader_keys").Idx(x, 8)), p.ZMM(), [2]reg.OpmaskVirtual{p.K(), p.K()}
	for way, lanes := range []operand.U8{0b10001000, 0b11011101} {
		differs := into(p.ZMM(), p.VPXORQ, keys, into(p.ZMM(), p.VSHUFI64X2, lanes, halves[0][1], halves[0][0]))
		p.VPORQ(into(p.ZMM(), p.VPSHUFD, operand.U8(0b01001110), differs), differs, differs)
		p.VPTESTNMQ(differs, differs, found[way])
		if way == 0 {
			p.VSHUFI64X2_Z(lanes, halves[1][1], halves[1][0], found[way], values)
		} else {
			p.VSHUFI64X2(lanes, halves[1][1], halves[1][0], found[way], values)
		}
	}
	used, heads, missed := p.K(), p.GP64(), p.GP64()
	p.VPCMPUB(cmpAbove, mem{Base: layout}, into(p.ZMM(), p.VPSHUFB, countByte, values), used)
	p.VPCOMPRESSB(values, used, values)
	p.KMOVQ(used, heads)
	p.ANDQ(mem{Base: layout, Disp: 3 * zmmSize}, heads)
	for half := range 2 {
		ids := into(p.ZMM(), p.VMOVDQU64, mem{Base: layout, Disp: zmmSize * (1 + half)})
		p.VPERMB_Z(values, ids, filled, ids)
		p.VMOVDQU32(ids, at(hits, count, 4).Offset(zmmSize*half))
		if half == 0 {
			p.POPCNTQ(heads, x)
			p.CMPL(x.As32(), operand.U8(16))
			p.JLS(label("stored"))
		}
	}
	p.Label("stored")
	p.KORW(found[0], found[1], found[0])
	p.KMOVW(found[0], missed.As32())
	p.NOTL(missed.As32())
	p.ANDL(operand.U8(0x55), missed.As32())
	p.JNE(label("miss"))
	p.Label("next")
	p.ADDQ(x, count)
	p.ADDQ(operand.U8(4), i)
	p.CMPQ(i, p.count)
	p.JCS(label("four"))
	p.MOVQ(count, field(p.r, "Reader_Hits+8"))
	p.VZEROUPPER()
	p.RET()

	p.Label("miss")
	twice, before, miss := p.GP64(), p.GP64(), p.GP64()
	p.TZCNTL(missed.As32(), twice.As32())
	p.IMUL3L(operand.U8(8), twice.As32(), before.As32())
	p.BZHIQ(before, heads, before)
	p.POPCNTQ(before, before)
	p.ADDQ(count, before)
	p.SHRL(operand.U8(1), twice.As32())
	p.ADDQ(i, twice)
	p.CMPQ(twice, p.count)
	p.JCC(label("next"))
	p.ADDQ(p.param("first"), twice)
	p.ADDQ(twice, twice)
	p.IMUL3Q(operand.U32(missBytes), field(p.r, "Reader_Misses+8"), miss)
	p.ADDQ(field(p.r, "Reader_Misses"), miss)
	p.INCQ(field(p.r, "Reader_Misses+8"))
	p.MOVL(twice.As32(), field(miss, "Miss_doubled"))
	p.MOVL(before.As32(), field(miss, "Miss_At"))
	p.BLSRL(missed.As32(), missed.As32())
	p.JNE(label("miss"))
	p.JMP(label("next"))
}
