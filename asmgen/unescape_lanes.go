package asmgen

import (
	"bytes"
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	vector  = reg.VecVirtual
	bitmask = reg.GPVirtual // a bit for each byte of a vector, the first lowest
)

// lanes writes operations on bytes with AVX2 or with AVX-512, so that one text serves for both.
// Results come in new registers.
type lanes struct {
	*amd64File
	width int // 32 or 64
}

func (l lanes) wide() bool { return l.width == 64 }

func (l lanes) vector() vector {
	if l.wide() {
		return l.ZMM()
	}
	return l.YMM()
}

func (l lanes) all(b byte) mem { return l.splat(b, l.width) }

func (l lanes) fetch(from operand.Op) vector {
	v := l.vector()
	if l.wide() {
		l.VMOVDQU64(from, v)
	} else {
		l.VMOVDQU(from, v)
	}
	return v
}

func (l lanes) apply(op func(...operand.Op), a vector, b operand.Op) vector {
	v := l.vector()
	op(b, a, v)
	return v
}

func (l lanes) bitwise(narrow func(b, a, v operand.Op), wide func(...operand.Op), a vector, b operand.Op) vector {
	if l.wide() {
		return l.apply(wide, a, b)
	}
	v := l.vector()
	narrow(b, a, v)
	return v
}

func (l lanes) and(a vector, b operand.Op) vector  { return l.bitwise(l.VPAND, l.VPANDD, a, b) }
func (l lanes) or(a vector, b operand.Op) vector   { return l.bitwise(l.VPOR, l.VPORD, a, b) }
func (l lanes) xor(a vector, b operand.Op) vector  { return l.bitwise(l.VPXOR, l.VPXORD, a, b) }
func (l lanes) plus(a vector, b operand.Op) vector { return l.apply(l.VPADDB, a, b) }

// minus stops at zero.
func (l lanes) minus(a vector, b operand.Op) vector { return l.apply(l.VPSUBUSB, a, b) }

func (l lanes) shiftDown(v vector, n uint8) vector {
	return l.and(l.apply(l.VPSRLW, v, operand.U8(n)), l.all(0xFF>>n))
}

func (l lanes) lookUp(name string, table [16]byte, index vector) vector {
	rows := l.constant(fmt.Sprint(name, l.width), bytes.Repeat(table[:], l.width/16))
	return l.apply(l.VPSHUFB, l.fetch(rows), index)
}

// before returns a function that gives, for each byte of v, the one n places before it, or zero.
func (l lanes) before(v vector) func(n uint8) vector {
	bridge := l.vector()
	if l.wide() {
		l.VALIGNQ(operand.U8(6), l.all(0), v, bridge)
	} else {
		l.VPERM2I128(operand.U8(0x08), v, v, bridge)
	}
	return func(n uint8) vector {
		moved := l.vector()
		l.VPALIGNR(operand.U8(16-n), bridge, v, moved)
		return moved
	}
}

// test returns the bytes for which an instruction sets a mask's bit, or with AVX2 the top bit.
func (l lanes) test(op func(...operand.Op), a vector, b operand.Op) bitmask {
	m := l.GP64()
	if l.wide() {
		k := l.K()
		op(b, a, k)
		l.KMOVQ(k, m)
	} else {
		l.VPMOVMSKB(l.apply(op, a, b), m.As32())
	}
	return m
}

func (l lanes) equal(a vector, b operand.Op) bitmask { return l.test(l.VPCMPEQB, a, b) }

// greater takes bytes as signed.
func (l lanes) greater(a vector, b operand.Op) bitmask { return l.test(l.VPCMPGTB, a, b) }

func (l lanes) nonZero(v vector) bitmask {
	if l.wide() {
		return l.test(l.VPTESTMB, v, v)
	}
	return l.test(l.VPADDUSB, v, l.all(0x7F))
}

func (l lanes) opmask(m bitmask) reg.OpmaskVirtual {
	k := l.K()
	l.KMOVQ(m, k)
	return k
}

// replace changes the bytes of v that where has.
func (l lanes) replace(v vector, where bitmask, with vector) {
	if l.wide() {
		l.VPBLENDMB(with, v, l.opmask(where), v)
		return
	}
	owners, bits := make([]byte, l.width), make([]byte, l.width)
	for i := range l.width {
		owners[i] = byte(i / 8)
		bits[i] = 1 << (i % 8)
	}
	chosen := l.vector()
	l.VMOVD(where.As32(), chosen.AsX())
	l.VPBROADCASTD(chosen.AsX(), chosen)
	l.VPSHUFB(l.constant("owners", owners), chosen, chosen)
	l.VPAND(l.constant("bits", bits), chosen, chosen)
	l.VPCMPEQB(l.constant("bits", bits), chosen, chosen)
	l.VPBLENDVB(chosen, with, v, v)
}

func (l lanes) both(a, b bitmask) bitmask {
	m := l.load(a)
	l.ANDQ(b, m)
	return m
}

// either leaves the zero flag set if its result is empty.
func (l lanes) either(a, b bitmask) bitmask {
	m := l.load(a)
	l.ORQ(b, m)
	return m
}

func (l lanes) without(a, b bitmask) bitmask {
	m := l.GP64()
	l.ANDNQ(a, b, m)
	return m
}

func (l lanes) later(a bitmask, n uint8) bitmask {
	m := l.load(a)
	l.SHLQ(operand.U8(n), m)
	return m
}

func (l lanes) earlier(a bitmask, n uint8) bitmask {
	m := l.load(a)
	l.SHRQ(operand.U8(n), m)
	return m
}

// times puts a pattern at each bit of a. From the first overlap on, the result means nothing.
func (l lanes) times(a bitmask, pattern uint8) bitmask {
	m := l.GP64()
	l.IMUL3Q(operand.U8(pattern), a, m)
	return m
}
