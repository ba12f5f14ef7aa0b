package asmgen

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/compiler/masks"
	"github.com/tokgen/tokgen/internal/compiler/plan/family"
)

const splitSignature = "(atoms []byte, from, to int, starts, ends []uint32) (stop, nStarts, nEnds int)"

func splitKernels(f *amd64File) {
	for _, k := range family.Kernels() {
		for _, tier := range []string{"AVX2", "AVX512"} {
			f.function("split"+k.Name+tier, "func"+splitSignature)
			s := newAVX2Splitter(f, k.Program)
			s.wide = tier == "AVX512"
			s.kernel()
		}
	}
}

// avx2Splitter compiles one program. It assigns registers itself, because avo cannot spill.
type avx2Splitter struct {
	*amd64File
	program *masks.Program
	wide    bool         // it uses AVX-512 for the window and the offsets
	slots   []operand.Op // a register or a place in the frame
	outputs []avx2Output
}

// An avx2Output is a list of offsets that a kernel appends to.
type avx2Output struct {
	param, count string
	slot         int         // of the mask to append
	next         operand.Mem // holds the address of the first free element
}

// The registers of a split kernel.
var (
	slotRegisters = [masks.FastSlots]reg.GPPhysical{
		reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.RDI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14,
	}
	splitAt = reg.RSI // the window's offset
	// splitScratch holds nothing across a use of static data, which overwrites R15 under
	// dynamic linking.
	splitScratch = reg.R15
	splitWindow  = [2]reg.VecPhysical{reg.Y0, reg.Y1}
	splitEights  = reg.Y4 // 8 in each 32-bit lane
)

func newAVX2Splitter(f *amd64File, p *masks.Program) *avx2Splitter {
	s := &avx2Splitter{amd64File: f, program: p}
	for slot := range p.Slots {
		if slot < len(slotRegisters) {
			s.slots = append(s.slots, slotRegisters[slot])
		} else {
			s.slots = append(s.slots, f.AllocLocal(8))
		}
	}
	s.outputs = []avx2Output{{"starts", "nStarts", p.Starts, f.AllocLocal(8)}}
	if p.Ends != masks.None {
		s.outputs = append(s.outputs, avx2Output{"ends", "nEnds", p.Ends, f.AllocLocal(8)})
	}
	return s
}

func (s *avx2Splitter) kernel() {
	s.Load(s.Param("from"), splitAt)
	for _, out := range s.outputs {
		s.MOVQ(s.Load(s.Param(out.param).Base(), splitScratch), out.next)
	}
	if s.wide {
		s.VMOVDQU64(s.constant("places", ascending(1, masks.Width)), splitPlaces)
	} else {
		s.VPBROADCASTD(s.constant("eight", []byte{8, 0, 0, 0, 0, 0, 0, 0}), splitEights)
	}

	s.Label("window")
	s.Load(s.Param("atoms").Base(), splitScratch)
	if window := at(splitScratch, splitAt, 1); s.wide {
		s.VMOVDQU64(window, reg.Z0)
	} else {
		s.VMOVDQU(window, splitWindow[0])
		s.VMOVDQU(window.Offset(32), splitWindow[1])
	}
	bodies := s.block(s.program.Code)
	s.advance()
	s.CMPQ(splitAt, s.Load(s.Param("to"), splitScratch))
	s.JLT(operand.LabelRef("window"))

	s.Label("done")
	s.results()
	for ; len(bodies) > 0; bodies = bodies[1:] {
		jump := bodies[0][0]
		s.Label(fmt.Sprintf("body%d", jump.Arg))
		s.Comment(jump.Note)
		bodies = append(bodies, s.block(bodies[0][1:])...)
		s.JMP(operand.LabelRef(fmt.Sprintf("label%d", jump.Arg)))
	}
}

func (s *avx2Splitter) results() {
	s.Store(splitAt, s.Return("stop"))
	if len(s.outputs) == 1 {
		s.XORL(reg.EAX, reg.EAX)
		s.Store(reg.RAX, s.Return("nEnds"))
	}
	for _, out := range s.outputs {
		s.MOVQ(out.next, reg.RAX)
		s.SUBQ(s.Load(s.Param(out.param).Base(), splitScratch), reg.RAX)
		s.SHRQ(operand.U8(2), reg.RAX)
		s.Store(reg.RAX, s.Return(out.count))
	}
	s.VZEROUPPER()
	s.RET()
}

// block compiles code, except for the bodies that it may jump over. It returns those, each
// after its jump, to be placed out of line, so that most windows take no branch.
func (s *avx2Splitter) block(code []masks.Instruction) (bodies [][]masks.Instruction) {
	for i := 0; i < len(code); i++ {
		switch in := code[i]; {
		case in.Op == masks.Label:
			s.Label(fmt.Sprintf("label%d", in.Arg))
		case in.Op == masks.Match && s.wide:
			s.matchWide(in)
		case in.Op == masks.Match:
			s.match(in)
		case in.Dst != masks.None:
			s.compute(in)
		case in.Note == "":
			s.jump(in, in.Op == masks.JumpIfNone, "label")
		default:
			s.jump(in, in.Op != masks.JumpIfNone, "body")
			end := slices.IndexFunc(code, func(l masks.Instruction) bool { return l.Op == masks.Label && l.Arg == in.Arg })
			bodies, i = append(bodies, code[i:end]), end-1
		}
	}
	return bodies
}
