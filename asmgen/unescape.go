package asmgen

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unescapeKernels writes the kernels that check and unescape a JSON string. Package jsonline
// declares them.
func unescapeKernels(f *amd64File) {
	unescaper{lanes{f, 32}}.kernel("unescapeAVX2")
	unescaper{lanes{f, 64}}.kernel("unescapeAVX512")
}

// An unescaper writes a kernel that takes a window of text at a time. A unit is a character or an
// escape. Each window starts with a unit, and leaves its last one to the next window if that may
// be cut off, so nothing is carried between them.
//
// The bytes that an escape stands for are put in place of its last ones, and the others
// are squeezed out.
type unescaper struct{ lanes }

// A jsonWindow holds what is known of a window.
type jsonWindow struct {
	text, high, low vector  // the input, and its nibbles
	out             vector  // the output, with gaps
	gaps            bitmask // the bytes of out that are dropped
	starts          bitmask // where a unit starts
	stops           bitmask // where a unit starts that is left to the caller
}

func (u unescaper) kernel(name string) {
	u.function(name, "func(dst, src []byte) (written, read int)")
	dst, src := u.Load(u.Param("dst").Base(), u.GP64()), u.Load(u.Param("src").Base(), u.GP64())
	last := u.Load(u.Param("src").Len(), u.GP64())
	u.LEAQ(at(src, last, 1).Offset(-u.width), last)

	u.Label("window")
	u.CMPQ(src, last)
	u.JGT(label("done"))
	w := jsonWindow{text: u.fetch(mem{Base: src})}
	w.high = u.shiftDown(w.text, 4)
	w.low = u.and(w.text, u.all(0x0F))
	others := u.shortEscapes(&w)
	u.Comment("Most windows are ASCII and end with a whole unit. A predicted branch lets the next one start at once.")
	unusual := u.either(others, u.earlier(w.gaps, uint8(u.width-1)))
	u.ORQ(u.greater(u.fetch(u.all(0)), w.text), unusual)
	u.ORQ(w.stops, unusual)
	u.JNZ(label("unusual"))
	whole := u.load(w.gaps)
	u.NOTQ(whole)
	u.squeeze(dst, w.out, whole)
	u.POPCNTQ(w.gaps, whole)
	u.SUBQ(whole, dst)
	u.ADDQ(operand.U8(u.width), dst)
	u.ADDQ(operand.U8(u.width), src)
	u.JMP(label("window"))

	u.Label("unusual")
	u.TESTQ(others, others)
	u.JZ(label("unescaped"))
	u.unicodeEscapes(&w, others)

	u.Label("unescaped")
	kept := w.gaps
	u.NOTQ(kept)
	u.squeeze(dst, w.out, kept)
	faults := u.utf8Faults(&w)
	size := u.GP64()
	advance := func() {
		u.ADDQ(size, src)
		u.BZHIQ(size, kept, kept)
		u.POPCNTQ(kept, kept)
		u.ADDQ(kept, dst)
	}
	u.either(w.stops, faults)
	u.JNZ(label("stop"))
	u.LZCNTQ(w.starts, size)
	u.XORQ(operand.U8(63), size)
	advance()
	u.JMP(label("window"))

	u.Label("stop")
	u.Comment("A character that is cut short shows at the byte after it, which may be the stop.")
	u.BLSMSKQ(w.stops, size)
	u.TESTQ(size, faults)
	u.JNZ(label("done"))
	u.TZCNTQ(w.stops, size)
	advance()

	u.Label("done")
	u.SUBQ(u.Load(u.Param("dst").Base(), u.GP64()), dst)
	u.SUBQ(u.Load(u.Param("src").Base(), u.GP64()), src)
	u.Store(dst, u.Return("written"))
	u.Store(src, u.Return("read"))
	u.VZEROUPPER()
	u.RET()
}

// shortEscapes fills in w as far as the escapes of two bytes go. It returns the second bytes of all others.
func (u unescaper) shortEscapes(w *jsonWindow) bitmask {
	u.Comment("In a run of backslashes every second one escapes. A borrow tells runs at odd places from those at even ones.")
	backslashes := u.equal(w.text, u.all('\\'))
	odd := u.load(operand.U64(0xAAAAAAAAAAAAAAAA))
	w.gaps = u.either(u.later(backslashes, 1), odd)
	u.SUBQ(backslashes, w.gaps)
	u.XORQ(odd, w.gaps)
	u.ANDQ(backslashes, w.gaps)
	escaped := u.later(w.gaps, 1)

	const lastContinuation = 0xBF
	w.starts = u.without(u.greater(w.text, u.all(lastContinuation)), escaped)
	controls := u.equal(u.minus(w.text, u.all(' '-1)), u.all(0))
	w.stops = u.either(u.without(u.equal(w.text, u.all('"')), escaped), controls)

	// The offsets give each letter a slot of its own. In a spare slot, n matches nothing.
	offsets := [16]byte{6: 3, 7: 4}
	letters, meanings := [16]byte(slices.Repeat([]byte{'n'}, 16)), [16]byte{}
	for i, letter := range []byte(`"\/bfnrt`) {
		slot := (letter + offsets[letter>>4]) & 0x0F
		letters[slot], meanings[slot] = letter, "\"\\/\b\f\n\r\t"[i]
	}
	slots := u.and(u.plus(w.low, u.lookUp("offsets", offsets, w.high)), u.all(0x0F))
	w.out = u.fetch(w.text)
	u.replace(w.out, escaped, u.lookUp("meanings", meanings, slots))
	return u.without(escaped, u.equal(w.text, u.lookUp("letters", letters, slots)))
}

