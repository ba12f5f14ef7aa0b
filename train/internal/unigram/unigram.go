// Package unigram trains a Unigram model. It starts from the commonest substrings, and by turns
// estimates their probabilities and drops those that save the fewest tokens.
//
// Each place in a word knows the longest piece that starts there, and each piece its longest
// prefix, so a word's lattice takes no look-up by text. Counts are summed as whole numbers, so the
// result does not depend on who sums them.
package unigram

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"github.com/tokgen/tokgen/internal/engine/spread"
	"github.com/tokgen/tokgen/train/internal/words"
)

const (
	// MaxWord is the most letters in a word, so that no path's probability underflows.
	MaxWord = 32
	leastP  = 1e-9

	maxPiece     = 16 // letters, as in the reference
	seedsPerSlot = 12
	shrink       = 0.75
	unit         = 1 << 16 // what a count of one is summed as
	none         = math.MaxUint32
)

// A Piece is a token of the result.
type Piece struct {
	Letters []uint32
	Score   float64
}

// Options shape the result.
type Options struct {
	Letters int   // the symbols are below this, and each is a piece
	Size    int   // the most pieces
	Least   int64 // occurrences of a longer piece
	Allowed func(letters []uint32) bool
	// Progress ends the training if it returns an error.
	Progress func(pieces, from int) error
}

type piece struct {
	p            float64
	parent, size uint32
}

type trainer struct {
	*words.Layout
	letters, workers int
	pieces           []piece  // the letters, and then each piece after its parent
	samples          []uint32 // for each piece, a place where it is
	longest          []uint32 // for each cell, or words.Wall
	sums             [][]int64
}

// Train returns the letters in order, and then the other pieces.
func Train(l *words.Layout, o Options) ([]Piece, error) {
	t := &trainer{Layout: l, letters: o.Letters, workers: runtime.GOMAXPROCS(0)}
	t.sums = make([][]int64, t.workers)
	t.sow(max(seedsPerSlot*o.Size, 100_000), max(o.Least, 2), o.Allowed)
	t.normalize()
	t.estimate()
	from := len(t.pieces)
	for {
		if err := o.Progress(len(t.pieces), from); err != nil {
			return nil, err
		}
		counts := t.estimate()
		if len(t.pieces) <= o.Size {
			t.estimate()
			break
		}
		t.prune(counts, max(int(shrink*float64(len(t.pieces))), o.Size))
	}
	result := make([]Piece, len(t.pieces))
	for id, p := range t.pieces {
		result[id] = Piece{t.text(id), math.Log(p.p)}
		if id < t.letters {
			result[id].Letters = []uint32{uint32(id)}
		}
	}
	return result, nil
}

func (t *trainer) text(id int) []uint32 { return t.Cells[t.samples[id]:][:t.pieces[id].size] }

// normalize turns counts into probabilities.
func (t *trainer) normalize() {
	var total int64
	for _, p := range t.pieces {
		total += int64(p.p) + 1
	}
	for id := range t.pieces {
		t.pieces[id].p = max(t.pieces[id].p/float64(total), leastP)
	}
}

// estimate is a step of expectation and maximization. It returns the expected counts.
func (t *trainer) estimate() []int64 {
	for i, sums := range t.sums {
		t.sums[i] = slices.Grow(sums[:0], len(t.pieces))[:len(t.pieces)]
		clear(t.sums[i])
	}
	spread.Among(t.workers, len(t.longest), 1<<15, func(worker, from, to int) {
		for at := max(from, 1); at < to; at++ {
			if t.longest[at] != words.Wall && t.longest[at-1] == words.Wall {
				word := t.longest[at:]
				word = word[:slices.Index(word, words.Wall)]
				t.expect(t.sums[worker], word, t.Weight(uint32(at)))
				at += len(word)
			}
		}
	})
	counts := t.sums[0]
	for id := range t.pieces {
		for _, sums := range t.sums[1:] {
			counts[id] += sums[id]
		}
		// Taking off half an occurrence starves the pieces that are seldom the best.
		count := float64(counts[id]) / unit
		t.pieces[id].p = max(count-0.5, count/4)
	}
	t.normalize()
	return counts
}

// expect adds how often each piece occurs in a word, over all ways to split that.
func (t *trainer) expect(sums []int64, word []uint32, weight int64) {
	var before, after [MaxWord + 1]float64
	pieces := t.pieces
	after[len(word)] = 1
	for i, id := range slices.Backward(word) {
		var sum float64
		for ; id != none; id = pieces[id].parent {
			sum += pieces[id].p * after[i+int(pieces[id].size)]
		}
		after[i] = sum
	}
	before[0] = float64(weight) * unit / after[0]
	for i, id := range word {
		if before[i]*after[i] < 1 {
			continue
		}
		for ; id != none; id = pieces[id].parent {
			end := i + int(pieces[id].size)
			through := before[i] * pieces[id].p
			before[end] += through
			sums[id] += int64(through * after[end])
		}
	}
}

// extraTokens returns how many more tokens a piece's text takes without it.
func (t *trainer) extraTokens(id int) int {
	var best [maxPiece + 1]float64
	var tokens [maxPiece + 1]int
	size := int(t.pieces[id].size)
	best[0] = 1
	for i, other := range t.longest[t.samples[id]:][:size] {
		for ; other != none; other = t.pieces[other].parent {
			end := i + int(t.pieces[other].size)
			if p := best[i] * t.pieces[other].p; end <= size && int(other) != id && p > best[end] {
				best[end] = p
				tokens[end] = tokens[i] + 1
			}
		}
	}
	return tokens[size] - 1
}

// prune keeps so many pieces.
func (t *trainer) prune(counts []int64, keep int) {
	type saving struct {
		tokens int64
		id     int
	}
	savings := make([]saving, len(t.pieces)-t.letters)
	spread.Ranges(len(savings), 1024, func(from, to int) {
		for i := from; i < to; i++ {
			savings[i] = saving{counts[t.letters+i] * int64(t.extraTokens(t.letters+i)), t.letters + i}
		}
	})
	slices.SortFunc(savings, func(a, b saving) int {
		if a.tokens != b.tokens {
			return cmp.Compare(b.tokens, a.tokens)
		}
		return slices.Compare(t.text(a.id), t.text(b.id))
	})
	moved := make([]uint32, len(t.pieces)) // to its new id, or to that of its longest prefix
	for _, s := range savings[keep-t.letters:] {
		moved[s.id] = none
	}
	kept := 0
	for id, p := range t.pieces {
		if p.parent != none {
			p.parent = moved[p.parent]
		}
		if moved[id] == none {
			moved[id] = p.parent
			continue
		}
		t.pieces[kept] = p
		t.samples[kept] = t.samples[id]
		moved[id] = uint32(kept)
		kept++
	}
	t.pieces, t.samples = t.pieces[:kept], t.samples[:kept]
	for at, id := range t.longest {
		if id != words.Wall {
			t.longest[at] = moved[id]
		}
	}
}
