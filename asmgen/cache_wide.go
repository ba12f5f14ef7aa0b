package asmgen

import (
	"bytes"

	"github.com/mmcloughlin/avo/operand"

	"github.com/tokgen/tokgen/internal/engine/cache"
)

// wideWordsKernel answers for the misses that have a wide line. It takes no branch that depends on
// a word: one of another length gets the empty key, which no line has.
func wideWordsKernel(f *amd64File) {
	f.function("wideAVX2", "func(r, text *byte, first, last int)")
	r, text := f.param("r"), f.param("text")
	count := f.param("last")
	f.SUBQ(f.param("first"), count)
	first := f.GP64()
	f.IMUL3Q(operand.U32(missBytes), f.param("first"), first)
	f.ADDQ(field(r, "Reader_Misses"), first)
	table := f.load(field(r, "Reader_table"))
	zero := f.load(operand.U32(0))
	x := f.GP64()

	masks := f.address(f.constant("wideMasks", append(bytes.Repeat([]byte{0xFF}, 32), make([]byte, 32)...)))
	top := f.constant("wideTop", append(make([]byte, 31), 0xFF))
	multipliers := f.constant("wideMultipliers", dwords(cache.Mul0, cache.Mul1, cache.Mul2, cache.Mul3, cache.Mul4, cache.Mul5, cache.Mul6, cache.Mul7))
	miss, i := f.load(first), f.load(zero)
	f.Label("key")
	size, key, v := f.GP64(), f.YMM(), f.YMM()
	f.MOVL(field(miss, "Miss_Start"), x.As32())
	f.VMOVDQU(at(text, x, 1), key)
	f.MOVL(field(miss, "Miss_End"), size.As32())
	f.SUBQ(x, size)
	f.LEAQ(mem{Base: size, Disp: -16}, x)
	f.CMPQ(x, operand.U8(16))
	f.CMOVQCC(zero, size)
	f.VMOVD(size.As32(), v.AsX())
	f.VPBROADCASTB(v.AsX(), v)
	f.VPAND(top, v, v)
	f.NEGQ(size)
	f.VPAND(at(masks, size, 1).Offset(32), key, key)
	f.VPOR(v, key, key)
	f.IMUL3Q(operand.U8(32), i, x)
	f.VMOVDQU(key, field(r, "Reader_wideKeys").Idx(x, 1))
	f.VPMULLD(multipliers, key, key)
	f.VEXTRACTI128(operand.U8(1), key, v.AsX())
	for _, shuffle := range []operand.U8{0b01001110, 0b10110001} {
		f.VPADDD(v.AsX(), key.AsX(), key.AsX())
		f.VPSHUFD(shuffle, key.AsX(), v.AsX())
	}
	f.VPADDD(v.AsX(), key.AsX(), key.AsX())
	f.VMOVD(key.AsX(), x.As32())
	f.IMULQ(field(table, "table_wide+8"), x)
	f.SHRQ(operand.U8(32), x)
	f.SHLQ(operand.U8(6), x)
	f.ADDQ(field(table, "table_wide"), x)
	f.PREFETCHT0(mem{Base: x})
	f.MOVQ(x, field(r, "Reader_homes").Idx(i, 8))
	f.ADDQ(operand.U8(missBytes), miss)
	f.INCQ(i)
	f.CMPQ(i, count)
	f.JCS(label("key"))

	ids, found := f.load(field(r, "Reader_IDs")), f.load(field(r, "Reader_IDs+8"))
	rest := f.load(field(r, "Reader_rest+8"))
	f.MOVQ(zero, i)
	f.Label("word")
	line, n := f.load(field(r, "Reader_homes").Idx(i, 8)), f.GP64()
	f.MOVL(field(line, "wideLine_count"), n.As32())
	f.ANDL(operand.U8(15), n.As32())
	f.IMUL3Q(operand.U8(32), i, x)
	f.VMOVDQU(field(r, "Reader_wideKeys").Idx(x, 1), key)
	f.VPCMPEQB(field(line, "wideLine_key"), key, key)
	f.VPMOVMSKB(key, x.As32())
	f.INCL(x.As32())
	f.CMOVQNE(zero, n)
	f.VMOVDQU(field(line, "wideLine_ids"), v)
	f.CMPQ(field(table, "table_idBytes"), operand.U8(2))
	f.JNE(label("widened"))
	f.VPMOVZXWD(field(line, "wideLine_ids+16"), key)
	f.VMOVDQU(key, at(ids, found, 4).Offset(32))
	f.VPMOVZXWD(v.AsX(), v)
	f.Label("widened")
	f.VMOVDQU(v, at(ids, found, 4))
	f.MOVL(found.As32(), field(first, "Miss_From"))
	f.ADDQ(n, found)
	f.MOVL(found.As32(), field(first, "Miss_To"))
	f.MOVL(zero.As32(), field(first, "Miss_Context"))
	f.Comment("List the word among the rest, and keep it there if it has no ids.")
	index := f.param("first")
	f.ADDQ(i, index)
	f.MOVQ(field(r, "Reader_rest"), x)
	f.MOVL(index.As32(), at(x, rest, 4))
	f.CMPQ(n, operand.U8(1))
	f.ADCQ(zero, rest)
	f.ADDQ(operand.U8(missBytes), first)
	f.INCQ(i)
	f.CMPQ(i, count)
	f.JCS(label("word"))
	f.MOVQ(found, field(r, "Reader_IDs+8"))
	f.MOVQ(rest, field(r, "Reader_rest+8"))
	f.VZEROUPPER()
	f.RET()
}

// A widePart is a register that holds eight bytes of a wide key on arm64, and the numbers of their multipliers.
type widePart struct {
	Register  string
	Low, High int
}

func wideParts() []widePart {
	return []widePart{{"R19", 0, 1}, {"R20", 2, 3}, {"R21", 4, 5}, {"R22", 6, 7}}
}
