package bpe

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

const (
	laneSymbols = 62 // with one place at each end, a bit each in lane.alive
	waveLanes   = 48 // enough to hide memory latency, few enough for the first-level cache
	placeBits   = 6
)

// A lane is one word being merged. Symbols stay in their places, which count from one;
// the places on either side hold pairs.none.
//
//nolint:unused // the kernel uses the fields that Go does not
type lane struct {
	// ranks has rank<<placeBits | place for the pair that starts at each place, so the
	// least entry is the next merge.
	ranks [64]uint32
	ids   [64]uint32
	alive uint64 // the places in use, the two ends included
	count uint32 // starting symbols
	rated uint32 // nonzero once ranks is filled
	word  uint32
	best  uint32 // the kernel's next merge

	pending [2]lookup // the kernel's look-ups in flight
	_       uint64    // rounds the size up to whole cache lines
}

// A lookup is a pair whose entry is being fetched.
//
//nolint:unused // the kernel uses it
type lookup struct {
	key           uint64
	offset, place uint32
}

// A wave is a set of words that are merged side by side, one step each in turn, so that
// their look-ups wait for memory together.
//
//nolint:unused // the kernel uses the fields that Go does not
type wave struct {
	lanes  [waveLanes]lane
	active [waveLanes]uint64 // the kernel's list of unfinished lanes
	n      int
}

// unranked fills the places where no pair starts.
var unranked = [32]uint32{
	1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31,
	1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31,
	1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31,
	1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31, 1 << 31,
}

// next prepares the first free lane for n symbols.
func (w *wave) next(p *pairs, word, n int) *lane {
	l := &w.lanes[w.n]
	*(*[32]uint32)(l.ranks[:]) = unranked
	if n >= 32 {
		*(*[32]uint32)(l.ranks[32:]) = unranked
	}
	l.ids[0], l.ids[n+1] = uint32(p.none), uint32(p.none)
	l.alive = 4<<n - 1
	l.count = uint32(n)
	l.word = uint32(word)
	l.rated = 0
	return l
}

// load adds a word's symbols to the wave. The kernels need from two to laneSymbols of them.
func (w *wave) load(p *pairs, word int, symbols []uint32) {
	copy(w.next(p, word, len(symbols)).ids[1:], symbols)
	w.n++
}

// loadASCII adds an ASCII word to the wave, with its first ranks from the grid.
func (w *wave) loadASCII(s *resolved, word int, text string) bool {
	if s.grid == nil || len(text) < 2 || len(text) > laneSymbols || text[0]|text[len(text)-1] >= 0x80 {
		return false
	}
	l := w.next(&s.pairs, word, len(text))
	grid := (*[4 << 14]byte)(s.grid)
	left := text[0] & 0x7F
	l.ids[1] = s.alphabet.bytes[left]
	for i := 1; i < len(text); i++ {
		right := text[i]
		if right >= 0x80 {
			return false
		}
		l.ids[(i+1)&63] = s.alphabet.bytes[right]
		l.ranks[i&63] = binary.LittleEndian.Uint32(grid[4*(int(left)<<7|int(right)):])<<placeBits | uint32(i)
		left = right
	}
	l.rated = 1
	w.n++
	return true
}

// Fetching the pairs that a lone word's first merges may lead to, all at once, costs a short call
// about 5%: too few of them are needed.

// finish merges the wave's words, appends their ids to out and empties the wave.
func (w *wave) finish(p *pairs, out *stage.Words) {
	if w.n == 0 {
		return
	}
	w.merge(p)
	ids := out.IDs
	for i := range w.lanes[:w.n] {
		l := &w.lanes[i]
		alive := l.alive &^ (1 | 2<<(l.count&63))
		from := len(ids)
		to := from + bits.OnesCount64(alive)
		// Four at a time, so that most words leave the loop at the same turn.
		ids = slices.Grow(ids, laneSymbols+4)
		for at := from; at < to; at += 4 {
			four := (*[4]uint32)(ids[at : at+4])
			for j := range four {
				four[j] = l.ids[bits.TrailingZeros64(alive|1<<63)]
				alive &= alive - 1
			}
		}
		ids = ids[:to]
		word := &out.List[l.word]
		word.From, word.To = uint32(from), uint32(to)
	}
	out.IDs = ids
	w.n = 0
}

// mergePortable is the kernel's twin. It takes one lane at a time.
func (w *wave) mergePortable(p *pairs) {
	for i := range w.lanes[:w.n] {
		l := &w.lanes[i]
		for place := 1; l.rated == 0 && place < int(l.count); place++ {
			l.rate(p, place, place+1)
		}
		for merged := true; merged; {
			merged = l.step(p)
		}
	}
}

func (l *lane) rate(p *pairs, left, right int) {
	l.ranks[left&63] = p.rank(l.ids[left&63], l.ids[right&63])<<placeBits | uint32(left)
}

// step makes the lane's next merge, if it has one.
func (l *lane) step(p *pairs) bool {
	best := unranked[0]
	for _, r := range l.ranks[:l.count] {
		best = min(best, r)
	}
	if best>>placeBits >= uint32(p.none) {
		return false
	}
	at := int(best & 63)
	above := l.alive &^ (2<<at - 1)
	gone := bits.TrailingZeros64(above) & 63
	l.alive &^= 1 << gone
	l.ids[at] = p.result(best >> placeBits)
	l.ranks[gone] = unranked[0]
	l.rate(p, bits.Len64(l.alive&(1<<at-1))-1, at)
	l.rate(p, at, bits.TrailingZeros64(above&(above-1)))
	return true
}
