package asmgen

import (
	"unicode/utf8"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/engine/scan"
)

const (
	ymmSize  = 32
	laneSize = 16 // the reach of VPSHUFB
)

type classifyAVX2 struct {
	*classifyFrame
	// carry holds the previous vector's tails: of all its characters, and of those with
	// three bytes. ASCII blocks need not clear it, as no character reaches into one.
	carry [2]reg.VecVirtual
	// The row that was looked up last: a byte with its number, and a pointer to its atoms.
	recent      operand.Mem
	recentAtoms reg.GPVirtual
	// Room for vectors whose bytes are read one at a time. A read of byte 32 is harmless.
	rows, columns operand.Mem
}

func newClassifyAVX2(frame *classifyFrame) *classifyAVX2 {
	k := &classifyAVX2{classifyFrame: frame, recentAtoms: frame.GP64()}
	k.rows, k.columns, k.recent = k.AllocLocal(ymmSize), k.AllocLocal(ymmSize), k.AllocLocal(8)
	k.MOVQ(operand.U32(0), k.recent)
	k.MOVQ(k.table, k.recentAtoms)
	k.carry = [2]reg.VecVirtual{k.zero(), k.zero()}
	return k
}

func (k *classifyAVX2) ascii(otherwise operand.LabelRef) {
	low, high := k.load(k.text(0)), k.load(k.text(ymmSize))
	signs := k.signs(k.op(fixed(k.VPOR), low, high))
	k.TESTQ(signs, signs)
	k.JNZ(otherwise)
	for i, atoms := range k.lookUpASCII(low, high) {
		k.VMOVDQU(atoms, k.atoms(i*ymmSize))
	}
}

// lookUpASCII overwrites texts and returns their atoms, by scan's Deltas. Subtracting 16 at each step turns a byte negative,
// which VPSHUFB maps to zero, right after the entries that add up to its own.
func (k *classifyAVX2) lookUpASCII(texts ...reg.VecVirtual) []reg.VecVirtual {
	stored := operand.Mem{Base: k.table, Disp: -scan.AllSettings*blockSize - utf8.RuneSelf}
	if k.Atoms != nil {
		stored = k.constant(k.Name+"ASCII", k.Atoms.Deltas())
	}

	atoms := make([]reg.VecVirtual, len(texts))
	step := k.load(k.all(laneSize))
	for at := 0; at < utf8.RuneSelf; at += laneSize {
		entries := k.lanes(stored.Offset(at))
		for i, text := range texts {
			if at == 0 {
				atoms[i] = k.op(k.VPSHUFB, text, entries)
				continue
			}
			k.VPSUBB(step, text, text)
			k.VPXOR(k.op(k.VPSHUFB, text, entries), atoms[i], atoms[i])
		}
	}
	return atoms
}

func (k *classifyAVX2) mixed() {
	k.Label("vector")
	first := k.load(k.text(0))
	long := k.signs(k.op(k.VPSUBUSB, k.all(0xF0-0x80), first))
	k.TESTQ(long, long)
	k.skipUnlessZero()

	chars := k.decode(first)
	k.store(chars, k.lookUp(chars))

	k.ADDQ(operand.U8(ymmSize), k.pos)
	k.TESTQ(operand.U32(ymmSize), k.pos)
	k.JNZ(operand.LabelRef("vector"))
}

// ymmChars describes the character of two or three bytes that starts at each byte.
type ymmChars struct {
	valid, three reg.VecVirtual // masks
	row          reg.VecVirtual
	middle, last reg.VecVirtual // the character's last two bytes
}

func (k *classifyAVX2) decode(first reg.VecVirtual) ymmChars {
	and, or, andNot := fixed(k.VPAND), fixed(k.VPOR), fixed(k.VPANDN)
	second := k.load(k.text(1))
	three := k.op(k.VPCMPEQB, k.all(0xE0), k.op(and, k.all(0xF0), first))
	middle, last := k.blend(three, second, first), k.blend(three, k.text(2), second)

	high := k.op(and, three, k.op(and, k.all(0xF0), k.op(k.VPSLLW, operand.U8(4), first)))
	row := k.op(or, high, k.op(and, k.all(0x0F), k.op(k.VPSRLW, operand.U8(2), middle)))

	k.Comment("Leave out overlong forms, surrogates and missing continuation bytes.")
	group := k.op(and, k.all(0xF8), row)
	illegal := k.op(or, k.op(k.VPCMPEQB, k.all(0), group), k.op(k.VPCMPEQB, k.all(0xD8), group))
	leads := k.op(or, k.within(first, 0xC2, 0xE0-0xC2), k.op(andNot, three, illegal))
	continued := k.op(k.VPCMPGTB, k.op(k.VPMAXSB, second, last), k.load(k.all(0xC0)))
	return ymmChars{valid: k.op(and, leads, continued), three: three, row: row, middle: middle, last: last}
}

func (k *classifyAVX2) store(c ymmChars, atoms reg.VecVirtual) {
	first := k.load(k.text(0))
	out := k.lookUpASCII(first)[0]
	out = k.blend(k.load(k.text(0)), k.setting(k.invalid, ymmSize), out)
	out = k.blend(c.valid, atoms, out)

	k.Comment("Shift tails onto the second and third bytes, where they exceed any atom.")
	tails := k.op(fixed(k.VPAND), c.valid, k.op(fixed(k.VPOR), k.all(0x80), atoms))
	for i, t := range []reg.VecVirtual{tails, k.op(fixed(k.VPAND), c.three, tails)} {
		before := k.YMM()
		k.VPERM2I128(operand.U8(0x21), t, k.carry[i], before)
		k.VPMAXUB(k.op(k.VPALIGNR, operand.U8(laneSize-1-i), before, t), out, out)
		k.VMOVDQA(t, k.carry[i])
	}
	k.VMOVDQU(out, k.atoms(0))
}

// within returns the mask of the bytes from first to first+count-1.
func (k *classifyAVX2) within(v reg.VecVirtual, first, count byte) reg.VecVirtual {
	return k.between(v, k.all(0x80-first), k.all(0x80+count))
}

func (k *classifyAVX2) between(v reg.VecVirtual, signedFirst, signedCount operand.Mem) reg.VecVirtual {
	return k.op(k.VPCMPGTB, k.op(k.VPADDB, signedFirst, v), k.load(signedCount))
}

func (k *classifyAVX2) op(op vectorOp, sources ...operand.Op) reg.VecVirtual {
	return into(k.YMM(), op, sources...)
}

func (k *classifyAVX2) all(b byte) operand.Mem { return k.splat(b, ymmSize) }

func (k *classifyAVX2) zero() reg.VecVirtual { return k.load(k.all(0)) }

func (k *classifyAVX2) load(m operand.Mem) reg.VecVirtual {
	v := k.YMM()
	k.VMOVDQU(m, v)
	return v
}

// lanes loads 16 bytes into both lanes.
func (k *classifyAVX2) lanes(m operand.Mem) reg.VecVirtual {
	v := k.YMM()
	k.VBROADCASTI128(m, v)
	return v
}

// blend takes each byte from yes where the sign of mask is set, and otherwise from no.
func (k *classifyAVX2) blend(mask, yes, no operand.Op) reg.VecVirtual {
	v := k.YMM()
	k.VPBLENDVB(mask, yes, no, v)
	return v
}

func (k *classifyAVX2) signs(v reg.VecVirtual) reg.GPVirtual {
	bits := k.GP64()
	k.VPMOVMSKB(v, bits.As32())
	return bits
}
