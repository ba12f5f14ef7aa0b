package asmgen

import (
	"crypto/subtle"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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
	rows  operand.Mem
}

func newClassifyAVX2(frame *classifyFrame) *classifyAVX2 {
	k := &classifyAVX2{classifyFrame: frame, rows: frame.AllocLocal(ymmSize)}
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

// lookUpASCII overwrites texts and returns their atoms. Each 16 entries of the table are
// stored XORed with the 16 before. Subtracting 16 at each step turns a byte negative,
// which VPSHUFB maps to zero, right after the entries that add up to its own.
func (k *classifyAVX2) lookUpASCII(texts ...reg.VecVirtual) []reg.VecVirtual {
	table := k.Atoms.Table.Bytes()[:0x80]
	deltas := append([]byte(nil), table...)
	subtle.XORBytes(deltas[laneSize:], table[laneSize:], table)
	stored := k.constant(k.Name+"ASCII", deltas)

	atoms := make([]reg.VecVirtual, len(texts))
	step := k.load(k.all(laneSize))
	for at := 0; at < len(deltas); at += laneSize {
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

// lookUp returns the atoms of the valid characters.
func (k *classifyAVX2) lookUp(c ymmChars) reg.VecVirtual {
	atoms, open := k.zero(), c.valid
	for _, run := range k.rowRuns() {
		k.Comment(run.String())
		in := k.within(c.row, run.First, run.Count)
		k.VPBLENDVB(in, k.all(run.Atom), atoms, atoms)
		open = k.op(fixed(k.VPANDN), open, in)
	}
	pending := k.signs(open)
	k.TESTQ(pending, pending)
	k.JZ(operand.LabelRef("store"))

	k.Comment("The column's low four bits pick an entry, and the others one of 16 tables.")
	k.VMOVDQU(c.row, k.rows)
	entry := k.op(fixed(k.VPAND), k.all(0x0F), c.last)
	bits := []reg.VecVirtual{
		k.op(k.VPSLLW, operand.U8(6), c.middle), k.op(k.VPSLLW, operand.U8(7), c.middle),
		k.op(k.VPSLLW, operand.U8(2), c.last), k.op(k.VPSLLW, operand.U8(3), c.last),
	}
	k.Label("row")
	number, table := k.firstRow(k.rows, pending)
	found := k.pick(table, entry, bits)
	same := k.op(k.VPCMPEQB, k.rows, k.op(k.VPBROADCASTB, number))
	k.VPBLENDVB(same, found, atoms, atoms)
	k.ANDNQ(pending, k.signs(same), pending)
	k.JNZ(operand.LabelRef("row"))
	k.Label("store")
	return atoms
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

func (k *classifyAVX2) store(c ymmChars, atoms reg.VecVirtual) {
	first := k.load(k.text(0))
	out := k.lookUpASCII(first)[0]
	out = k.blend(k.load(k.text(0)), k.all(k.invalidAtom()), out)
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
	return k.op(k.VPCMPGTB, k.op(k.VPADDB, k.all(0x80-first), v), k.load(k.all(0x80+count)))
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
