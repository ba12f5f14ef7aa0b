package ucd

import (
	"iter"
	"slices"
	"unicode"

	"golang.org/x/text/unicode/rangetable"
)

const limit = unicode.MaxRune + 1

// A Set of code points is the rising list of the places where membership changes: the
// first member, the next non-member, and so on. Its methods never modify it.
type Set []rune

// Range returns the code points from lo to hi inclusive. lo must not exceed hi.
func Range(lo, hi rune) Set { return Set{lo, hi + 1} }

// Of returns the set with the given members.
func Of(members ...rune) Set {
	var s Set
	for _, r := range slices.Compact(slices.Sorted(slices.Values(members))) {
		s = s.Extend(r, r)
	}
	return s
}

// SetOf returns the members of a table.
func SetOf(t *unicode.RangeTable) Set {
	var s Set
	for _, r := range t.R16 {
		s = s.extendEvery(rune(r.Stride), rune(r.Lo), rune(r.Hi))
	}
	for _, r := range t.R32 {
		s = s.extendEvery(rune(r.Stride), rune(r.Lo), rune(r.Hi))
	}
	return s
}

func (s Set) extendEvery(stride, lo, hi rune) Set {
	if stride == 1 {
		return s.Extend(lo, hi)
	}
	for r := lo; r <= hi; r += stride {
		s = s.Extend(r, r)
	}
	return s
}

// Extend adds lo to hi, which lie above every member. Like append, it may reuse s.
func (s Set) Extend(lo, hi rune) Set {
	if n := len(s); n > 0 && s[n-1] == lo {
		return append(s[:n-1], hi+1)
	}
	return append(s, lo, hi+1)
}

// Contains reports whether r is a member.
func (s Set) Contains(r rune) bool {
	changes, _ := slices.BinarySearch(s, r+1)
	return changes%2 == 1
}

// Ranges iterates over the first and last member of each run.
func (s Set) Ranges() iter.Seq2[rune, rune] {
	return func(yield func(lo, hi rune) bool) {
		for run := range slices.Chunk(s, 2) {
			if !yield(run[0], run[1]-1) {
				return
			}
		}
	}
}

// Union returns the code points that are in either set.
func (s Set) Union(t Set) Set { return combine(s, t, func(a, b bool) bool { return a || b }) }

// Intersect returns the code points that are in both sets.
func (s Set) Intersect(t Set) Set { return combine(s, t, func(a, b bool) bool { return a && b }) }

// Complement returns the code points that are not in s.
func (s Set) Complement() Set {
	return combine(s, Set{0, limit}, func(a, all bool) bool { return all && !a })
}

func combine(s, t Set, keep func(inS, inT bool) bool) Set {
	var out Set
	for i, j := 0, 0; i < len(s) || j < len(t); {
		at := min(s.bound(i), t.bound(j))
		if s.bound(i) == at {
			i++
		}
		if t.bound(j) == at {
			j++
		}
		if keep(i%2 == 1, j%2 == 1) != (len(out)%2 == 1) {
			out = append(out, at)
		}
	}
	return out
}

func (s Set) bound(i int) rune {
	if i < len(s) {
		return s[i]
	}
	return limit + 1
}

// Table returns the set as a range table.
func (s Set) Table() *unicode.RangeTable {
	const last16 = 0xFFFF
	var t unicode.RangeTable
	for lo, hi := range s.Ranges() {
		if lo <= last16 {
			t.R16 = append(t.R16, unicode.Range16{Lo: uint16(lo), Hi: uint16(min(hi, last16)), Stride: 1})
		}
		if hi > last16 {
			t.R32 = append(t.R32, unicode.Range32{Lo: uint32(max(lo, last16+1)), Hi: uint32(hi), Stride: 1})
		}
	}
	return rangetable.Merge(&t)
}
