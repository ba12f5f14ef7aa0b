package masks

import (
	"math/bits"
	"slices"
)

// Run is the slow twin of the kernels made from p, and a bitsplit.SplitKernel.
func (p *Program) Run(atoms []byte, from, to int, starts, ends []uint32) (stop, nStarts, nEnds int) {
	slots := make([]uint64, p.Slots)
	for from < to {
		p.window(slots, atoms[from:from+Width])
		step := bits.Len64(slots[p.Resume] >> 1)
		if step == 0 {
			break
		}
		nStarts += flatten(starts[nStarts:], slots[p.Starts], from, step)
		if p.Ends != None {
			nEnds += flatten(ends[nEnds:], slots[p.Ends], from, step)
		}
		from += step
	}
	return from, nStarts, nEnds
}

// flatten writes the offsets of bits 1 to last of mask, and returns their number.
func flatten(dst []uint32, mask uint64, base, last int) (n int) {
	for i := 1; i <= last; i++ {
		if mask>>i&1 != 0 {
			dst[n] = uint32(base + i)
			n++
		}
	}
	return n
}

func (p *Program) window(slots []uint64, atoms []byte) {
	for pc := 0; pc < len(p.Code); pc++ {
		in := &p.Code[pc]
		switch in.Op {
		case Label:
		case JumpIfNone, JumpIfAny:
			if none := slots[in.A] == 0 || in.B != None && slots[in.A]&slots[in.B] == 0; none == (in.Op == JumpIfNone) {
				pc = slices.IndexFunc(p.Code, func(l Instruction) bool { return l.Op == Label && l.Arg == in.Arg })
			}
		case Match:
			slots[in.Dst] = in.match(atoms)
		default:
			slots[in.Dst] = in.compute(slots)
		}
	}
}

func (in *Instruction) match(atoms []byte) (mask uint64) {
	selection, value := in.Bits()
	for i, atom := range atoms {
		if atom&selection == value {
			mask |= 1 << i
		}
	}
	return mask
}

func (in *Instruction) compute(slots []uint64) uint64 {
	a := slots[in.A]
	switch in.Op {
	case Not:
		return ^a
	case Below:
		return (a - 1) &^ a
	case ShiftLeft:
		return a << in.Arg
	case ShiftRight:
		return a >> in.Arg
	case And:
		return a & slots[in.B]
	case AndNot:
		return a &^ slots[in.B]
	case Or:
		return a | slots[in.B]
	case Xor:
		return a ^ slots[in.B]
	case Add:
		return a + slots[in.B]
	default:
		return a
	}
}
