package asmgen

import (
	"bytes"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// spacesKernel writes the AVX2 kernel with which Metaspace finds its cuts.
func spacesKernel(f *amd64File) {
	const group, eagerly = 64, 8
	f.function("findSpacesAVX2", "func(dst *uint32, text string, base uint32) int")
	out, text := f.Load(f.Param("dst"), f.GP64()), f.Load(f.Param("text").Base(), f.GP64())
	end, base := f.Load(f.Param("text").Len(), f.GP64()), f.Load(f.Param("base"), f.GP32())
	count, mask, high, next, place := f.GP64(), f.GP64(), f.GP64(), f.GP64(), f.GP64()
	spaces, found := f.YMM(), f.YMM()
	f.ADDQ(text, end)
	f.XORL(count.As32(), count.As32())
	f.VMOVDQU(f.splat(' ', 32), spaces)

	f.Label("group")
	for i, half := range []reg.GPVirtual{mask, high} {
		f.VPCMPEQB(operand.Mem{Base: text, Disp: 32 * i}, spaces, found)
		f.VPMOVMSKB(found, half.As32())
	}
	f.SHLQ(operand.U8(32), high)
	f.ORQ(high, mask)
	f.LEAQ(operand.Mem{Base: out, Index: count, Scale: 4}, next)
	f.POPCNTQ(mask, high)
	f.ADDQ(high, count)
	store := func(n int) {
		for i := range n {
			f.TZCNTQ(mask, place)
			f.ADDL(base, place.As32())
			f.MOVL(place.As32(), operand.Mem{Base: next, Disp: 4 * i})
			f.BLSRQ(mask, mask)
		}
		f.LEAQ(operand.Mem{Base: next, Disp: 4 * n}, next)
	}
	f.Comment("Prose has fewer than 16 spaces in a group, so storing that many is predictable.")
	store(eagerly)
	f.Label("more")
	store(eagerly)
	f.JNZ(operand.LabelRef("more"))
	f.ADDL(operand.U8(group), base)
	f.ADDQ(operand.U8(group), text)
	f.CMPQ(text, end)
	f.JB(operand.LabelRef("group"))

	f.VZEROUPPER()
	f.Store(count, f.ReturnIndex(0))
	f.RET()
}

// A pairFault is a set of byte pairs that UTF-8 forbids, given as bit sets of the first
// byte's two nibbles and the second byte's high one.
type pairFault struct{ firstHigh, firstLow, secondHigh uint16 }

func nibbles(from, to int) uint16 { return uint16(1<<(to+1) - 1<<from) }

// pairFaults has one entry for each bit of a byte. The method is that of Keiser and
// Lemire: three look-ups by nibble, whose results share a bit only for a forbidden pair.
func pairFaults() [8]pairFault {
	all, ascii, trail, lead := nibbles(0, 15), nibbles(0, 7), nibbles(8, 11), nibbles(12, 15)
	one := func(n int) uint16 { return nibbles(n, n) }
	return [8]pairFault{
		{lead, all, ascii | lead},                   // cut short
		{ascii, all, trail},                         // stray continuation
		{one(0xC), nibbles(0, 1), trail},            // overlong in two bytes
		{one(0xE), one(0), nibbles(8, 9)},           // overlong in three
		{one(0xE), one(0xD), nibbles(10, 11)},       // surrogate
		{one(0xF), one(0) | nibbles(5, 15), one(8)}, // overlong in four, or too large
		{one(0xF), nibbles(4, 15), nibbles(9, 11)},  // too large
		{trail, all, trail},                         // a fault except as a third or fourth byte
	}
}

// faultTable returns a VPSHUFB table with the faults that each value of a nibble is part of.
func faultTable(set func(pairFault) uint16) []byte {
	table := make([]byte, 16)
	for bit, fault := range pairFaults() {
		for nibble := range table {
			table[nibble] |= byte(set(fault)>>nibble&1) << bit
		}
	}
	return bytes.Repeat(table, 2)
}

// validKernel writes the AVX2 kernel with which decoding validates its result.
func validKernel(f *amd64File) {
	f.function("checkUTF8AVX2", "func(text string) bool")
	text, end := f.Load(f.Param("text").Base(), f.GP64()), f.Load(f.Param("text").Len(), f.GP64())
	f.ADDQ(text, end)
	load := func(m operand.Mem) reg.VecVirtual {
		v := f.YMM()
		f.VMOVDQU(m, v)
		return v
	}
	firstHigh := load(f.constant("firstHigh", faultTable(func(p pairFault) uint16 { return p.firstHigh })))
	firstLow := load(f.constant("firstLow", faultTable(func(p pairFault) uint16 { return p.firstLow })))
	secondHigh := load(f.constant("secondHigh", faultTable(func(p pairFault) uint16 { return p.secondHigh })))
	lowNibble := load(f.splat(0x0F, 32))
	faults, previous := load(f.splat(0, 32)), load(f.splat(0, 32))

	f.Label("vector")
	current, bridge := load(operand.Mem{Base: text}), f.YMM()
	f.VPERM2I128(operand.U8(0x21), current, previous, bridge)
	back := func(n uint8) reg.VecVirtual {
		v := f.YMM()
		f.VPALIGNR(operand.U8(16-n), bridge, current, v)
		return v
	}
	lookUp := func(table, from reg.VecVirtual, shift uint8) reg.VecVirtual {
		v := f.YMM()
		if shift > 0 {
			f.VPSRLW(operand.U8(shift), from, v)
			from = v
		}
		f.VPAND(lowNibble, from, v)
		f.VPSHUFB(v, table, v)
		return v
	}
	first := back(1)
	pair := lookUp(firstHigh, first, 4)
	f.VPAND(lookUp(firstLow, first, 0), pair, pair)
	f.VPAND(lookUp(secondHigh, current, 4), pair, pair)
	f.Comment("Two continuation bytes in a row must occur exactly where a lead asks for them.")
	third, fourth := back(2), back(3)
	f.VPSUBUSB(f.splat(0xE0-0x80, 32), third, third)
	f.VPSUBUSB(f.splat(0xF0-0x80, 32), fourth, fourth)
	f.VPOR(third, fourth, third)
	f.VPAND(f.splat(0x80, 32), third, third)
	f.VPXOR(third, pair, pair)
	f.VPOR(pair, faults, faults)
	f.VMOVDQA(current, previous)
	f.ADDQ(operand.U8(32), text)
	f.CMPQ(text, end)
	f.JB(operand.LabelRef("vector"))

	ok := f.GP8()
	f.VPTEST(faults, faults)
	f.SETEQ(ok)
	f.VZEROUPPER()
	f.Store(ok, f.ReturnIndex(0))
	f.RET()
}
