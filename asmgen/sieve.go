package asmgen

import (
	"bytes"
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// sieveKernel writes the kernels that all normalizers share. Package norm declares them.
func sieveKernel(f *amd64File) {
	k := sieveKernels{f}
	k.skip()
	k.translate()
	k.copySingles()
}

type sieveKernels struct{ *amd64File }

func (k sieveKernels) skip() {
	k.function("skipAVX2", fmt.Sprintf("func(s string, t *[%d]byte) int", normfmt.SieveSize))
	table, nibble := k.Load(k.Param("t"), k.GP64()), k.broadcast(0x0F)
	k.search(func(text operand.Mem) reg.GPVirtual {
		return k.nonZero(k.suspects(table, text, nibble))
	})
}

func (k sieveKernels) translate() {
	k.function("translateAVX2", fmt.Sprintf("func(dst *byte, s string, t *[%d]byte) int", normfmt.SieveSize))
	dst := k.Load(k.Param("dst"), k.GP64())
	table, nibble := k.Load(k.Param("t"), k.GP64()), k.broadcast(0x0F)
	k.search(func(text operand.Mem) reg.GPVirtual {
		in, controls, capitals := k.YMM(), k.YMM(), k.YMM()
		k.VMOVDQU(text, in)
		k.VPADDUSB(k.splat(0x70, 32), in, controls) // from 16 up, the top bit makes the look-up zero
		k.VPADDB(k.splat(0x80-'A', 32), in, capitals)
		k.VPCMPGTB(k.splat(0x80+25, 32), capitals, capitals)
		k.VPANDN(k.row(table, normfmt.SieveCapitals), capitals, capitals)
		k.VPADDB(k.lookUp(table, normfmt.SieveControls, controls), capitals, capitals)
		k.VPADDB(in, capitals, capitals)
		k.VMOVDQU(capitals, operand.Mem{Base: dst, Index: text.Index, Scale: 1})

		stops := k.YMM()
		bits := []byte{1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0}
		k.VMOVDQU(k.constant("nibbleBits", bytes.Repeat(bits, 2)), stops)
		k.VPSHUFB(k.high(in, nibble), stops, stops)
		k.VPAND(k.lookUp(table, normfmt.SieveStops, in), stops, stops)
		k.VPOR(k.suspects(table, text, nibble), stops, stops)
		return k.nonZero(stops)
	})
}

func (k sieveKernels) copySingles() {
	k.function("copySinglesAVX2", "func(dst *byte, s string) int")
	dst, wanted := k.Load(k.Param("dst"), k.GP64()), k.broadcast(' ')
	k.search(func(text operand.Mem) reg.GPVirtual {
		first, second, mask := k.YMM(), k.YMM(), k.GP64()
		k.VMOVDQU(text, first)
		k.VMOVDQU(first, operand.Mem{Base: dst, Index: text.Index, Scale: 1})
		k.VPCMPEQB(first, wanted, first)
		k.VPCMPEQB(text.Offset(1), wanted, second)
		k.VPAND(first, second, first)
		k.VPMOVMSKB(first, mask.As32())
		return mask
	})
}

// search finishes a function that returns the first position below len(s)-2 whose bit
// stops sets. The last vector overlaps the one before it, so nothing is read beyond s.
func (k sieveKernels) search(stops func(text operand.Mem) reg.GPVirtual) {
	base, last, i := k.Load(k.Param("s").Base(), k.GP64()), k.Load(k.Param("s").Len(), k.GP64()), k.GP64()
	k.SUBQ(operand.Imm(32+2), last)
	k.XORQ(i, i)

	k.Label("vector")
	mask := stops(operand.Mem{Base: base, Index: i, Scale: 1})
	k.TESTL(mask.As32(), mask.As32())
	k.JNZ(operand.LabelRef("done"))
	k.ADDQ(operand.Imm(32), i)
	k.CMPQ(i, last)
	k.JLE(operand.LabelRef("vector"))
	k.SUBQ(operand.Imm(32), i)
	k.CMPQ(i, last)
	k.MOVQ(last, i)
	k.JNE(operand.LabelRef("vector"))

	k.Label("done")
	k.TZCNTL(mask.As32(), mask.As32()) // 32 if nothing stopped
	k.ADDQ(mask, i)
	k.VZEROUPPER()
	k.Store(i, k.ReturnIndex(0))
	k.RET()
}

// suspects returns, for each position, the bits that the next three bytes' nibbles share.
func (k sieveKernels) suspects(table reg.Register, text operand.Mem, nibble reg.VecVirtual) reg.VecVirtual {
	var all reg.VecVirtual
	for i := range 3 {
		low := k.YMM()
		k.VMOVDQU(text.Offset(i), low)
		shared := k.lookUp(table, normfmt.SieveNibbles+32*i, k.high(low, nibble))
		k.VPAND(nibble, low, low)
		k.VPAND(k.lookUp(table, normfmt.SieveNibbles+32*i+16, low), shared, shared)
		if all != nil {
			k.VPAND(all, shared, shared)
		}
		all = shared
	}
	return all
}

func (k sieveKernels) high(v, nibble reg.VecVirtual) reg.VecVirtual {
	high := k.YMM()
	k.VPSRLW(operand.Imm(4), v, high)
	k.VPAND(nibble, high, high)
	return high
}

func (k sieveKernels) row(table reg.Register, offset int) reg.VecVirtual {
	row := k.YMM()
	k.VBROADCASTI128(operand.Mem{Base: table, Disp: offset}, row)
	return row
}

func (k sieveKernels) lookUp(table reg.Register, offset int, index reg.VecVirtual) reg.VecVirtual {
	row := k.row(table, offset)
	k.VPSHUFB(index, row, row)
	return row
}

// nonZero returns a bit for each byte of v that is not zero.
func (k sieveKernels) nonZero(v reg.VecVirtual) reg.GPVirtual {
	mask := k.GP64()
	k.VPADDUSB(k.splat(0x7F, 32), v, v)
	k.VPMOVMSKB(v, mask.As32())
	return mask
}
