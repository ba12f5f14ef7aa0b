package asmgen

import (
	"bytes"
	"encoding/binary"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/format"
)

// wideCutKernel is cutKernel for AVX-512, which asks the filter about eight places at a time.
func wideCutKernel(f *amd64File) {
	f.function("cutAVX512", "func(f, text *byte, at int, marks *uint64, blocks int, dst *uint32) int")
	filter, text, marks, dst := f.param("f"), f.param("text"), f.param("marks"), f.param("dst")
	last, base, ordinals := f.address(at(marks, f.param("blocks"), 8)), f.ZMM(), f.zmm("ordinals", ascending(0, zmmSize))
	f.VPBROADCASTD(f.param("at").As32(), base)

	f.Label("block")
	places, starts := wideWorthTrying(f, filter, text), f.load(mem{Base: marks})
	f.ANDNQ(places, starts, places)
	f.JEQ(label("store"))
	f.PDEPQ(places, wideUnjoined(f, filter, text, places, ordinals), places)
	f.ORQ(places, starts)

	f.Label("store")
	list, offsets, next := into(f.ZMM(), f.VMOVDQA64, ordinals), f.ZMM(), f.load(dst)
	f.VPCOMPRESSB(list, f.opmask(starts), list)
	f.POPCNTQ(starts, starts)
	f.LEAQ(at(dst, starts, 4), dst)
	f.Label("offsets")
	for range 2 {
		f.VPMOVZXBD(list.AsX(), offsets)
		f.VMOVDQU32(into(offsets, f.VPADDD, base, offsets), mem{Base: next})
		f.VALIGND(operand.U8(4), list, list, list)
		f.ADDQ(operand.U8(zmmSize), next)
	}
	f.CMPQ(next, dst)
	f.JCS(label("offsets"))
	f.VPADDD(f.zmm("sixtyFour", dwords(zmmSize)), base, base)
	f.ADDQ(operand.U8(zmmSize), text)
	f.ADDQ(operand.U8(8), marks)
	f.CMPQ(marks, last)
	f.JCS(label("block"))
	f.SUBQ(f.param("dst"), dst)
	f.SHRQ(operand.U8(2), dst)
	f.Store(dst, f.ReturnIndex(0))
	f.VZEROUPPER()
	f.RET()
}

// wideWorthTrying computes filter.worthTrying for a block.
func wideWorthTrying(f *amd64File, filter, text reg.GPVirtual) reg.GPVirtual {
	here, before := into(f.ZMM(), f.VMOVDQU64, mem{Base: text}), into(f.ZMM(), f.VMOVDQU64, mem{Base: text, Disp: -1})
	setting := func(name string) reg.VecVirtual { return into(f.ZMM(), f.VPBROADCASTB, field(filter, "filter_"+name)) }
	separates := func(v reg.VecVirtual) reg.OpmaskVirtual {
		letter := into(f.ZMM(), f.VPSUBB, f.splat('a', zmmSize), into(f.ZMM(), f.VPORD, f.splat(0x20, zmmSize), v))
		return into(f.K(), f.VPCMPUB, cmpAtLeast, f.splat(26, zmmSize), letter, into(f.K(), f.VPTESTNMB, f.splat(0x80, zmmSize), v))
	}
	k, ascii := into(f.K(), fixed(f.KORQ), separates(here), separates(before)), setting("ascii")
	f.VPCMPB(cmpAtLeast, f.splat(0xC0, zmmSize), here, k, k)
	f.VPTESTMB(ascii, ascii, k, k)
	f.VPCMPUB(cmpUnequal, f.splat(' ', zmmSize), before, k, k)
	f.KORQ(into(f.K(), f.VPCMPUB, cmpAtLeast, setting("lead"), here), k, k)
	return into(f.GP64(), unary(f.KMOVQ), k)
}

