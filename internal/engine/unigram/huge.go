package unigram

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/trie"
)

const (
	hugeWord    = 1 << 20 // the most bytes for which a whole lattice is made, at 24 bytes for each
	strideBytes = 8 << 10
)

// A trail has the length of the last token on the best path to each position, or zero.
type trail struct {
	short []uint8
	long  map[int]int // where short has math.MaxUint8
}

func (t *trail) set(end, length int) {
	t.short[end] = uint8(min(length, math.MaxUint8))
	if length >= math.MaxUint8 {
		t.long[end] = length
	}
}

// before returns where the token that ends at end starts.
func (t *trail) before(end int) int {
	if length := t.short[end]; length < math.MaxUint8 {
		return end - int(length)
	}
	return end - t.long[end]
}

// appendHuge appends the ids that segment would, in one byte of memory for each of the word's.
func (m *Unigram) appendHuge(ids []uint32, word string, stride int) []uint32 {
	t := m.trail(word, stride)
	nodes := trie.Nodes(m.Trie)
	idBefore := func(end int) uint32 {
		token := word[t.before(end):end]
		if id, n := nodes.Longest(nodes.Root(), token); n == len(token) {
			return id
		}
		return m.Unknown
	}
	count := 0
	for end := len(word); end > 0; end = t.before(end) {
		count++
	}
	first := len(ids)
	if cap(ids)-first < count {
		// Room for the caller's next words spares a copy. Unlike slices.Grow, make does not touch it.
		ids = append(make([]uint32, 0, (first+count)/8*9+1024), ids...)
	}
	for end := len(word); end > 0; {
		start := t.before(end)
		if id := idBefore(end); id != m.Unknown {
			ids = append(ids, id)
		} else {
			for start > 0 && idBefore(start) == m.Unknown {
				start = t.before(start)
			}
			ids = m.appendUnknown(ids, word[start:end])
		}
		end = start
	}
	slices.Reverse(ids[first:])
	return ids
}

// trail searches a stride at a time, in a lattice that keeps only the steps that lie ahead.
func (m *Unigram) trail(word string, stride int) *trail {
	t := &trail{make([]uint8, len(word)+1), map[int]int{}}
	// A token has a node for each of its bytes. Room that no path reaches takes no memory.
	longest := max(trie.Nodes(m.Trie).Len(), utf8.UTFMax)
	var l lattice
	l.begin(min(stride+longest, len(word)))
	for base := 0; base < len(word); {
		rest := word[base:]
		done := m.advance(&l, rest, min(stride, len(rest)))
		for end := 1; end <= done; end++ {
			t.set(base+end, l.best[end].length())
		}
		ahead := copy(l.best, l.best[done:l.reach+1])
		clear(l.best[ahead : l.reach+1]) // or a stale length would take a place in t.long
		l.reach -= done
		base += done
	}
	return t
}
