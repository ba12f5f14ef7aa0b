package asmgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/compiler/masks"
)

// splitPlaces holds the bytes 1 to 64 in an AVX-512 split kernel.
var splitPlaces = reg.Z4

// ascending returns n bytes that count up from first.
func ascending(first byte, n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = first + byte(i)
	}
	return data
}

func (s *avx2Splitter) matchWide(in masks.Instruction) {
	switch selection, value := in.Bits(); {
	case value == selection && value&(value-1) == 0:
		s.VPTESTMB(s.splat(value, zmmSize), reg.Z0, reg.K1)
	case selection == 0xFF:
		s.VPCMPEQB(s.splat(value, zmmSize), reg.Z0, reg.K1)
	default:
		s.VPANDD(s.splat(selection, zmmSize), reg.Z0, reg.Z2)
		s.VPCMPEQB(s.splat(value, zmmSize), reg.Z2, reg.K1)
	}
	s.KMOVQ(reg.K1, s.slots[in.Dst])
}

// flattenWide is flatten by compression. Few windows have over 32 pieces.
func (s *avx2Splitter) flattenWide(out avx2Output, step reg.GPPhysical, spare []reg.GPPhysical) {
	mask, next, base, places, offsets := spare[0], spare[1], reg.Z2, reg.Z3, reg.Z5
	s.Comment("Turn the bits into offsets.")
	s.RORXQ(operand.U8(1), s.slots[out.slot], mask)
	s.BZHIQ(step, mask, mask)
	s.KMOVQ(mask, reg.K1)
	s.VMOVDQA64(splitPlaces, places)
	s.VPCOMPRESSB(places, reg.K1, places)
	s.POPCNTQ(mask, mask)
	s.MOVQ(out.next, next)
	s.VPBROADCASTD(reg.X0, base)
	for i := range 4 {
		if i == 2 {
			s.CMPL(mask.As32(), operand.U8(32))
			s.JLS(label(out.param + "Stored"))
		}
		if i > 0 {
			s.VALIGND(operand.U8(4), places, places, places)
		}
		s.VPMOVZXBD(places.AsX(), offsets)
		s.VPADDD(base, offsets, offsets)
		s.VMOVDQU32(offsets, mem{Base: next, Disp: zmmSize * i})
	}
	s.Label(out.param + "Stored")
	s.LEAQ(at(next, mask, 4), next)
	s.MOVQ(next, out.next)
}
