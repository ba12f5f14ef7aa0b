package unigram

import (
	"slices"

	"github.com/tokgen/tokgen/internal/engine/spread"
	"github.com/tokgen/tokgen/train/internal/words"
)

// A seed is a substring that may become a piece. Its places are a range of the sorted ones.
type seed struct {
	from, to uint32
	size     uint32
	weight   float32
}

func (s seed) worth() float32 { return s.weight * float32(s.size) }

// A finder sorts places by the letters from there on, as far as they are common.
type finder struct {
	*words.Layout
	places  []uint32
	least   int64
	seeds   []seed      // each before those that it is a prefix of
	ends    []uint32    // by letter
	scratch [][2]uint32 // places and their next letters
	letters []uint32    // a stack
}

// visit takes places that agree in size letters. A substring that always has the same letter
// before or after it is no seed, as the longer one serves better.
func (f *finder) visit(from, to, size uint32) {
	places := f.places[from:to]
	cells := f.Cells
	var weight int64
	before, after := cells[places[0]-1], cells[places[0]+size]
	opens := before == words.Wall
	closes := after == words.Wall || size == maxPiece
	for _, at := range places {
		weight += f.Weight(at)
		opens = opens || cells[at-1] != before
		closes = closes || cells[at+size] != after
	}
	if weight < f.least || !opens {
		return
	}
	if closes && size > 1 {
		f.seeds = append(f.seeds, seed{from, to, size, float32(weight)})
	}
	if !closes {
		f.visit(from, to, size+1)
	} else if size < maxPiece && len(places) > 1 {
		f.branch(from, to, size)
	}
}

// branch groups places by their next letter, and visits each group.
func (f *finder) branch(from, to, size uint32) {
	places := f.places[from:to]
	base := len(f.letters)
	f.scratch = slices.Grow(f.scratch[:0], len(places))[:len(places)]
	for i, at := range places {
		f.scratch[i] = [2]uint32{at, f.Cells[at+size]}
	}
	for _, s := range f.scratch {
		if letter := s[1]; letter != words.Wall {
			if f.ends[letter]++; f.ends[letter] == 1 {
				f.letters = append(f.letters, letter)
			}
		}
	}
	next := from
	for _, letter := range f.letters[base:] {
		count := f.ends[letter]
		f.ends[letter] = next
		next += count
	}
	for _, s := range f.scratch {
		at, letter := s[0], s[1]
		if letter == words.Wall {
			f.places[next] = at
			next++
		} else {
			f.places[f.ends[letter]] = at
			f.ends[letter]++
		}
	}
	for i, letter := range f.letters[base:] {
		f.letters[base+i] = f.ends[letter]
		f.ends[letter] = 0
	}
	for i, top := base, len(f.letters); i < top; i++ {
		f.visit(from, f.letters[i], size+1)
		from = f.letters[i]
	}
	f.letters = f.letters[:base]
}

// sow starts from the letters and about so many of the commonest substrings.
func (t *trainer) sow(seeds int, least int64, allowed func([]uint32) bool) {
	ends := make([]uint32, t.letters+1)
	t.longest = slices.Clone(t.Cells)
	t.pieces = make([]piece, t.letters)
	for at, letter := range t.Cells {
		if letter != words.Wall {
			ends[letter+1]++
			t.pieces[letter].p += float64(t.Weight(uint32(at)))
		}
	}
	t.samples = make([]uint32, t.letters)
	for letter := range t.pieces {
		ends[letter+1] += ends[letter]
		t.pieces[letter].size = 1
		t.pieces[letter].parent = none
	}
	places := make([]uint32, ends[t.letters])
	next := slices.Clone(ends)
	for at, letter := range t.Cells {
		if letter != words.Wall {
			places[next[letter]] = uint32(at)
			next[letter]++
		}
	}
	finders := make([]finder, t.workers)
	spread.Among(t.workers, t.letters, 1, func(worker, letter, _ int) {
		f := &finders[worker]
		if f.Layout == nil {
			*f = finder{Layout: t.Layout, places: places, least: least, ends: make([]uint32, t.letters)}
		}
		if ends[letter] < ends[letter+1] {
			f.visit(ends[letter], ends[letter+1], 1)
		}
	})
	var worths []float32
	for _, f := range finders {
		for _, s := range f.seeds {
			worths = append(worths, s.worth())
		}
	}
	slices.Sort(worths)
	for _, f := range finders {
		for _, s := range f.seeds {
			at := places[s.from]
			if s.worth() < worths[max(len(worths)-seeds, 0)] || !allowed(t.Cells[at:at+s.size]) {
				continue
			}
			t.pieces = append(t.pieces, piece{float64(s.worth()), t.longest[at], s.size})
			t.samples = append(t.samples, at)
			for _, at := range places[s.from:s.to] {
				t.longest[at] = uint32(len(t.pieces) - 1)
			}
		}
	}
}
