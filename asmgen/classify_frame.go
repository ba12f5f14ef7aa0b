package asmgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/engine/scan"
)

// ClassifyAMD64 returns an assembly file with each classifier's AVX2 and AVX-512 kernel.
func ClassifyAMD64(classifiers []Classifier) ([]byte, error) {
	f := newAMD64File()
	for _, c := range classifiers {
		c.kernels(f)
	}
	return f.source()
}

func (c Classifier) kernels(f *amd64File) {
	narrow := newClassifyFrame(f, c, "AVX2")
	narrow.loop(newClassifyAVX2(narrow))
	wide := newClassifyFrame(f, c, "AVX512")
	wide.loop(newClassifyAVX512(wide))
}

// classifyTier is the vector code of one instruction set.
type classifyTier interface {
	// ascii classifies the block at pos if it is ASCII, and otherwise jumps.
	ascii(otherwise operand.LabelRef)
	// mixed classifies any block at pos and moves pos past it.
	mixed()
}

// classifyFrame is the scalar code that the tiers share.
type classifyFrame struct {
	*amd64File
	Classifier
	dst, src, n, table reg.Register
	pos, skipped       reg.GPVirtual
	runs               []rowRun
	invalid            setting
}

func newClassifyFrame(f *amd64File, c Classifier, tier string) *classifyFrame {
	f.function(c.Name+tier, "func(dst, src *byte, n int, table *byte) (done int, skipped uint64)")
	k := &classifyFrame{
		amd64File: f, Classifier: c,
		dst: f.param("dst"), src: f.param("src"), n: f.param("n"), table: f.param("table"),
		pos: f.GP64(), skipped: f.GP64(),
	}
	k.runs, k.invalid = c.settings()
	k.XORQ(k.pos, k.pos)
	k.XORQ(k.skipped, k.skipped)
	return k
}

func (k *classifyFrame) loop(tier classifyTier) {
	last, done := k.GP64(), k.GP64()
	k.LEAQ(operand.Mem{Base: k.n, Disp: -blockSize}, last)

	k.Label("block")
	tier.ascii("mixed")
	k.ADDQ(operand.U8(blockSize), k.pos)
	k.Label("next")
	k.CMPQ(k.pos, last)
	k.JLE(operand.LabelRef("block"))

	k.Comment("Finish with a block that overlaps the one before, if it is ASCII.")
	k.MOVQ(k.pos, done)
	k.CMPQ(k.pos, k.n)
	k.JEQ(operand.LabelRef("return"))
	k.MOVQ(last, k.pos)
	tier.ascii("return")
	k.MOVQ(k.n, done)

	k.Label("return")
	k.Store(done, k.Return("done"))
	k.Store(k.skipped, k.Return("skipped"))
	k.VZEROUPPER()
	k.RET()

	k.Label("mixed")
	end := k.GP64()
	k.MOVQ(k.pos, done)
	k.LEAQ(operand.Mem{Base: k.pos, Disp: lookahead}, end)
	k.CMPQ(end, last)
	k.JGT(operand.LabelRef("return"))
	tier.mixed()
	k.JMP(operand.LabelRef("next"))
}

func (k *classifyFrame) setting(s setting, size int) operand.Mem {
	if s.Offset != 0 {
		return operand.Mem{Base: k.table, Disp: s.Offset}
	}
	return k.splat(s.Value, size)
}

func (k *classifyFrame) text(offset int) operand.Mem {
	return operand.Mem{Base: k.src, Index: k.pos, Scale: 1, Disp: offset}
}

func (k *classifyFrame) atoms(offset int) operand.Mem {
	return operand.Mem{Base: k.dst, Index: k.pos, Scale: 1, Disp: offset}
}

// skipUnlessZero sets the block's bit in skipped if the zero flag is clear.
func (k *classifyFrame) skipUnlessZero() {
	block := k.GP64()
	k.JZ(operand.LabelRef("decode"))
	k.MOVQ(k.pos, block)
	k.SHRQ(operand.U8(6), block)
	k.BTSQ(block, k.skipped)
	k.Label("decode")
}

// rowAtoms returns a pointer to the atoms of the row whose number is the byte at m.
func (k *classifyFrame) rowAtoms(m operand.Mem) reg.GPVirtual {
	row := k.GP64()
	k.MOVBQZX(m, row)
	k.MOVWQZX(operand.Mem{Base: k.table, Index: row, Scale: 2, Disp: scan.IndexOffset}, row)
	k.SHLQ(operand.U8(8), row)
	k.ADDQ(k.table, row)
	return row
}

// vectorOp is an instruction with two sources, in Go's order.
type vectorOp func(...operand.Op)

// fixed adapts the instructions that avo declares with a fixed number of operands.
func fixed(op func(a, b, dst operand.Op)) vectorOp {
	return func(ops ...operand.Op) { op(ops[0], ops[1], ops[2]) }
}

// into emits op with the given sources and returns its destination.
func into[R reg.Register](dst R, op vectorOp, sources ...operand.Op) R {
	op(append(sources, dst)...)
	return dst
}
