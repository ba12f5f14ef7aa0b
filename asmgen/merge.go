package asmgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tokgen/tokgen/internal/format"
)

const (
	placeBits = 6
	unranked  = 1 << 31
)

// merger writes the kernel that merges a wave of words. Each round has two loops over the
// unfinished lanes, with no branch that depends on the text. The first finishes a lane's
// look-ups and picks its next merge; the second makes it and starts two more look-ups.
type merger struct {
	*amd64File
	pairs, lane          reg.GPVirtual
	buckets, entries     reg.GPVirtual
	bits, shift          reg.GPVirtual
	cursor               reg.GPVirtual // into the list of unfinished lanes
	listStart, listEnd   mem
	multiplier2, noEntry mem
}

func mergeKernel(f *amd64File) {
	f.function("mergeAVX2", "func(w, p *byte)")
	m := merger{amd64File: f, pairs: f.param("p"), lane: f.GP64(), cursor: f.GP64()}
	m.listStart, m.listEnd, m.multiplier2, m.noEntry = f.AllocLocal(8), f.AllocLocal(8), f.AllocLocal(8), f.AllocLocal(8)
	m.buckets, m.entries = f.load(m.pair("buckets")), f.load(m.pair("entries"))
	m.bits, m.shift = f.load(m.pair("bits")), f.load(m.pair("shift"))
	f.MOVQ(f.load(operand.U64(format.Mul2)), m.multiplier2)
	f.MOVQ(operand.U32(0), m.noEntry)

	m.rateLanes()
	f.Label("round")
	m.pick()
	m.apply()
	f.JMP(label("round"))
	f.Label("done")
	f.VZEROUPPER()
	f.RET()
}

func (m merger) pair(name string) mem { return field(m.pairs, "pairs_"+name) }

func (m merger) slot(name string, place reg.Register) mem {
	return field(m.lane, "lane_"+name).Idx(place, 4)
}

func (m merger) pending(i int, name string) mem {
	return field(m.lane, []string{"lane_pending+lookup_", "lane_pending+lookup__size+lookup_"}[i]+name)
}

// locate turns key, which holds the left id, into the pair's key as entries hold it, and
// returns the offset of its entry. A pair that the filter rules out gets the first entry,
// which stays in the processor's cache.
func (m merger) locate(key, right reg.GPVirtual) reg.Register {
	bucket, bit, h := m.GP64(), m.GP64(), reg.RDX
	m.SHLXQ(m.bits, key, key)
	m.ORQ(right, key)
	m.MOVQ(key, h)
	m.IMULQ(m.pair("multiplier"), h)
	m.SHLXQ(m.bits, key, key)
	m.SHRXQ(m.shift, h, bucket)
	m.MOVL(at(m.buckets, bucket, 4), bucket.As32())
	m.RORXQ(operand.U8(format.FilterShift), h, bit)
	m.ANDL(operand.U8(15), bit.As32())
	m.XORQ(bucket, h)
	m.IMULQ(m.multiplier2, h)
	m.MULXQ(m.pair("slots"), h, h)
	m.IMULQ(m.pair("stride"), h)
	m.BTL(bit.As32(), bucket.As32())
	m.CMOVQCC(m.noEntry, h)
	return h
}

// finish stores and returns the rank entry of the pair at place, whose table entry is at offset.
func (m merger) finish(offset reg.Register, key operand.Op, place reg.GPVirtual) reg.GPVirtual {
	rank := m.load(at(m.entries, offset, 1))
	m.ANDQ(m.pair("mask"), rank)
	m.XORQ(key, rank)
	m.CMPQ(rank, m.pair("none"))
	m.CMOVQHI(m.pair("none"), rank)
	m.SHLL(operand.U8(placeBits), rank.As32())
	m.ORL(place.As32(), rank.As32())
	m.MOVL(rank.As32(), m.slot("ranks", place))
	return rank
}

// rateLanes lists the lanes, and looks up every pair of those that have no ranks yet.
func (m merger) rateLanes() {
	w := m.param("w")
	m.LEAQ(field(w, "wave_lanes"), m.lane)
	m.LEAQ(field(w, "wave_active"), m.cursor)
	m.MOVQ(m.cursor, m.listStart)
	m.MOVQ(m.address(at(m.cursor, m.load(field(w, "wave_n")), 8)), m.listEnd)

	m.Label("lane")
	m.MOVQ(m.lane, mem{Base: m.cursor})
	for i := range 2 {
		m.MOVQ(operand.I32(-1), m.pending(i, "key"))
		m.MOVQ(operand.I32(0), m.pending(i, "offset")) // and place
	}
	m.CMPL(field(m.lane, "lane_rated"), operand.U8(0))
	m.JNE(label("rated"))
	place, key, right := m.GP64(), m.GP64(), m.GP64()
	m.MOVL(field(m.lane, "lane_count"), place.As32())
	m.DECL(place.As32())
	m.Label("pair")
	m.MOVL(m.slot("ids", place), key.As32())
	m.MOVL(m.slot("ids", place).Offset(4), right.As32())
	m.finish(m.locate(key, right), key, place)
	m.DECL(place.As32())
	m.JNE(label("pair"))
	m.Label("rated")
	m.LEAQ(field(m.lane, "lane__size"), m.lane)
	m.advance("lane")
}

