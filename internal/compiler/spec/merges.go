package spec

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/spread"
)

// maxRankWork bounds the sum of the squares of the token lengths where merges are derived, which
// is what that costs. o200k_base needs about a hundredth of it.
const maxRankWork = 1 << 30

var errRankWork = fmt.Errorf("the tokens are too long: their squared lengths sum past the limit of %d", maxRankWork)

func squaredLengths(tokens []Token) (sum int64) {
	for _, t := range tokens {
		sum += int64(len(t.Text)) * int64(len(t.Text))
	}
	return sum
}

// deriveMerges returns the merges that act as tiktoken's ranks do, and whether merging
// reaches every token.
//
// tiktoken joins any two neighbours that spell a token. But while no merge crosses the ends
// of a stretch of text, the stretch merges as it would alone. So a token only ever forms
// from the two parts that its own bytes merge into, and one merge for each token is exact.
func deriveMerges(tokens []Token) (merges []Merge, all bool) {
	ranks, merges := index(tokens), make([]Merge, len(tokens))
	var unreached atomic.Bool
	spread.Ranges(len(tokens), 1<<12, func(from, to int) {
		m := rankMerger{ranks: ranks}
		for i, t := range tokens[from:to] {
			if cut, ok := m.lastCut(t.Text); ok {
				merges[from+i] = Merge{Left: ranks[t.Text[:cut]], Right: ranks[t.Text[cut:]], Result: t.ID}
			} else if len(t.Text) > 1 {
				unreached.Store(true)
			}
		}
	})
	return slices.DeleteFunc(merges, func(m Merge) bool { return m == Merge{} }), !unreached.Load()
}

// rankMerger merges as tiktoken does: the join of lowest rank first, leftmost on ties.
type rankMerger struct {
	ranks vocabulary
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

// scoredMerges is deriveMerges for SentencePiece, which joins the neighbours that spell the token
// of the highest score. The tokens that are Hidden take no part.
func scoredMerges(vocab []Token) ([]Merge, error) {
	tokens := slices.DeleteFunc(slices.Clone(vocab), func(t Token) bool { return t.Hidden })
	if squaredLengths(tokens) > maxRankWork {
		return nil, errRankWork
	}
	// On a tie the leftmost pair wins. In a run of one character, that is the longest.
	slices.SortStableFunc(tokens, func(a, b Token) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), len(b.Text)-len(a.Text))
	})
	m, ids, rank := rankMerger{ranks: vocabulary{}, chars: true}, index(tokens), 0
	for i, t := range tokens {
		if t.Score != tokens[rank].Score {
			rank = i
		}
		m.ranks[t.Text] = uint32(rank)
	}
	var merges []Merge
	for _, t := range tokens {
		cut, ok := m.lastCut(t.Text)
		if !ok {
			continue
		}
		left, hasLeft := ids[t.Text[:cut]]
		right, hasRight := ids[t.Text[cut:]]
		if !hasLeft || !hasRight {
			return nil, fmt.Errorf("the token %s has a character that is no token itself, which is not supported", quote(t.Text))
		}
		merges = append(merges, Merge{left, right, t.ID})
	}
	return merges, checkTies(merges, vocab)
}

// checkTies refuses merges of equal score whose order can matter, because ranks cannot leave
// that to their places in the text. vocab has a token for every id.
func checkTies(merges []Merge, vocab []Token) error {
	used := map[uint32]bool{} // by the merges so far
	for len(merges) > 0 {
		n, lefts, rights := 0, map[uint32]int{}, map[uint32]int{}
		for ; n < len(merges) && vocab[merges[n].Result].Score == vocab[merges[0].Result].Score; n++ {
			m := merges[n]
			used[m.Left], used[m.Right] = true, true
			lefts[m.Left]++
			rights[m.Right]++
		}
		for _, m := range merges[:n] {
			t := vocab[m.Result]
			first, _ := utf8.DecodeRuneInString(t.Text)
			if n > 1 && strings.Trim(t.Text, string(first)) != "" && (used[m.Result] || lefts[m.Right]+rights[m.Left] > 0) {
				return fmt.Errorf("%d tokens, such as %s, share the score %g and can overlap, which is not supported; use the model's tokenizer.json",
					n, quote(t.Text), t.Score)
			}
		}
		merges = merges[n:]
	}
	return nil
}
