package unigram

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/trie"
	"github.com/tokgen/tokgen/internal/format"
)

// hugeWord is the most bytes for which a lattice is made, at 24 bytes for each.
const hugeWord = 1 << 20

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
func (m *Unigram) appendHuge(ids []uint32, word string) []uint32 {
	t := m.searchHuge(word)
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
	const spare = 1024 // for the caller's next words
	first := len(ids)
	ids = slices.Grow(ids, count+spare)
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

// searchHuge makes the sums of search or searchNarrow, and keeps only those that lie ahead.
func (m *Unigram) searchHuge(word string) *trail {
	const mostPassed = 4096
	t := &trail{make([]uint8, len(word)+1), map[int]int{}}
	nodes := trie.Nodes(m.Trie)
	sums := []float64{0} // of the positions from base on
	base := 0
	offer := func(start, end int, scoreBits uint64) {
		for len(sums) <= end-base {
			sums = append(sums, 0)
		}
		score := math.Float64frombits(scoreBits)
		sum := score + sums[start-base]
		if m.Narrow {
			sum = float64(float32(score) + float32(sums[start-base]))
		}
		if t.short[end] == 0 || sum > sums[end-base] {
			sums[end-base] = sum
			t.set(end, end-start)
		}
	}
	for start := 0; start < len(word); {
		if start-base > mostPassed {
			sums = slices.Delete(sums, 0, start-base)
			base = start
		}
		if sofar := sums[start-base]; m.Narrow && math.Abs(sofar) > rebase {
			for i := start - base; i < len(sums); i++ {
				sums[i] = float64(float32(sums[i]) - float32(sofar))
			}
		}
		_, width := utf8.DecodeRuneInString(word[start:])
		covered := false
		node := nodes.Root()
		for end := start + 1; end <= len(word); end++ {
			var ok bool
			if node, ok = nodes.Next(node, word[end-1]); !ok {
				break
			}
			if id := node.ID(); id != format.NoID {
				offer(start, end, binary.LittleEndian.Uint64(m.Scores[8*(id+1):]))
				covered = covered || end-start == width
			}
		}
		if !covered {
			offer(start, start+width, m.UnknownScore)
		}
		start += width
	}
	return t
}
