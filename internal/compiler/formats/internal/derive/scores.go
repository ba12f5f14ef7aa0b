package derive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// FromScores is FromRanks for SentencePiece, which joins the neighbours that spell the token
// of the highest score. The tokens that are Hidden take no part.
func FromScores(vocab []spec.Token) ([]spec.Merge, error) {
	tokens := slices.DeleteFunc(slices.Clone(vocab), func(t spec.Token) bool { return t.Hidden })
	if Work(tokens) > MaxWork {
		return nil, ErrWork
	}
	// On a tie the leftmost pair wins. In a run of one character, that is the longest.
	slices.SortStableFunc(tokens, func(a, b spec.Token) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), len(b.Text)-len(a.Text))
	})
	m := rankMerger{ranks: spec.Vocabulary{}, chars: true}
	rank := 0
	for i, t := range tokens {
		if t.Score != tokens[rank].Score {
			rank = i
		}
		m.ranks[t.Text] = uint32(rank)
	}
	ids := spec.Index(tokens)
	var merges []spec.Merge
	for _, t := range tokens {
		cut, ok := m.lastCut(t.Text)
		if !ok {
			continue
		}
		left, hasLeft := ids[t.Text[:cut]]
		right, hasRight := ids[t.Text[cut:]]
		if !hasLeft || !hasRight {
			return nil, fmt.Errorf("the token %s has a character that is no token itself, which is not supported", spec.Quote(t.Text))
		}
		merges = append(merges, spec.Merge{Left: left, Right: right, Result: t.ID})
	}
	return merges, checkTies(merges, vocab)
}

// checkTies refuses merges of equal score whose order can matter, because ranks cannot leave
// that to their places in the text. vocab has a token for every id.
func checkTies(merges []spec.Merge, vocab []spec.Token) error {
	used := map[uint32]bool{} // by the merges so far
	for len(merges) > 0 {
		lefts, rights := map[uint32]int{}, map[uint32]int{}
		n := 0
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
					n, spec.Quote(t.Text), t.Score)
			}
		}
		merges = merges[n:]
	}
	return nil
}
