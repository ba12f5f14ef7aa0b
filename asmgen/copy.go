package asmgen

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	copyGroup = 8  // ids that are checked at once
	copyRun   = 4  // tokens that share a store
	copyWidth = 32 // bytes in a store
)

// copyKernel writes the AVX2 kernel with which decoding joins the texts of ids.
//
// Unaligned stores are what limits a loop that copies token by token. So each token of a
// run is loaded from as far before its text as the tokens before it are long, which puts
// it in its place in the vector, and the run is blended and stored once.
func copyKernel(f *amd64File) {
	f.function("copyTokensKernel",
		"func(room []byte, ids []uint32, offsets, texts *byte, from, last uint32) (size, done int)")
	c := tokenCopier{
		amd64File: f,
		out:       f.Load(f.Param("room").Base(), f.GP64()),
		ids:       f.Load(f.Param("ids").Base(), f.GP64()),
		offsets:   f.Load(f.Param("offsets"), f.GP64()),
		texts:     f.Load(f.Param("texts"), f.GP64()),
		masks:     f.GP64(),
	}
	masks := slices.Concat(make([]byte, copyWidth), bytes.Repeat([]byte{0xFF}, copyWidth))
	f.LEAQ(f.constant("masks", masks).Offset(copyWidth), c.masks)
	lastOut := c.lastPlace("room", c.out, 1, copyGroup*copyWidth)
	lastIDs := c.lastPlace("ids", c.ids, 4, copyGroup)
	from, last, group, clamped := c.spread("from"), c.spread("last"), f.YMM(), f.YMM()

	f.Label("group")
	f.VMOVDQU(operand.Mem{Base: c.ids}, group)
	f.VPMAXUD(from, group, clamped)
	f.VPMINUD(last, clamped, clamped)
	f.VPXOR(group, clamped, clamped)
	f.VPTEST(clamped, clamped)
	f.JNZ(operand.LabelRef("done"))
	for first := 0; first < copyGroup; first += copyRun {
		c.together(first)
	}
	f.ADDQ(operand.U8(4*copyGroup), c.ids)
	f.CMPQ(c.out, lastOut)
	f.JA(operand.LabelRef("done"))
	f.CMPQ(c.ids, lastIDs)
	f.JBE(operand.LabelRef("group"))

	f.Label("done")
	f.SUBQ(f.Load(f.Param("room").Base(), f.GP64()), c.out)
	f.SUBQ(f.Load(f.Param("ids").Base(), f.GP64()), c.ids)
	f.SHRQ(operand.U8(2), c.ids)
	f.Store(c.out, f.Return("size"))
	f.Store(c.ids, f.Return("done"))
	f.VZEROUPPER()
	f.RET()
	for first := 0; first < copyGroup; first += copyRun {
		c.apart(first)
	}
}

// A tokenCopier holds the registers of copyKernel.
type tokenCopier struct {
	*amd64File
	out, ids, offsets, texts reg.Register
	masks                    reg.Register // the vector n bytes before it selects all but n bytes
}

func numbered(label string, i int) operand.LabelRef { return operand.LabelRef(fmt.Sprint(label, i)) }

// lastPlace returns a local with the last address in a slice that n elements follow.
func (c tokenCopier) lastPlace(param string, base reg.Register, elementSize uint8, n int) operand.Mem {
	place, local := c.Load(c.Param(param).Len(), c.GP64()), c.AllocLocal(8)
	c.LEAQ(operand.Mem{Base: base, Index: place, Scale: elementSize, Disp: -n * int(elementSize)}, place)
	c.MOVQ(place, local)
	return local
}

func (c tokenCopier) spread(param string) reg.VecVirtual {
	v := c.YMM()
	c.VMOVD(c.Load(c.Param(param), c.GP32()), v.AsX())
	c.VPBROADCASTD(v.AsX(), v)
	return v
}

// bounds loads the offsets of the text of the group's token i.
func (c tokenCopier) bounds(i int) (start, end reg.GPVirtual) {
	start, end = c.GP64(), c.GP64()
	c.MOVL(operand.Mem{Base: c.ids, Disp: 4 * i}, end.As32())
	c.MOVL(operand.Mem{Base: c.offsets, Index: end, Scale: 4}, start.As32())
	c.MOVL(operand.Mem{Base: c.offsets, Index: end, Scale: 4, Disp: 4}, end.As32())
	return start, end
}

func (c tokenCopier) text(offset reg.Register) operand.Mem {
	return operand.Mem{Base: c.texts, Index: offset, Scale: 1}
}

// together copies the run that begins with the group's token first, unless it has an
// empty token or is too long for one store.
func (c tokenCopier) together(first int) {
	// back[i] is minus the length of the run up to the end of token i.
	var back, source [copyRun]reg.GPVirtual
	for i := range copyRun {
		back[i], source[i] = c.bounds(first + i)
		c.SUBQ(source[i], back[i])
		c.JZ(numbered("apart", first))
		if i > 0 {
			c.ADDQ(back[i-1], back[i])
		}
		c.ADDQ(back[i], source[i])
	}
	c.CMPQ(back[copyRun-1], operand.I8(-copyWidth))
	c.JL(numbered("apart", first))
	run, mask := c.YMM(), c.YMM()
	c.VMOVDQU(c.text(source[0]), run)
	for i := 1; i < copyRun; i++ {
		c.VMOVDQU(operand.Mem{Base: c.masks, Index: back[i-1], Scale: 1}, mask)
		c.VPBLENDVB(mask, c.text(source[i]), run, run)
	}
	c.VMOVDQU(run, operand.Mem{Base: c.out})
	c.SUBQ(back[copyRun-1], c.out)
	c.Label(string(numbered("copied", first)))
}

// apart copies a run token by token, and leaves an empty or long one to the caller.
func (c tokenCopier) apart(first int) {
	c.Label(string(numbered("apart", first)))
	for i := first; i < first+copyRun; i++ {
		start, length := c.bounds(i)
		c.SUBQ(start, length)
		c.JZ(numbered("stop", i))
		c.CMPQ(length, operand.U8(copyWidth))
		c.JA(numbered("stop", i))
		token := c.YMM()
		c.VMOVDQU(c.text(start), token)
		c.VMOVDQU(token, operand.Mem{Base: c.out})
		c.ADDQ(length, c.out)
	}
	c.JMP(numbered("copied", first))
	for i := first; i < first+copyRun; i++ {
		c.Label(string(numbered("stop", i)))
		c.ADDQ(operand.U8(4*i), c.ids)
		c.JMP(operand.LabelRef("done"))
	}
}
