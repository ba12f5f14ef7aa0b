package asmgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// addedKernel returns the first place from pos on where an added token may start, or n-1.
// It needs n > 32 and pos < n, and reads only text[:n].
func addedKernel(f *amd64File) {
	f.function("nextAVX2", "func(starts *[64]byte, text *byte, pos, n int) int")
	starts, text, pos, last := f.param("starts"), f.param("text"), f.param("pos"), f.param("n")
	f.SUBQ(operand.U8(33), last) // the last place where a whole vector has a byte after it
	nibble, zero := f.broadcast(15), f.YMM()
	f.VPXOR(zero, zero, zero)
	var tables [4]reg.VecVirtual
	for i := range tables {
		tables[i] = f.YMM()
		f.VBROADCASTI128(mem{Base: starts, Disp: 16 * i}, tables[i])
	}
	found := f.GP64()
	candidates := func(from reg.Register) {
		groups := f.YMM()
		f.VPCMPEQB(zero, zero, groups)
		for i := range 2 {
			low, high := f.YMM(), f.YMM()
			f.VMOVDQU(at(text, from, 1).Offset(i), low)
			f.VPSRLW(operand.U8(4), low, high)
			for j, v := range []reg.VecVirtual{low, high} {
				f.VPAND(nibble, v, v)
				f.VPSHUFB(v, tables[2*i+j], v)
				f.VPAND(v, groups, groups)
			}
		}
		f.VPCMPEQB(zero, groups, groups)
		f.VPMOVMSKB(groups, found.As32())
		f.XORL(operand.I32(-1), found.As32())
	}

	f.Label("next")
	f.CMPQ(pos, last)
	f.JGE(label("tail"))
	candidates(pos)
	f.JNE(label("done"))
	f.ADDQ(operand.U8(32), pos)
	f.JMP(label("next"))

	f.Label("tail")
	candidates(last)
	f.BTSQ(operand.U8(32), found)
	f.NEGQ(last)
	f.ADDQ(pos, last)
	f.SHRXQ(last, found, found)

	f.Label("done")
	f.TZCNTQ(found, found)
	f.ADDQ(found, pos)
	f.Store(pos, f.ReturnIndex(0))
	f.VZEROUPPER()
	f.RET()
}