func (m merger) advance(loop label) {
	m.ADDQ(operand.U8(8), m.cursor)
	m.CMPQ(m.cursor, m.listEnd)
	m.JCS(loop)
}

// pick finds each lane's least rank, and drops the lanes that have none from the list.
func (m merger) pick() {
	m.MOVQ(m.listStart, m.cursor)
	kept, limit := m.load(m.cursor), m.load(m.pair("none"))
	m.SHLL(operand.U8(placeBits), limit.As32())

	m.Label("pick")
	m.MOVQ(mem{Base: m.cursor}, m.lane)
	least, other, ranks := m.YMM(), m.XMM(), field(m.lane, "lane_ranks")
	m.VMOVDQU(ranks, least)
	for i := 1; i < 8; i++ {
		if i == 4 {
			m.CMPL(field(m.lane, "lane_count"), operand.U8(32))
			m.JCS(label("reduce"))
		}
		m.VPMINUD(ranks.Offset(32*i), least, least)
	}
	m.Label("reduce")
	m.VEXTRACTI128(operand.U8(1), least, other)
	for _, shuffle := range []operand.U8{0b01001110, 0b10110001} {
		m.VPMINUD(other, least.AsX(), least.AsX())
		m.VPSHUFD(shuffle, least.AsX(), other)
	}
	m.VPMINUD(other, least.AsX(), least.AsX())
	best := m.GP64()
	m.VMOVD(least.AsX(), best.As32())
	m.Comment("The two new ranks join last: a vector load would have to wait for their stores.")
	for i := range 2 {
		offset, place := m.GP64(), m.GP64()
		m.MOVL(m.pending(i, "offset"), offset.As32())
		m.MOVL(m.pending(i, "place"), place.As32())
		rank := m.finish(offset, m.pending(i, "key"), place)
		m.CMPL(rank.As32(), best.As32())
		m.CMOVLCS(rank.As32(), best.As32())
	}
	m.MOVL(best.As32(), field(m.lane, "lane_best"))
	m.MOVQ(m.lane, mem{Base: kept})
	further := m.address(mem{Base: kept, Disp: 8})
	m.CMPL(best.As32(), limit.As32())
	m.CMOVQCS(further, kept)
	m.advance("pick")

	m.MOVQ(kept, m.listEnd)
	m.MOVQ(m.listStart, m.cursor)
	m.CMPQ(m.cursor, kept)
	m.JEQ(label("done"))
}

// apply makes each lane's merge, and starts to fetch the ranks of its two new pairs.
func (m merger) apply() {
	m.Label("apply")
	m.MOVQ(mem{Base: m.cursor}, m.lane)
	id, place := m.GP64(), m.GP64()
	m.MOVL(field(m.lane, "lane_best"), id.As32())
	m.MOVL(id.As32(), place.As32())
	m.ANDL(operand.U8(1<<placeBits-1), place.As32())
	m.SHRL(operand.U8(placeBits), id.As32())
	results := m.load(m.pair("results"))
	m.TESTQ(results, results)
	m.JEQ(label("merge"))
	m.MOVL(at(results, id, 4), id.As32())
	m.Label("merge")
	m.MOVL(id.As32(), m.slot("ids", place))
	m.MOVL(place.As32(), m.pending(1, "place"))

	m.Comment("Find the live places before this one, after it, and after that.")
	alive, before, gone, after := m.load(field(m.lane, "lane_alive")), m.GP64(), m.GP64(), m.GP64()
	m.BZHIQ(place, alive, before)
	m.ANDNQ(alive, before, after)
	m.BLSRQ(after, after)
	m.TZCNTQ(after, gone)
	m.BLSRQ(after, after)
	m.TZCNTQ(after, after)
	m.LZCNTQ(before, before)
	m.XORL(operand.U8(63), before.As32())
	m.BTRQ(gone, alive)
	m.MOVQ(alive, field(m.lane, "lane_alive"))
	for _, p := range []reg.Register{before, place, gone} {
		m.MOVL(operand.U32(unranked), m.slot("ranks", p))
	}
	m.MOVL(before.As32(), m.pending(0, "place"))
	m.MOVL(m.slot("ids", before), before.As32())
	m.MOVL(m.slot("ids", after), after.As32())

	for i, pair := range [][2]reg.GPVirtual{{before, id}, {id, after}} {
		offset := m.locate(pair[0], pair[1])
		m.PREFETCHT0(at(m.entries, offset, 1))
		m.MOVQ(pair[0], m.pending(i, "key"))
		m.MOVL(reg.EDX, m.pending(i, "offset"))
	}
	m.advance("apply")
}
