package asmgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fewChars is how many characters of a vector are looked up one by one, with no branch.
// That is the punctuation among Han or the accents among ASCII, whose rows vary too much
// for a loop over rows to be predicted.
const fewChars = 3

// lookUp returns the atoms of the valid characters.
func (k *classifyAVX2) lookUp(c ymmChars) reg.VecVirtual {
	atoms, open := k.zero(), c.valid
	for _, run := range k.runs {
		k.Comment(run.Comment)
		in := k.between(c.row, k.setting(run.SignedFirst, ymmSize), k.setting(run.SignedCount, ymmSize))
		k.VPBLENDVB(in, k.setting(run.Atom, ymmSize), atoms, atoms)
		open = k.op(fixed(k.VPANDN), open, in)
	}
	pending, count := k.signs(open), k.GP64()
	k.VMOVDQU(c.row, k.rows)
	k.POPCNTQ(pending, count)
	k.CMPQ(count, operand.U8(fewChars))
	k.JA(operand.LabelRef("many"))
	k.lookUpFew(c, pending, atoms)
	k.JMP(operand.LabelRef("store"))
	k.Label("many")
	k.lookUpRows(c, pending, atoms)
	k.Label("store")
	return atoms
}

// lookUpFew sets the atoms of the first pending characters. When there is none left the
// lane is 32, whose mask is empty.
func (k *classifyAVX2) lookUpFew(c ymmChars, pending reg.GPVirtual, atoms reg.VecVirtual) {
	high := k.op(fixed(k.VPAND), k.all(0xC0), k.op(k.VPSLLW, operand.U8(6), c.middle))
	k.VMOVDQU(k.op(fixed(k.VPOR), high, k.op(fixed(k.VPAND), k.all(0x3F), c.last)), k.columns)

	oneLane, masks := make([]byte, 2*ymmSize), k.GP64()
	oneLane[ymmSize] = 0xFF
	k.LEAQ(k.constant("oneLane", oneLane).Offset(ymmSize), masks)
	for range fewChars {
		lane, column := k.GP64(), k.GP64()
		k.TZCNTL(pending.As32(), lane.As32())
		k.BLSRQ(pending, pending)
		k.MOVBQZX(k.columns.Idx(lane, 1), column)
		atom := k.op(k.VPBROADCASTB, operand.Mem{Base: k.rowAtoms(k.rows.Idx(lane, 1))}.Idx(column, 1))
		k.NEGQ(lane)
		k.VPBLENDVB(k.load(operand.Mem{Base: masks}.Idx(lane, 1)), atom, atoms, atoms)
	}
}

// lookUpRows sets the atoms of all pending characters, a row at a time. It starts with the
// recent row, which is nearly always right and whose loads wait for nothing.
func (k *classifyAVX2) lookUpRows(c ymmChars, pending reg.GPVirtual, atoms reg.VecVirtual) {
	k.Comment("The column's low four bits pick an entry, and the others one of 16 tables.")
	entry := k.op(fixed(k.VPAND), k.all(0x0F), c.last)
	bits := []reg.VecVirtual{
		k.op(k.VPSLLW, operand.U8(6), c.middle), k.op(k.VPSLLW, operand.U8(7), c.middle),
		k.op(k.VPSLLW, operand.U8(2), c.last), k.op(k.VPSLLW, operand.U8(3), c.last),
	}
	k.Label("row")
	found := k.pick(operand.Mem{Base: k.recentAtoms}, entry, bits)
	same := k.op(k.VPCMPEQB, k.rows, k.op(k.VPBROADCASTB, k.recent))
	k.VPBLENDVB(same, found, atoms, atoms)
	k.ANDNQ(pending, k.signs(same), pending)
	k.JZ(operand.LabelRef("store"))

	next := k.GP64()
	k.TZCNTQ(pending, next)
	k.MOVBQZX(k.rows.Idx(next, 1), next)
	k.MOVQ(next, k.recent)
	k.MOVQ(k.rowAtoms(k.recent), k.recentAtoms)
	k.JMP(operand.LabelRef("row"))
}

// pick looks entry up in the table that the signs of bits choose, highest first.
func (k *classifyAVX2) pick(tables operand.Mem, entry reg.VecVirtual, bits []reg.VecVirtual) reg.VecVirtual {
	if len(bits) == 0 {
		return k.op(k.VPSHUFB, entry, k.lanes(tables))
	}
	lower := k.pick(tables, entry, bits[1:])
	upper := k.pick(tables.Offset(laneSize<<len(bits[1:])), entry, bits[1:])
	return k.blend(bits[0], upper, lower)
}
