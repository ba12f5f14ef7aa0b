package asmgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const zmmSize = 64

// Conditions of VPCMPUB and VPCMPB, and a function of VPTERNLOGD.
const (
	cmpLess    = operand.U8(1)
	cmpUnequal = operand.U8(4)
	cmpAtLeast = operand.U8(5)
	cmpAbove   = operand.U8(6)
	bitSelect  = operand.U8(0xD8) // mask, yes, no
)

type classifyAVX512 struct {
	*classifyFrame
	carry      [2]reg.VecVirtual // as in classifyAVX2
	asciiAtoms [2]reg.VecVirtual
	rows       operand.Mem
}

func newClassifyAVX512(frame *classifyFrame) *classifyAVX512 {
	k := &classifyAVX512{classifyFrame: frame, rows: frame.AllocLocal(zmmSize)}
	for i := range 2 {
		k.carry[i] = k.load(k.all(0))
		k.asciiAtoms[i] = k.load(operand.Mem{Base: k.table, Disp: i * zmmSize})
	}
	return k
}

func (k *classifyAVX512) ascii(otherwise operand.LabelRef) {
	text := k.load(k.text(0))
	signs := k.signs(text)
	k.KORTESTQ(signs, signs)
	k.JNZ(otherwise)
	k.VPERMI2B(k.asciiAtoms[1], k.asciiAtoms[0], text)
	k.VMOVDQU64(text, k.atoms(0))
}

func (k *classifyAVX512) mixed() {
	first := k.load(k.text(0))
	long := k.mask(k.VPCMPUB, cmpAtLeast, k.all(0xF0), first)
	k.KORTESTQ(long, long)
	k.skipUnlessZero()

	chars := k.decode(first)
	k.store(first, chars, k.lookUp(chars))
	k.ADDQ(operand.U8(zmmSize), k.pos)
}

// zmmChars describes the character of two or three bytes that starts at each byte.
type zmmChars struct {
	valid, three reg.OpmaskVirtual
	row, column  reg.VecVirtual
}

func (k *classifyAVX512) decode(first reg.VecVirtual) zmmChars {
	second := k.load(k.text(1))
	three := k.within(first, 0xE0, 0xF0-0xE0)
	middle, last := k.op(k.VPBLENDMB, second, first, three), k.op(k.VPBLENDMB, k.text(2), second, three)

	row := k.op(fixed(k.VMOVDQU8_Z), k.op(k.VPSLLW, operand.U8(4), first), three)
	k.VPTERNLOGD(bitSelect, k.all(0x0F), k.op(k.VPSRLW, operand.U8(2), middle), row)
	column := k.op(k.VPSLLW, operand.U8(6), middle)
	k.VPTERNLOGD(bitSelect, k.all(0x3F), last, column)

	k.Comment("Leave out overlong forms, surrogates and missing continuation bytes.")
	group := k.op(k.VPANDD, k.all(0xF8), row)
	legal := k.mask(k.VPTESTMB, group, group, three)
	legal = k.mask(k.VPCMPUB, cmpUnequal, k.all(0xD8), group, legal)
	leads := k.mask(fixed(k.KORQ), legal, k.within(first, 0xC2, 0xE0-0xC2))
	valid := k.mask(k.VPCMPB, cmpLess, k.all(0xC0), k.op(k.VPMAXSB, second, last), leads)
	return zmmChars{valid: valid, three: three, row: row, column: column}
}

// lookUp returns the atoms of the valid characters.
func (k *classifyAVX512) lookUp(c zmmChars) reg.VecVirtual {
	atoms, open := k.load(k.all(0)), c.valid
	for _, run := range k.runs {
		k.Comment(run.Comment)
		in := k.mask(k.VPCMPUB, cmpLess, k.setting(run.Count, zmmSize), k.op(k.VPSUBB, k.setting(run.First, zmmSize), c.row))
		k.VMOVDQU8(k.setting(run.Atom, zmmSize), in, atoms)
		open = k.mask(fixed(k.KANDNQ), open, in)
	}
	pending := k.bits(open)
	k.TESTQ(pending, pending)
	k.JZ(operand.LabelRef("store"))

	k.VMOVDQU64(c.row, k.rows)
	upper := k.signs(c.column)
	k.Label("row")
	lane := k.GP64()
	k.TZCNTQ(pending, lane)
	number := k.rows.Idx(lane, 1)
	table := operand.Mem{Base: k.rowAtoms(number)}
	var halves [2]reg.VecVirtual
	for i := range halves {
		halves[i] = k.load(table.Offset(2 * i * zmmSize))
		k.VPERMT2B(table.Offset((2*i+1)*zmmSize), c.column, halves[i])
	}
	same := k.mask(k.VPCMPEQB, k.op(k.VPBROADCASTB, number), c.row)
	k.VMOVDQU8(k.op(k.VPBLENDMB, halves[1], halves[0], upper), same, atoms)
	k.ANDNQ(pending, k.bits(same), pending)
	k.JNZ(operand.LabelRef("row"))
	k.Label("store")
	return atoms
}

// store overwrites first.
func (k *classifyAVX512) store(first reg.VecVirtual, c zmmChars, atoms reg.VecVirtual) {
	signs, out := k.signs(first), first
	k.VPERMI2B(k.asciiAtoms[1], k.asciiAtoms[0], out)
	k.VMOVDQU8(k.setting(k.invalid, zmmSize), signs, out)
	k.VMOVDQU8(atoms, c.valid, out)

	k.Comment("Shift tails onto the second and third bytes, where they exceed any atom.")
	tails := k.ZMM()
	k.VPADDB_Z(k.all(0x80), atoms, c.valid, tails)
	for i, t := range []reg.VecVirtual{tails, k.op(fixed(k.VMOVDQU8_Z), tails, c.three)} {
		before := k.op(k.VALIGNQ, operand.U8(6), k.carry[i], t)
		k.VPMAXUB(k.op(k.VPALIGNR, operand.U8(laneSize-1-i), before, t), out, out)
		k.VMOVDQA64(t, k.carry[i])
	}
	k.VMOVDQU64(out, k.atoms(0))
}

// within returns the mask of the bytes from first to first+count-1.
func (k *classifyAVX512) within(v reg.VecVirtual, first, count byte) reg.OpmaskVirtual {
	return k.mask(k.VPCMPUB, cmpLess, k.all(count), k.op(k.VPSUBB, k.all(first), v))
}

func (k *classifyAVX512) op(op vectorOp, sources ...operand.Op) reg.VecVirtual {
	return into(k.ZMM(), op, sources...)
}

func (k *classifyAVX512) mask(op vectorOp, sources ...operand.Op) reg.OpmaskVirtual {
	return into(k.K(), op, sources...)
}

func (k *classifyAVX512) all(b byte) operand.Mem { return k.splat(b, zmmSize) }

func (k *classifyAVX512) load(m operand.Mem) reg.VecVirtual { return k.op(k.VMOVDQU64, m) }

func (k *classifyAVX512) signs(v reg.VecVirtual) reg.OpmaskVirtual {
	m := k.K()
	k.VPMOVB2M(v, m)
	return m
}

func (k *classifyAVX512) bits(m reg.OpmaskVirtual) reg.GPVirtual {
	r := k.GP64()
	k.KMOVQ(m, r)
	return r
}
