package asmgen

import (
	"encoding/binary"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/format"
)

func junctionKernels(f *amd64File) {
	cutKernel(f)
	wideCutKernel(f)
	countKernel(f)
}

// cutKernel appends the starts in each 64-byte block: the marked places, and the places
// worth trying that no merge joins. It takes one unpredictable branch a block.
func cutKernel(f *amd64File) {
	f.function("cutAVX2", "func(f, text *byte, at int, marks *uint64, blocks int, dst *uint32) int")
	filter, text, marks, dst := f.param("f"), f.param("text"), f.param("marks"), f.param("dst")
	chars, pairs, shift := f.load(field(filter, "filter_chars")), f.load(field(filter, "filter_bytes")), f.load(field(filter, "filter_shift"))
	s := newSieve(f, filter)
	masks := f.address(f.constant("keyMasks", keyMasks()))
	multiplier, offset, last, one := f.AllocLocal(8), f.AllocLocal(8), f.AllocLocal(8), f.AllocLocal(8)
	f.MOVQ(f.load(operand.U64(format.Mul1)), multiplier)
	f.MOVQ(f.param("at"), offset)
	f.MOVQ(operand.U32(1), one)
	f.MOVQ(f.address(at(marks, f.param("blocks"), 8)), last)

	f.Label("block")
	places, unmarked := s.worthTrying(text, 0), f.load(mem{Base: marks})
	high := s.worthTrying(text, 32)
	f.SHLQ(operand.U8(32), high)
	f.ORQ(high, places)
	f.ORQ(unmarked, places)
	f.JEQ(label("next"))
	f.NOTQ(unmarked)

	tryPlaces := func(loop label, withPairs bool) {
		f.Label(string(loop))
		i, x, joined := f.GP64(), f.GP64(), f.GP64()
		f.TZCNTQ(places, i)
		key := f.load(at(text, i, 1).Offset(-4))
		for table := range 3 {
			f.MOVBLZX(at(text, i, 1).Offset(table-2), x.As32())
			f.ANDQ(at(masks, x, 8).Offset(256*8*table), key)
		}
		f.IMULQ(multiplier, key)
		f.SHRXQ(shift, key, key)
		testBit := func(set, bit, out reg.GPVirtual) {
			f.MOVL(bit.As32(), out.As32())
			f.SHRL(operand.U8(6), out.As32())
			f.SHRXQ(bit, at(set, out, 8), out)
		}
		testBit(chars, key, joined)
		if withPairs {
			f.MOVWLZX(at(text, i, 1).Offset(-1), x.As32())
			testBit(pairs, x, key)
			f.ORL(key.As32(), joined.As32())
		}
		f.SHRXQ(i, unmarked, x)
		f.ANDL(x.As32(), joined.As32())
		f.ANDNL(one, joined.As32(), joined.As32())
		f.ADDL(offset, i.As32())
		f.MOVL(i.As32(), mem{Base: dst})
		f.LEAQ(at(dst, joined, 4), dst)
		f.BLSRQ(places, places)
		f.JNE(loop)
	}
	f.TESTQ(pairs, pairs)
	f.JEQ(label("charsOnly"))
	tryPlaces("place", true)
	f.JMP(label("next"))
	tryPlaces("charsOnly", false)

	f.Label("next")
	f.ADDQ(operand.U8(64), text)
	f.ADDQ(operand.U8(64), offset)
	f.ADDQ(operand.U8(8), marks)
	f.CMPQ(marks, last)
	f.JCS(label("block"))
	f.SUBQ(f.param("dst"), dst)
	f.SHRQ(operand.U8(2), dst)
	f.Store(dst, f.ReturnIndex(0))
	f.VZEROUPPER()
	f.RET()
}

// keyMasks has three tables, by the second byte before a place, the byte before it and the
// byte after it. Together they keep the bytes of format.JunctionKey.
func keyMasks() []byte {
	var data []byte
	for table := range 3 {
		for b := range uint64(256) {
			// The other bytes are those of three-byte characters, which keep the most.
			around := uint64(0xFFFFFFFF_9F9FFFFF)&^(0xFF<<(16+8*table)) | b<<(16+8*table)
			_, left, right := format.JunctionKey(uint32(around), uint32(around>>32))
			data = binary.LittleEndian.AppendUint64(data, 1<<(32+8*right)-1<<(32-8*left))
		}
	}
	return data
}

// A sieve computes filter.worthTrying for 32 places at once.
type sieve struct {
	*amd64File
	lead, ascii, space, toFloor, letterEnd, tailEnd reg.VecVirtual
}

func newSieve(f *amd64File, filter reg.Register) sieve {
	s := sieve{f, f.YMM(), f.YMM(), f.broadcast(' '), f.broadcast(0x80 - 'a'), f.broadcast(0x80 + 26), f.broadcast(0xC0)}
	f.VPBROADCASTB(field(filter, "filter_lead"), s.lead)
	f.VPBROADCASTB(field(filter, "filter_ascii"), s.ascii)
	return s
}

// worthTrying works on the top bit of each byte.
func (s sieve) worthTrying(text reg.Register, offset int) reg.GPVirtual {
	here, before, skip, x := s.YMM(), s.YMM(), s.YMM(), s.YMM()
	s.VMOVDQU(mem{Base: text, Disp: offset}, here)
	s.VMOVDQU(mem{Base: text, Disp: offset - 1}, before)
	for _, v := range [][2]reg.VecVirtual{{here, skip}, {before, x}} { // a letter, or not ASCII
		s.VPOR(s.space, v[0], v[1])
		s.VPADDB(s.toFloor, v[1], v[1])
		s.VPCMPGTB(v[1], s.letterEnd, v[1])
		s.VPOR(v[0], v[1], v[1])
	}
	s.VPAND(x, skip, skip)
	s.VPCMPEQB(s.space, before, x)
	s.VPOR(x, skip, skip)
	s.VPCMPGTB(here, s.tailEnd, x)
	s.VPOR(x, skip, skip)
	s.VPANDN(s.ascii, skip, skip)
	s.VPMAXUB(s.lead, here, x)
	s.VPCMPEQB(here, x, x)
	s.VPOR(skip, x, x)
	places := s.GP64()
	s.VPMOVMSKB(x, places.As32())
	return places
}

func countKernel(f *amd64File) {
	f.function("countLeadsAVX2", "func(text *byte, n int, lead int) int")
	text, n, count, lead := f.param("text"), f.param("n"), f.load(operand.U32(0)), f.YMM()
	f.VMOVQ(f.param("lead"), lead.AsX())
	f.VPBROADCASTB(lead.AsX(), lead)
	f.Label("block")
	for offset := 0; offset < 64; offset += 32 {
		v, bits := f.YMM(), f.GP64()
		f.VPMINUB(mem{Base: text, Disp: offset}, lead, v)
		f.VPCMPEQB(lead, v, v)
		f.VPMOVMSKB(v, bits.As32())
		f.POPCNTL(bits.As32(), bits.As32())
		f.ADDQ(bits, count)
	}
	f.ADDQ(operand.U8(64), text)
	f.SUBQ(operand.U8(64), n)
	f.JGT(label("block"))
	f.Store(count, f.ReturnIndex(0))
	f.VZEROUPPER()
	f.RET()
}
