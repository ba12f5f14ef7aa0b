package asmgen

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/asmgen/masks"
)

// eights has an 8 in each of its 32-bit lanes.
var eights = reg.Y4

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
	p := s.program
	spare := slices.DeleteFunc(slices.Clone(maskRegisters), func(r reg.GPPhysical) bool {
		holds := func(slot int) bool { return slot != masks.None && s.slots[slot] == operand.Op(r) }
		return r == s.ends || holds(p.Starts) || holds(p.Ends) || holds(p.Resume)
	})
	step, table := spare[0], spare[1]

	s.Comment("Step to the last resume point, or give up if there is none.")
	s.LZCNTQ(s.slots[p.Resume], s.scratch)
	s.MOVL(operand.U32(masks.Width-1), step.As32())
	s.SUBQ(s.scratch, step)
	s.JLE(operand.LabelRef("done"))
	s.LEAQ(s.constant("bitOffsets", bitOffsets()), table)
	s.flatten(s.slots[p.Starts], s.starts, step, table, spare[2:])
	if s.ends != nil {
		s.flatten(s.slots[p.Ends], s.ends, step, table, spare[2:])
	}
	s.ADDQ(step, s.at)
}

// flatten appends the offsets of bits 1 to step of a mask at next. It takes no branch: each
// byte of the mask stores eight offsets, and next moves on by as many as are real.
func (s *avx2Splitter) flatten(slot operand.Op, next, step, table reg.GPPhysical, spare []reg.GPPhysical) {
	mask, group, base, offsets := spare[0], spare[1], reg.Y2, reg.Y3
	s.Comment("Turn the bits into offsets.")
	s.MOVQ(slot, mask)
	s.SHRQ(operand.U8(1), mask)
	s.BZHIQ(step, mask, mask)
	s.VMOVD(s.at.As32(), base.AsX())
	s.VPBROADCASTD(base.AsX(), base)
	for i := range masks.Width / 8 {
		if i > 0 {
			s.SHRQ(operand.U8(8), mask)
			s.VPADDD(eights, base, base)
		}
		s.MOVBLZX(mask.As8(), group.As32())
		s.VPMOVZXBD(operand.Mem{Base: table, Index: group, Scale: 8}, offsets)
		s.VPADDD(base, offsets, offsets)
		s.VMOVDQU(offsets, operand.Mem{Base: next})
		s.POPCNTL(group.As32(), group.As32())
		s.LEAQ(operand.Mem{Base: next, Index: group, Scale: 4}, next)
	}
}
