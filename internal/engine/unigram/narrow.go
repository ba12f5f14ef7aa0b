package unigram

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/trie"
	"github.com/tokgen/tokgen/internal/format"
)

// rebase is the size of a sum past which SentencePiece starts again from zero.
const rebase = 100_000

// searchNarrow is advance with SentencePiece's sums: float32, from the start of the whole text.
// Their rounding decides real ids, so no word can be encoded apart.
func (m *Unigram) searchNarrow(l *lattice, text string, stop int) int {
	best := l.best
	nodes := trie.Nodes(m.Trie)
	reach := l.reach
	sum := func(at int) float32 { return math.Float32frombits(uint32(best[at].score)) }
	offer := func(end int, score float32, id uint32, length int) {
		for reach < end {
			reach++
			best[reach] = step{}
		}
		if best[end].token == 0 || score > sum(end) {
			best[end].score = uint64(math.Float32bits(score))
			best[end].token = uint64(length)<<32 | uint64(id)
		}
	}
	start := 0
	for start < stop {
		sofar := sum(start)
		if sofar < -rebase || sofar > rebase {
			for i := start; i <= reach; i++ {
				best[i].score = uint64(math.Float32bits(sum(i) - sofar))
			}
			sofar = 0
		}
		_, width := utf8.DecodeRuneInString(text[start:])
		covered := false
		node := nodes.Root()
		for end := start + 1; end <= len(text); end++ {
			var ok bool
			if node, ok = nodes.Next(node, text[end-1]); !ok {
				break
			}
			if id := node.ID(); id != format.NoID {
				offer(end, float32(math.Float64frombits(binary.LittleEndian.Uint64(m.Scores[8*(id+1):])))+sofar, id, end-start)
				covered = covered || end-start == width
			}
		}
		if !covered {
			offer(start+width, float32(math.Float64frombits(m.UnknownScore))+sofar, m.Unknown, width)
		}
		start += width
	}
	l.reach = reach
	return start
}
