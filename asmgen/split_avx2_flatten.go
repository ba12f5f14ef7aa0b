package asmgen

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/compiler/masks"
)

// bitOffsets returns 8 bytes for each byte value: the places of its set bits, counted
// from one.
func bitOffsets() []byte {
	table := make([]byte, 256*8)
	for value := range 256 {
		row := table[8*value:][:0]
		for bit := range byte(8) {
			if value>>bit&1 != 0 {
				row = append(row, bit+1)
			}
		}
	}
	return table
}

// advance writes the window's pieces up to its last resume point, and moves there.
func (s *avx2Splitter) advance() {
	spare := slices.DeleteFunc(slices.Clone(slotRegisters[:]), func(r reg.GPPhysical) bool {
		return slices.ContainsFunc(s.outputs, func(out avx2Output) bool { return s.slots[out.slot] == operand.Op(r) })
	})
	step, table := spare[len(spare)-1], spare[len(spare)-2]

	s.Comment("Step to the last resume point, or give up if there is none.")
	s.LZCNTQ(s.slots[s.program.Resume], splitScratch)
	s.MOVL(operand.U32(masks.Width-1), step.As32())
	s.SUBQ(splitScratch, step)
	s.JLE(operand.LabelRef("done"))
	s.VMOVD(splitAt.As32(), reg.X0)
	s.ADDQ(step, splitAt)
	for _, out := range s.outputs {
		if s.wide {
			s.flattenWide(out, step, spare)
			continue
		}
		s.LEAQ(s.constant("bitOffsets", bitOffsets()), table)
		s.flatten(out, step, table, spare)
	}
}

// flatten appends the offsets of bits 1 to step of a mask, in the window at X0. It takes no
// branch: each byte of the mask stores eight offsets, and as many are kept as are real.
func (s *avx2Splitter) flatten(out avx2Output, step, table reg.GPPhysical, spare []reg.GPPhysical) {
	mask, group, next, base, offsets := spare[0], spare[1], spare[2], reg.Y2, reg.Y3
	s.Comment("Turn the bits into offsets.")
	s.RORXQ(operand.U8(1), s.slots[out.slot], mask)
	s.BZHIQ(step, mask, mask)
	s.MOVQ(out.next, next)
	s.VPBROADCASTD(reg.X0, base)
	for i := range masks.Width / 8 {
		if i > 0 {
			s.SHRQ(operand.U8(8), mask)
			s.VPADDD(splitEights, base, base)
		}
		s.MOVBLZX(mask.As8(), group.As32())
		s.VPMOVZXBD(operand.Mem{Base: table, Index: group, Scale: 8}, offsets)
		s.VPADDD(base, offsets, offsets)
		s.VMOVDQU(offsets, operand.Mem{Base: next})
		s.POPCNTL(group.As32(), group.As32())
		s.LEAQ(operand.Mem{Base: next, Index: group, Scale: 4}, next)
	}
	s.MOVQ(next, out.next)
}