// unicodeEscapes turns each \uABCD into UTF-8, in the places of B, C and D. It stops at a
// surrogate, and at whatever else others has.
func (u unescaper) unicodeEscapes(w *jsonWindow, others bitmask) {
	marks := u.both(others, u.equal(w.text, u.all('u')))
	u.ANDNQ(w.starts, u.times(marks, 0b11110), w.starts)

	const digit, letter = 1, 2
	const both = digit | letter
	kinds := u.and(
		u.lookUp("hexHigh", [16]byte{3: digit, 4: letter, 6: letter}, w.high),
		u.lookUp("hexLow", [16]byte{digit, both, both, both, both, both, both, digit, digit, digit}, w.low))
	bad := u.earlier(u.equal(kinds, u.all(0)), 1)
	bad = u.either(bad, u.earlier(bad, 1))
	bad = u.either(bad, u.earlier(bad, 2))

	u.Comment("Each digit is paired with the one before it.")
	var sixteens [16]byte
	for i := range sixteens {
		sixteens[i] = byte(i << 4)
	}
	values := u.plus(w.low, u.lookUp("hexLetters", [16]byte{4: 9, 6: 9}, w.high))
	previous := u.before(values)(1)
	pairs := u.or(u.lookUp("sixteens", sixteens, previous), values)
	tops := u.and(pairs, u.all(0xF8))
	bad = u.either(bad, u.earlier(u.equal(tops, u.all(0xD8)), 2))
	u.ORQ(u.earlier(u.without(others, u.without(marks, bad)), 1), w.stops)

	large := u.nonZero(tops)
	firstOfThree := u.both(u.later(marks, 2), large)
	secondOfThree := u.later(firstOfThree, 1)
	lastButOne := u.either(u.both(u.later(marks, 3), large), secondOfThree)
	u.ORQ(u.without(u.times(marks, 0b1111), u.either(firstOfThree, lastButOne)), w.gaps)

	middle := u.shiftDown(pairs, 2)
	u.replace(w.out, firstOfThree, u.or(previous, u.all(0xE0)))
	u.replace(w.out, lastButOne, u.or(middle, u.all(0xC0)))
	u.replace(w.out, secondOfThree, u.or(middle, u.all(0x80)))
	u.replace(w.out, u.later(marks, 4), pairs)
	u.replace(w.out, u.later(lastButOne, 1), u.or(u.and(pairs, u.all(0x3F)), u.all(0x80)))
}

// utf8Faults returns the bytes that cannot follow those before them. See pairFaults.
func (u unescaper) utf8Faults(w *jsonWindow) bitmask {
	tables := faultTables()
	back := u.before(w.text)
	first := back(1)
	pair := u.lookUp("firstHigh", tables[0], u.shiftDown(first, 4))
	pair = u.and(pair, u.lookUp("firstLow", tables[1], u.and(first, u.all(0x0F))))
	pair = u.and(pair, u.lookUp("secondHigh", tables[2], w.high))
	asked := u.or(u.minus(back(2), u.all(0xE0-0x80)), u.minus(back(3), u.all(0xF0-0x80)))
	return u.nonZero(u.xor(pair, u.and(asked, u.all(0x80))))
}

// faultTables returns the tables for a pair's first byte's high and low nibble, and its second's high one.
func faultTables() [3][16]byte {
	return [3][16]byte{
		[16]byte(faultTable(func(p pairFault) uint16 { return p.firstHigh })),
		[16]byte(faultTable(func(p pairFault) uint16 { return p.firstLow })),
		[16]byte(faultTable(func(p pairFault) uint16 { return p.secondHigh })),
	}
}

func unescapeARM64() ([]byte, error) {
	tables := faultTables()
	return arm64Source(unescapeNEON, slices.Concat(tables[0][:], tables[1][:], tables[2][:]))
}

// squeeze stores the bytes of v that kept has, and may write a whole vector.
func (u unescaper) squeeze(dst reg.Register, v vector, kept bitmask) {
	if u.wide() {
		u.VPCOMPRESSB(v, u.opmask(kept), v)
		u.VMOVDQU64(v, mem{Base: dst})
		return
	}
	orders := make([]byte, 256*8)
	for set := range 256 {
		next := 8 * set
		for i := range byte(8) {
			if set>>i&1 != 0 {
				orders[next] = i
				next++
			}
		}
	}
	table, out, rest := u.address(u.constant("orders", orders)), u.load(dst), u.load(kept)
	for group := range 4 {
		part, order, set := u.XMM(), u.XMM(), u.GP64()
		half := v.AsX()
		if group >= 2 {
			u.VEXTRACTI128(operand.U8(1), v, part)
			half = part
		}
		if group%2 == 1 {
			u.VPSHUFD(operand.U8(0xEE), half, part)
			half = part
		}
		u.MOVBQZX(rest.As8(), set)
		u.VMOVQ(at(table, set, 8), order)
		u.VPSHUFB(order, half, order)
		u.VMOVQ(order, mem{Base: out})
		if group < 3 {
			u.POPCNTQ(set, set)
			u.ADDQ(set, out)
			u.SHRQ(operand.U8(8), rest)
		}
	}
}
