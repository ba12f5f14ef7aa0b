package words

import (
	"iter"
	"maps"
	"slices"
)

// Wall is the symbol before and after every word. Nothing is joined to it.
const Wall = 1<<31 - 1

// Block is how many cells share a weight.
const Block = 16

// A Layout is words end to end, a symbol in each cell. Words of one count lie together, so a
// cell's place gives that.
type Layout struct {
	Cells   []uint32
	weights []int64
}

// Weight returns the count of the word that has a cell.
func (l *Layout) Weight(at uint32) int64 { return l.weights[at/Block] }

// Lay goes through the words twice. They must have fewer than 2³² symbols in all.
func Lay(words iter.Seq2[[]uint32, int64]) *Layout {
	// Most words are rare, and spare the map.
	rare := make([]int, 256)
	common := map[int64]*int{}
	next := func(count int64) *int {
		if count < int64(len(rare)) {
			return &rare[count]
		}
		if common[count] == nil {
			common[count] = new(int)
		}
		return common[count]
	}
	for word, count := range words {
		*next(count) += len(word) + 1
	}
	counts := slices.Sorted(maps.Keys(common))
	for count := range rare {
		counts = append(counts, int64(count))
	}
	l := &Layout{weights: []int64{0}}
	for _, count := range counts {
		size := *next(count)
		*next(count) = len(l.weights) * Block
		for ; size > 0; size -= Block {
			l.weights = append(l.weights, count)
		}
	}
	l.Cells = slices.Repeat([]uint32{Wall}, (len(l.weights)+1)*Block)
	for word, count := range words {
		at := next(count)
		*at += copy(l.Cells[*at:], word) + 1
	}
	return l
}
