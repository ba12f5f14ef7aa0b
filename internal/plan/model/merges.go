package model

import (
	"math"
	"slices"

	"github.com/tokgen/tokgen/tables"
)

// maxTraced is the longest token, in bytes, that the quadratic trace is run on.
const maxTraced = 2048

// mergeList is a model's merges in order of rank.
type mergeList struct {
	*builder
	merges []tables.Merge
	ranks  map[[2]uint32]int
	text   []string // stored text by id; empty if no text spells the token
}

func newMergeList(b *builder) *mergeList {
	l := &mergeList{builder: b, text: make([]string, b.size)}
	for _, w := range b.words {
		l.text[w.Entry] = w.Text
	}
	merges := make([]tables.Merge, len(b.Merges))
	for i, m := range b.Merges {
		merges[i] = tables.Merge(m)
	}
	l.set(merges)
	return l
}

func (l *mergeList) set(merges []tables.Merge) {
	l.merges, l.ranks = merges, make(map[[2]uint32]int, len(merges))
	for rank, m := range merges {
		l.ranks[[2]uint32{m.Left, m.Right}] = rank
	}
}

// prune drops the merges that no text can reach, if the model is plain, and reports that.
//
// Wherever a token forms, nothing outside it has touched its letters, so they merged as they
// do alone. Only the last merge of that run ever makes the token.
func (l *mergeList) prune() bool {
	if !l.plain() {
		return false
	}
	useful, traced := make([]bool, len(l.merges)), make([]bool, l.size)
	for _, m := range l.merges {
		if !traced[m.Result] {
			traced[m.Result] = true
			if steps := l.trace(l.text[m.Result]); steps != nil {
				useful[steps[len(steps)-1].rank] = true
			}
		}
	}
	var kept []tables.Merge
	for rank, m := range l.merges {
		if useful[rank] {
			kept = append(kept, m)
		}
	}
	l.set(kept)
	return true
}

// plain reports whether every symbol that merges stands for exactly its own text. With a
// prefix or suffix, two texts for one id, or an unknown or fallback token in a merge, some do not.
func (l *mergeList) plain() bool {
	if l.Prefix != "" || l.Suffix != "" || l.Aliased() {
		return false
	}
	standIn := map[uint32]bool{l.unknown(): true}
	if l.ByteFallback {
		for _, id := range fallbackIDs(l.Model) {
			standIn[id] = true
		}
	}
	return !slices.ContainsFunc(l.merges, func(m tables.Merge) bool {
		return standIn[m.Left] || standIn[m.Right] || len(l.text[m.Result]) > maxTraced
	})
}

// A step is one merge in the making of a token.
type step struct {
	rank        int
	first, last bool // it takes the first symbol, or the last
}

// trace merges the letters of text. It returns nil unless that takes at least one merge
// and ends in one symbol.
func (l *mergeList) trace(text string) []step {
	var symbols []uint32
	for text != "" {
		_, n := l.firstLetter(text)
		id, ok := l.ids[text[:n]]
		if !ok {
			return nil
		}
		symbols, text = append(symbols, id), text[n:]
	}
	ranks := make([]int, len(symbols))
	rate := func(i int) {
		if ranks[i] = math.MaxInt; i+1 < len(symbols) {
			if rank, ok := l.ranks[[2]uint32{symbols[i], symbols[i+1]}]; ok {
				ranks[i] = rank
			}
		}
	}
	for i := range symbols {
		rate(i)
	}
	var steps []step
	for len(symbols) > 1 {
		rank := slices.Min(ranks)
		if rank == math.MaxInt {
			return nil
		}
		i := slices.Index(ranks, rank)
		steps = append(steps, step{rank, i == 0, i == len(symbols)-2})
		symbols, ranks = slices.Replace(symbols, i, i+2, l.merges[rank].Result), slices.Delete(ranks, i, i+1)
		rate(i)
		rate(max(i-1, 0))
	}
	return steps
}
