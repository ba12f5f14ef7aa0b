package regex

import (
	"encoding/binary"
	"slices"

	"github.com/tokgen/tokgen/tables/ucd"
)

// partition returns the coarsest classes of code points that no set divides, in order of
// their least members.
func partition(sets []ucd.Set, work *budget) ([]ucd.Set, error) {
	// No text holds a surrogate, so they go with U+FFFD, as all bad input does.
	const firstSurrogate, afterSurrogates = 0xD800, 0xE000
	const replacement = 0xFFFD
	bounds := slices.Concat(slices.Concat(sets...), anyChar(), ucd.Set{firstSurrogate, afterSurrogates})
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	if !work.spend(len(bounds) * len(sets) * 4) {
		return nil, errTooComplex
	}

	var atoms []ucd.Set
	var ids numbering
	for i, lo := range bounds[:len(bounds)-1] {
		sample := lo
		if lo >= firstSurrogate && lo < afterSurrogates {
			sample = replacement
		}
		var within []int
		for s, set := range sets {
			if set.Contains(sample) {
				within = append(within, s)
			}
		}
		id, fresh := ids.of(within)
		if fresh {
			atoms = append(atoms, nil)
		}
		atoms[id] = atoms[id].Extend(lo, bounds[i+1]-1)
	}
	return atoms, nil
}

// sampleOf returns a member of an atom that is not a surrogate.
func sampleOf(atom ucd.Set) rune {
	if atom.Contains(0xFFFD) {
		return 0xFFFD
	}
	return atom[0]
}

// numbering gives lists of numbers the ids 0, 1, 2 and so on as they first appear.
type numbering struct {
	ids map[string]int
	key []byte
}

func (n *numbering) of(list []int) (id int, fresh bool) {
	n.key = n.key[:0]
	for _, v := range list {
		n.key = binary.AppendVarint(n.key, int64(v))
	}
	if id, ok := n.ids[string(n.key)]; ok {
		return id, false
	}
	if n.ids == nil {
		n.ids = map[string]int{}
	}
	id = len(n.ids)
	n.ids[string(n.key)] = id
	return id, true
}

// group puts the items 0 to n-1 with equal keys together. It returns each item's group,
// and each group's first item.
func group(n int, key func(item int) []int) (groups, firsts []int) {
	var ids numbering
	groups = make([]int, n)
	for i := range groups {
		var fresh bool
		if groups[i], fresh = ids.of(key(i)); fresh {
			firsts = append(firsts, i)
		}
	}
	return groups, firsts
}

// mapped applies f to each item.
func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// pick returns the items at the given indexes.
func pick[T any](items []T, indexes []int) []T {
	return mapped(indexes, func(i int) T { return items[i] })
}