// wideUnjoined returns a bit for each of places, in order, that is set unless a merge joins it.
func wideUnjoined(f *amd64File, filter, text, places reg.GPVirtual, ordinals reg.VecVirtual) reg.GPVirtual {
	eights := func(name string, pattern ...byte) mem {
		return f.constant(name, bytes.Repeat(pattern, zmmSize/len(pattern)))
	}
	quad := func(name string, x uint64) mem { return eights(name, binary.LittleEndian.AppendUint64(nil, x)...) }
	list, low, high := into(f.ZMM(), f.VMOVDQA64, ordinals), into(f.ZMM(), f.VMOVDQU64, mem{Base: text, Disp: -4}), f.ZMM()
	f.VMOVQ(mem{Base: text, Disp: zmmSize - 4}, high.AsX())
	f.VPCOMPRESSB(list, f.opmask(places), list)
	var spread []byte
	for i := range byte(8) {
		spread = append(spread, bytes.Repeat([]byte{i}, 8)...)
	}
	count, done, result := into(f.GP64(), unary(f.POPCNTQ), places), f.load(operand.U32(0)), f.load(operand.U32(0))
	chars, pairs, spreader := f.load(field(filter, "filter_chars")), f.load(field(filter, "filter_bytes")), f.zmm("spreadEights", spread)

	f.Label("eight")
	around := into(f.ZMM(), f.VPADDB, eights("around", ascending(0, 8)...), into(f.ZMM(), f.VPERMB, list, spreader))
	f.VPERMI2B(high, low, around)
	f.Comment("The bytes next to a place say which others belong to its key.")
	next := into(f.ZMM(), f.VPSHUFB, eights("nextTo", 0x80, 3, 3, 3, 4, 4, 4, 0x80, 0x80, 11, 11, 11, 12, 12, 12, 0x80), around)
	keep := into(f.K(), f.VPCMPUB, cmpAtLeast, eights("least", 1, 0x80, 0x80, 0, 0, 0x80, 0xE0, 1), next)
	second := into(f.ZMM(), f.VPANDD, quad("secondByte", 0xFF00), into(f.ZMM(), f.VPSRLQ, operand.U8(8), around))
	f.VPCMPUB(cmpLess, f.splat(0xC0, zmmSize), second, keep, keep)
	bit := into(f.ZMM(), f.VPMULLQ, quad("multiplier", format.Mul1), into(f.ZMM(), fixed(f.VMOVDQU8_Z), around, keep))
	f.VPSRLQ(into(f.XMM(), unary(f.VMOVQ), field(filter, "filter_shift")), bit, bit)
	open := f.K()
	f.KXNORW(open, open, open)
	test := func(set reg.GPVirtual, bit reg.VecVirtual) {
		words := f.ZMM()
		f.VPXORD(words.AsX(), words.AsX(), words.AsX())
		f.VPGATHERQQ(at(set, into(f.ZMM(), f.VPSRLQ, operand.U8(6), bit), 8), into(f.K(), unary(f.KMOVW), open), words)
		f.VPTESTNMQ(quad("one", 1), into(words, f.VPRORVQ, bit, words), open, open)
	}
	test(chars, bit)
	f.TESTQ(pairs, pairs)
	f.JEQ(label("tested"))
	test(pairs, into(f.ZMM(), f.VPANDD, quad("twoBytes", 0xFFFF), into(f.ZMM(), f.VPSRLQ, operand.U8(24), around)))
	f.Label("tested")
	found := f.GP64()
	f.KMOVB(open, found.As32())
	f.SHLXQ(done, found, found)
	f.ORQ(found, result)
	f.VALIGNQ(operand.U8(1), list, list, list)
	f.ADDQ(operand.U8(8), done)
	f.CMPQ(done, count)
	f.JCS(label("eight"))
	return result
}

// unary makes a vectorOp of an instruction that has one source.
func unary(op func(a, dst operand.Op)) vectorOp {
	return func(ops ...operand.Op) { op(ops[0], ops[1]) }
}
