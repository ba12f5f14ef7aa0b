// Package derive finds the merges of a BPE model whose file has only ranks or scores.
package derive

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/spread"
)

// MaxWork bounds the sum of the squares of the token lengths where merges are derived, which
// is what that costs. o200k_base needs about a hundredth of it.
const MaxWork = 1 << 30

// ErrWork refuses tokens past MaxWork.
var ErrWork = fmt.Errorf("the tokens are too long: their squared lengths sum past the limit of %d", MaxWork)

// Work is the sum of the squares of the token lengths.
func Work(tokens []spec.Token) (sum int64) {
	for _, t := range tokens {
		sum += int64(len(t.Text)) * int64(len(t.Text))
	}
	return sum
}

// FromRanks returns the merges that act as tiktoken's ranks do, and whether merging
// reaches every token.
//
// tiktoken joins any two neighbours that spell a token. But while no merge crosses the ends
// of a stretch of text, the stretch merges as it would alone. So a token only ever forms
// from the two parts that its own bytes merge into, and one merge for each token is exact.
func FromRanks(tokens []spec.Token) (merges []spec.Merge, all bool) {
	ranks := spec.Index(tokens)
	merges = make([]spec.Merge, len(tokens))
	var unreached atomic.Bool
	spread.Ranges(len(tokens), 1<<12, func(from, to int) {
		m := rankMerger{ranks: ranks}
		for i, t := range tokens[from:to] {
			if cut, ok := m.lastCut(t.Text); ok {
				merges[from+i] = spec.Merge{Left: ranks[t.Text[:cut]], Right: ranks[t.Text[cut:]], Result: t.ID}
			} else if len(t.Text) > 1 {
				unreached.Store(true)
			}
		}
	})
	return slices.DeleteFunc(merges, func(m spec.Merge) bool { return m == spec.Merge{} }), !unreached.Load()
}

// rankMerger merges as tiktoken does: the join of lowest rank first, leftmost on ties.
type rankMerger struct {
	ranks spec.Vocabulary
	chars bool     // it starts from characters rather than bytes
	cuts  []int    // where the parts start, and the end of the last
	joins []uint32 // the rank of part i joined with part i+1
}

const noRank = math.MaxUint32

// lastCut merges text down to two parts and returns where they meet.
func (m *rankMerger) lastCut(text string) (int, bool) {
	m.cuts, m.joins = m.cuts[:0], m.joins[:0]
	for i := range len(text) + 1 {
		if !m.chars || i == len(text) || utf8.RuneStart(text[i]) {
			m.cuts = append(m.cuts, i)
		}
	}
	for i := range max(len(m.cuts)-2, 0) {
		m.joins = append(m.joins, m.join(text, i))
	}
	for len(m.joins) > 1 {
		lowest := slices.Min(m.joins)
		if lowest == noRank {
			return 0, false
		}
		i := slices.Index(m.joins, lowest)
		m.cuts, m.joins = slices.Delete(m.cuts, i+1, i+2), slices.Delete(m.joins, i, i+1)
		for j := max(i-1, 0); j <= i && j < len(m.joins); j++ {
			m.joins[j] = m.join(text, j)
		}
	}
	if len(m.cuts) < 3 {
		return 0, false
	}
	return m.cuts[1], true
}

func (m *rankMerger) join(text string, i int) uint32 {
	if rank, ok := m.ranks[text[m.cuts[i]:m.cuts[i+2]]]; ok {
		return rank
	}
	return noRank
}
