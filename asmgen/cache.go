package asmgen

import (
	"encoding/binary"
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/format"
)

const (
	entryShift = 5 // an entry has 32 bytes: a key, then a value
	// lead is how many pieces before its probe an entry is prefetched: far enough to hide
	// a trip to memory.
	lead = 40
)

// prober writes the kernel that looks pieces up in the cache. Making a key mostly waits
// for memory and probing mostly computes, so one loop does both, lead pieces apart.
type prober struct {
	*amd64File
	text, starts, ends  reg.GPVirtual // starts and ends point past the last piece
	i                   reg.GPVirtual // the piece to probe; it counts up to zero
	table, shift, masks reg.GPVirtual
	slot, hit, miss     reg.GPVirtual // where piece i's key is, and where its result goes
	widen               reg.VecVirtual
	numbers, firstHit   mem
}

func cacheKernel(f *amd64File) {
	f.function("probeAVX2", "func(c, text *byte, starts, ends *uint32, n int, hits *uint32, misses *byte) (hitBytes, missBytes int)")
	c := f.param("c")
	p := prober{
		amd64File: f, text: f.param("text"), starts: f.param("starts"), ends: f.param("ends"), i: f.param("n"),
		table: f.load(field(c, "Cache_table")), shift: f.load(field(c, "Cache_shift")), widen: f.YMM(), firstHit: f.AllocLocal(8),
		masks: f.address(operand.NewDataAddr(operand.Symbol{Name: "·keyMasks"}, 0)), slot: f.address(field(c, "Cache_batch+batch_slots")),
	}
	le := binary.LittleEndian
	p.numbers = f.constant("numbers", le.AppendUint64(le.AppendUint64(le.AppendUint64(nil, format.Mul1), format.Mul2), format.ShortBytes+1))
	f.MOVQ(f.load(field(c, "Cache_batch+batch_hits")), p.firstHit)
	f.VMOVDQU(f.constant("widenIDs", widenIDs()), p.widen)
	f.LEAQ(at(p.starts, p.i, 4), p.starts)
	f.LEAQ(at(p.ends, p.i, 4), p.ends)
	f.NEGQ(p.i)

	f.Comment("The first keys.")
	first, firstSlot := f.load(p.i), f.load(p.slot)
	stop := f.address(mem{Base: p.i, Disp: lead})
	f.Label("start")
	p.makeKey(0)
	p.next()
	f.JEQ(label("started"))
	f.CMPQ(p.i, stop)
	f.JLT(label("start"))
	f.Label("started")
	f.MOVQ(first, p.i)
	f.MOVQ(firstSlot, p.slot)
	p.hit, p.miss = f.param("hits"), f.param("misses")

	f.Label("both")
	f.CMPQ(p.i, operand.I8(-lead))
	f.JGE(label("last"))
	p.makeKey(lead)
	f.Label("last")
	p.probe()

	f.Label("done")
	f.SUBQ(f.param("hits"), p.hit)
	f.SUBQ(f.param("misses"), p.miss)
	f.Store(p.hit, f.Return("hitBytes"))
	f.Store(p.miss, f.Return("missBytes"))
	f.VZEROUPPER()
	f.RET()
}

// next moves on a piece, and sets the zero flag after the last.
func (p prober) next() {
	p.LEAQ(field(p.slot, "slot__size"), p.slot)
	p.INCQ(p.i)
}

// makeKey stores the key and home of piece i+ahead, and starts to fetch the home.
func (p prober) makeKey(ahead int) {
	lo, hi, size, longest := p.GP64(), p.GP64(), p.GP64(), p.numbers.Offset(16)
	slot := func(name string) mem { return field(p.slot, fmt.Sprintf("slot__size*%d+slot_%s", ahead, name)) }
	p.MOVL(at(p.starts, p.i, 4).Offset(4*ahead), hi.As32())
	p.MOVL(at(p.ends, p.i, 4).Offset(4*ahead), size.As32())
	p.SUBL(hi.As32(), size.As32())
	p.CMPL(size.As32(), operand.U8(format.ShortBytes))
	p.CMOVLHI(longest, size.As32())
	p.SHLL(operand.U8(5), size.As32())
	p.MOVQ(at(p.text, hi, 1), lo)
	p.MOVQ(at(p.text, hi, 1).Offset(8), hi)
	p.ANDQ(at(p.masks, size, 1), lo)
	p.ANDQ(at(p.masks, size, 1).Offset(8), hi)
	p.ORQ(at(p.masks, size, 1).Offset(16), hi)
	p.MOVQ(lo, slot("key"))
	p.MOVQ(hi, slot("key").Offset(8))
	p.IMULQ(p.numbers, lo)
	p.IMULQ(p.numbers.Offset(8), hi)
	p.ADDQ(hi, lo)
	p.SHRXQ(p.shift, lo, lo)
	p.SHLQ(operand.U8(entryShift), lo)
	p.MOVQ(lo, slot("home"))
	p.PREFETCHT0(at(p.table, lo, 1))
}

// probe writes piece i's ids if it has an entry, and otherwise a Miss.
func (p prober) probe() {
	home, x := p.load(field(p.slot, "slot_home")), p.GP64()
	key, equal, ids := p.XMM(), p.XMM(), p.YMM()
	compare := func() {
		p.VPCMPEQB(at(p.table, home, 1), key, equal)
		p.VPMOVMSKB(equal, x.As32())
		p.CMPL(x.As32(), operand.U32(0xFFFF))
	}
	repeat := func() {
		p.next()
		p.JNE(label("both"))
	}
	p.VMOVDQU(field(p.slot, "slot_key"), key)
	compare()
	p.JNE(label("other"))
	p.Label("hit")
	p.VBROADCASTI128(at(p.table, home, 1).Offset(16), ids)
	p.VPSHUFB(p.widen, ids, ids)
	p.VMOVDQU(ids, mem{Base: p.hit})
	p.MOVBLZX(at(p.table, home, 1).Offset(31), x.As32())
	p.LEAQ(at(p.hit, x, 4), p.hit)
	repeat()
	p.JMP(label("done"))

	p.Label("other")
	p.XORQ(operand.U8(1<<entryShift), home)
	compare()
	p.JEQ(label("hit"))
	p.MOVL(at(p.starts, p.i, 4), x.As32())
	p.MOVL(x.As32(), field(p.miss, "Miss_Start"))
	p.MOVL(at(p.ends, p.i, 4), x.As32())
	p.MOVL(x.As32(), field(p.miss, "Miss_End"))
	p.MOVQ(p.hit, x)
	p.SUBQ(p.firstHit, x)
	p.SHRQ(operand.U8(2), x)
	p.MOVL(x.As32(), field(p.miss, "Miss_At"))
	p.LEAQ(field(p.miss, "Miss__size"), p.miss)
	repeat()
}

// widenIDs is the shuffle that turns five 24-bit ids into uint32.
func widenIDs() []byte {
	const zero = 0x80
	var control []byte
	for id := range byte(8) {
		if id < 5 {
			control = append(control, 3*id, 3*id+1, 3*id+2, zero)
		} else {
			control = append(control, zero, zero, zero, zero)
		}
	}
	return control
}
