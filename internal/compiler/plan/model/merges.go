package model

import (
	"math"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/pairs"
	"github.com/tokgen/tokgen/internal/engine/spread"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/tables"
)

// maxTraced is the longest token, in bytes, that the quadratic trace is run on.
const maxTraced = 2048

// mergeList is a model's merges in order of rank.
type mergeList struct {
	*builder
	merges []tables.Merge
	ranks  *pairs.Map[int32] // plus one
	bytes  [256]uint32       // the id of each one-byte token, or format.NoID
	text   []string          // stored text by id; empty if no text spells the token
}

func newMergeList(b *builder) *mergeList {
	l := &mergeList{builder: b, text: make([]string, b.size)}
	for i := range l.bytes {
		l.bytes[i] = format.NoID
	}
	for _, w := range b.words {
		l.text[w.Entry] = w.Text
		if len(w.Text) == 1 {
			l.bytes[w.Text[0]] = w.Entry
		}
	}
	merges := make([]tables.Merge, len(b.Merges))
	for i, m := range b.Merges {
		merges[i] = tables.Merge(m)
	}
	l.set(merges)
	return l
}

func (l *mergeList) set(merges []tables.Merge) {
	l.merges = merges
	l.ranks = pairs.New[int32](len(merges))
	for rank, m := range merges {
		*l.ranks.Put(pairs.Of(m.Left, m.Right)) = int32(rank + 1)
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
	useful := make([]bool, len(l.merges))
	spread.Ranges(l.size, 1<<11, func(from, to int) {
		t := tracer{mergeList: l}
		for _, text := range l.text[from:to] {
			if steps := t.trace(text); len(steps) > 0 {
				useful[steps[len(steps)-1].rank] = true
			}
		}
	})
	kept := l.merges[:0]
	for rank, m := range l.merges {
		if useful[rank] {
			kept = append(kept, m)
		}
	}
	if len(kept) < len(l.merges) {
		l.set(kept)
	}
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

// A tracer has the memory of one goroutine's traces.
type tracer struct {
	*mergeList
	symbols []uint32
	rates   []uint32 // the rank of each symbol with the next
	steps   []step
}

// trace merges the letters of text. It returns nothing unless that takes at least one merge
// and ends in one symbol. The steps are valid until the next trace.
func (t *tracer) trace(text string) []step {
	if len(text) > maxTraced {
		return nil
	}
	t.symbols, t.steps = t.symbols[:0], t.steps[:0]
	for text != "" {
		_, n := t.firstLetter(text)
		id, ok := t.bytes[text[0]], t.bytes[text[0]] != format.NoID
		if n > 1 {
			id, ok = t.ids[text[:n]]
		}
		if !ok {
			return nil
		}
		t.symbols = append(t.symbols, id)
		text = text[n:]
	}
	t.rates = append(t.rates[:0], t.symbols...)
	symbols := t.symbols
	rates := t.rates
	rate := func(i int) {
		rates[i] = math.MaxUint32
		if i+1 < len(symbols) {
			rates[i] = uint32(t.ranks.Get(pairs.Of(symbols[i], symbols[i+1])) - 1)
		}
	}
	for i := range symbols {
		rate(i)
	}
	for len(symbols) > 1 {
		rank := slices.Min(rates)
		if rank == math.MaxUint32 {
			return nil
		}
		i := slices.Index(rates, rank)
		t.steps = append(t.steps, step{int(rank), i == 0, i == len(symbols)-2})
		symbols[i] = t.merges[rank].Result
		symbols = slices.Delete(symbols, i+1, i+2)
		rates = slices.Delete(rates, i, i+1)
		rate(i)
		rate(max(i-1, 0))
	}
	return t.steps
}
