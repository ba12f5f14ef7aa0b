package asmgen

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/asmgen/masks"
)

// A Splitter is a mask program and the name of its kernel, a tokimpl.SplitKernel.
type Splitter struct {
	Name    string
	Program *masks.Program
}

// SplitAMD64 returns an assembly file with the splitters' AVX2 kernels.
func SplitAMD64(splitters []Splitter) ([]byte, error) {
	f := newAMD64File()
	for _, s := range splitters {
		f.function(s.Name, "func(atoms []byte, from, to int, starts, ends []uint32) (stop, nStarts, nEnds int)")
		newAVX2Splitter(f, s.Program).kernel()
	}
	return f.source()
}

// avx2Splitter compiles one program. It assigns registers itself, because avo cannot spill.
type avx2Splitter struct {
	*amd64File
	program *masks.Program
	slots   []operand.Op // a register or a place in the frame
	// scratch holds nothing across a use of static data, which overwrites R15 under
	// dynamic linking.
	scratch, at, starts, ends reg.GPPhysical
	window                    [2]reg.VecPhysical
}

// maskRegisters are for a program's slots.
var maskRegisters = []reg.GPPhysical{
	reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14,
}

func newAVX2Splitter(f *amd64File, p *masks.Program) *avx2Splitter {
	s := &avx2Splitter{
		amd64File: f, program: p,
		scratch: reg.R15, at: reg.RSI, starts: reg.RDI, window: [2]reg.VecPhysical{reg.Y0, reg.Y1},
	}
	free := maskRegisters
	if p.Ends != masks.None {
		s.ends, free = free[len(free)-1], free[:len(free)-1]
	}
	for slot := range p.Slots {
		if slot < len(free) {
			s.slots = append(s.slots, free[slot])
		} else {
			s.slots = append(s.slots, f.AllocLocal(8))
		}
	}
	return s
}

func (s *avx2Splitter) kernel() {
	s.Load(s.Param("from"), s.at)
	s.Load(s.Param("starts").Base(), s.starts)
	if s.ends != nil {
		s.Load(s.Param("ends").Base(), s.ends)
	}
	s.VPBROADCASTD(s.constant("eight", []byte{8, 0, 0, 0, 0, 0, 0, 0}), eights)

	s.Label("window")
	s.Load(s.Param("atoms").Base(), s.scratch)
	for half, y := range s.window {
		s.VMOVDQU(operand.Mem{Base: s.scratch, Index: s.at, Scale: 1, Disp: 32 * half}, y)
	}
	for _, in := range s.program.Code {
		s.instruction(in)
	}
	s.advance()
	s.Load(s.Param("to"), s.scratch)
	s.CMPQ(s.at, s.scratch)
	s.JLT(operand.LabelRef("window"))

	s.Label("done")
	s.Store(s.at, s.Return("stop"))
	s.count(s.starts, "starts", "nStarts")
	s.count(s.ends, "ends", "nEnds")
	s.VZEROUPPER()
	s.RET()
}

// count returns how far next, if there is one, has moved through a parameter.
func (s *avx2Splitter) count(next reg.GPPhysical, param, result string) {
	if next == nil {
		next = s.scratch
		s.XORQ(next, next)
	} else {
		s.SUBQ(s.Load(s.Param(param).Base(), s.scratch), next)
		s.SHRQ(operand.U8(2), next)
	}
	s.Store(next, s.Return(result))
}

func (s *avx2Splitter) instruction(in masks.Instruction) {
	label := fmt.Sprintf("label%d", in.Arg)
	switch in.Op {
	case masks.Label:
		s.Label(label)
	case masks.JumpIfNone, masks.JumpIfAny:
		if in.Note != "" {
			s.Comment(in.Note)
		}
		a := s.register(s.slots[in.A])
		s.TESTQ(a, a)
		if in.Op == masks.JumpIfNone {
			s.JZ(operand.LabelRef(label))
		} else {
			s.JNZ(operand.LabelRef(label))
		}
	case masks.Match:
		s.match(in)
	default:
		dst, ok := s.slots[in.Dst].(reg.GPPhysical)
		if !ok {
			dst = s.scratch
		}
		s.compute(in, dst)
		s.move(dst, s.slots[in.Dst])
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
	s.MOVQ(slot, s.scratch)
	return s.scratch
}

// match gathers a mask from the top bits of the window's two halves.
func (s *avx2Splitter) match(in masks.Instruction) {
	selection, value := in.Bits()
	tops := [2]reg.VecPhysical{reg.Y2, reg.Y3}
	for half, y := range s.window {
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
		s.VPMOVMSKB(tops[0], s.scratch.As32())
		s.MOVQ(s.scratch, dst)
	}
	s.VPMOVMSKB(tops[1], s.scratch.As32())
	s.SHLQ(operand.U8(32), s.scratch)
	s.ORQ(s.scratch, dst)
}

// compute leaves the result of an arithmetic instruction in dst.
func (s *avx2Splitter) compute(in masks.Instruction, dst reg.GPPhysical) {
	a := s.slots[in.A]
	switch in.Op {
	case masks.Copy:
		s.move(a, dst)
	case masks.Not:
		s.move(a, dst)
		s.NOTQ(dst)
	case masks.Below:
		s.move(a, s.scratch)
		s.DECQ(s.scratch)
		s.NOTQ(s.scratch)
		s.ORQ(a, s.scratch)
		s.NOTQ(s.scratch)
		s.move(s.scratch, dst)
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
		s.move(a, dst)
		commutative := map[masks.Op]func(_, _ operand.Op){masks.And: s.ANDQ, masks.Or: s.ORQ, masks.Xor: s.XORQ, masks.Add: s.ADDQ}
		commutative[in.Op](b, dst)
	}
}
