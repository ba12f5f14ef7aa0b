package asmgen

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/compiler/masks"
)

func (s *avx2Splitter) jump(in masks.Instruction, ifZero bool, prefix string) {
	a := s.register(s.slots[in.A])
	if in.B == masks.None {
		s.TESTQ(a, a)
	} else {
		s.TESTQ(a, s.slots[in.B])
	}
	if target := operand.LabelRef(fmt.Sprint(prefix, in.Arg)); ifZero {
		s.JZ(target)
	} else {
		s.JNZ(target)
	}
}

func (s *avx2Splitter) move(from, to operand.Op) {
	if from != to {
		s.MOVQ(from, to)
	}
}

// register returns a slot's register, or scratch loaded from its memory.
func (s *avx2Splitter) register(slot operand.Op) reg.GPPhysical {
	if r, ok := slot.(reg.GPPhysical); ok {
		return r
	}
	s.MOVQ(slot, splitScratch)
	return splitScratch
}

// match gathers a mask from the top bits of the window's two halves.
func (s *avx2Splitter) match(in masks.Instruction) {
	selection, value := in.Bits()
	tops := [2]reg.VecPhysical{reg.Y2, reg.Y3}
	for half, y := range splitWindow {
		switch {
		case selection == 0x80 && value == selection:
			tops[half] = y
		case bits.OnesCount8(selection) == 1 && value == selection:
			s.VPSLLW(operand.U8(bits.LeadingZeros8(value)), y, tops[half])
		case selection == 0xFF:
			s.VPCMPEQB(s.splat(value, 32), y, tops[half])
		default:
			s.VPAND(s.splat(selection, 32), y, tops[half])
			s.VPCMPEQB(s.splat(value, 32), tops[half], tops[half])
		}
	}
	dst := s.slots[in.Dst]
	if r, ok := dst.(reg.GPPhysical); ok {
		s.VPMOVMSKB(tops[0], r.As32())
	} else {
		s.VPMOVMSKB(tops[0], splitScratch.As32())
		s.MOVQ(splitScratch, dst)
	}
	s.VPMOVMSKB(tops[1], splitScratch.As32())
	s.SHLQ(operand.U8(32), splitScratch)
	s.ORQ(splitScratch, dst)
}

// compute compiles an arithmetic instruction.
func (s *avx2Splitter) compute(in masks.Instruction) {
	a := s.slots[in.A]
	dst, inRegister := s.slots[in.Dst].(reg.GPPhysical)
	if !inRegister {
		dst = splitScratch
	}
	switch in.Op {
	case masks.Copy:
		s.move(a, dst)
	case masks.Not:
		s.move(a, dst)
		s.NOTQ(dst)
	case masks.Below:
		s.BLSIQ(a, dst)
		s.DECQ(dst)
	case masks.ShiftLeft:
		if r := s.register(a); in.Arg == 1 {
			s.LEAQ(operand.Mem{Base: r, Index: r, Scale: 1}, dst)
		} else {
			s.move(r, dst)
			s.SHLQ(operand.U8(in.Arg), dst)
		}
	case masks.ShiftRight:
		s.move(a, dst)
		s.SHRQ(operand.U8(in.Arg), dst)
	case masks.AndNot:
		s.ANDNQ(a, s.register(s.slots[in.B]), dst)
	default:
		b := s.slots[in.B]
		if b == operand.Op(dst) {
			a, b = b, a
		}
		if in.Op == masks.Add && a != operand.Op(dst) && operand.IsRegister(a) && operand.IsRegister(b) {
			s.LEAQ(operand.Mem{Base: s.register(a), Index: s.register(b), Scale: 1}, dst)
			break
		}
		s.move(a, dst)
		commutative := map[masks.Op]func(_, _ operand.Op){masks.And: s.ANDQ, masks.Or: s.ORQ, masks.Xor: s.XORQ, masks.Add: s.ADDQ}
		commutative[in.Op](b, dst)
	}
	s.move(dst, s.slots[in.Dst])
}
