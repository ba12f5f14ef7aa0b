package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/runtime/layout"
)

const entryShift = 5 // an entry has 32 bytes: a key, then a value

func cacheKernels(f file) {
	f.function("probeAVX2", "func(c, text *byte, starts, ends *uint32, n int)")
	c, starts, ends := f.param("c"), f.param("starts"), f.param("ends")
	table := f.load(field(c, "Cache_table"))
	makeKeys(f, c, table, starts, ends)
	probeKeys(f, c, table, starts, ends)
}

// Both loops count i up to zero, with starts and ends pointing past the last piece.

// makeKeys stores each piece's key and home, and starts to fetch the home.
func makeKeys(f file, c, table, starts, ends reg.GPVirtual) {
	text, i, shift := f.param("text"), f.param("n"), f.load(field(c, "Cache_shift"))
	f.LEAQ(at(starts, i, 4), starts)
	f.LEAQ(at(ends, i, 4), ends)
	f.NEGQ(i)
	masks := f.address(operand.NewDataAddr(operand.Symbol{Name: "·keyMasks"}, 0))
	mul1, mul2 := f.load(operand.U64(layout.Mul1)), f.load(operand.U64(layout.Mul2))
	longest, slot := f.load(operand.U32(16)), f.address(field(c, "Cache_batch+batch_slots"))

	f.Label("key")
	lo, hi, size := f.GP64(), f.GP64(), c // c is loaded again below
	f.MOVL(at(starts, i, 4), hi.As32())
	f.MOVL(at(ends, i, 4), size.As32())
	f.SUBL(hi.As32(), size.As32())
	f.CMPL(size.As32(), longest.As32())
	f.CMOVLHI(longest.As32(), size.As32())
	f.SHLL(operand.U8(5), size.As32())
	f.MOVQ(at(text, hi, 1), lo)
	f.MOVQ(at(text, hi, 1).Offset(8), hi)
	f.ANDQ(at(masks, size, 1), lo)
	f.ANDQ(at(masks, size, 1).Offset(8), hi)
	f.ORQ(at(masks, size, 1).Offset(16), hi)
	f.MOVQ(lo, field(slot, "slot_key"))
	f.MOVQ(hi, field(slot, "slot_key").Offset(8))
	f.IMULQ(mul1, lo)
	f.IMULQ(mul2, hi)
	f.ADDQ(hi, lo)
	f.SHRXQ(shift, lo, lo)
	f.SHLQ(operand.U8(entryShift), lo)
	f.MOVQ(lo, field(slot, "slot_home"))
	f.PREFETCHT0(at(table, lo, 1))
	f.LEAQ(field(slot, "slot__size"), slot)
	f.INCQ(i)
	f.JNE(label("key"))
	f.Load(f.Param("c"), c)
}

// probeKeys writes the ids of each key that has an entry, and a Miss for each other one.
func probeKeys(f file, c, table, starts, ends reg.GPVirtual) {
	i, slot := f.param("n"), f.address(field(c, "Cache_batch+batch_slots"))
	f.NEGQ(i)
	hitsLen, missesLen := field(c, "Cache_batch+batch_hits").Offset(8), field(c, "Cache_batch+batch_misses").Offset(8)
	hits, count := f.load(field(c, "Cache_batch+batch_hits")), f.load(hitsLen)
	missed, miss := f.load(missesLen), f.load(field(c, "Cache_batch+batch_misses"))
	size := f.GP64()
	f.XORL(size.As32(), size.As32())
	f.LEAQ(field(size, "Miss__size"), size)
	f.IMULQ(missed, size)
	f.ADDQ(size, miss)
	widen := f.YMM()
	f.VMOVDQU(f.constant("widenIDs", widenIDs()), widen)

	home, key, equal, ids, x := f.GP64(), f.XMM(), f.XMM(), f.YMM(), f.GP64()
	compare := func() {
		f.VPCMPEQB(at(table, home, 1), key, equal)
		f.VPMOVMSKB(equal, x.As32())
		f.CMPL(x.As32(), operand.U32(0xFFFF))
	}
	f.Label("probe")
	f.MOVQ(field(slot, "slot_home"), home)
	f.VMOVDQU(field(slot, "slot_key"), key)
	f.LEAQ(field(slot, "slot__size"), slot)
	compare()
	f.JNE(label("other"))
	f.Label("hit")
	f.VBROADCASTI128(at(table, home, 1).Offset(16), ids)
	f.VPSHUFB(widen, ids, ids)
	f.VMOVDQU(ids, at(hits, count, 4))
	f.MOVBLZX(at(table, home, 1).Offset(31), x.As32())
	f.ADDQ(x, count)
	f.INCQ(i)
	f.JNE(label("probe"))
	f.JMP(label("done"))

	f.Label("other")
	f.XORQ(operand.U8(1<<entryShift), home)
	compare()
	f.JEQ(label("hit"))
	f.MOVL(at(starts, i, 4), x.As32())
	f.MOVL(x.As32(), field(miss, "Miss_Start"))
	f.MOVL(at(ends, i, 4), x.As32())
	f.MOVL(x.As32(), field(miss, "Miss_End"))
	f.MOVL(count.As32(), field(miss, "Miss_At"))
	f.LEAQ(field(miss, "Miss__size"), miss)
	f.INCQ(missed)
	f.INCQ(i)
	f.JNE(label("probe"))

	f.Label("done")
	f.MOVQ(count, hitsLen)
	f.MOVQ(missed, missesLen)
	f.VZEROUPPER()
	f.RET()
}

// widenIDs is the shuffle that turns five 24-bit ids into uint32.
func widenIDs() []byte {
	const zero = 0x80
	var control []byte
	for id := range byte(8) {
		if id < 5 {
			control = append(control, 3*id, 3*id+1, 3*id+2, zero)
		} else {
			control = append(control, zero, zero, zero, zero)
		}
	}
	return control
}
