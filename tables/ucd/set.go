package ucd

import (
	"iter"
	"slices"
	"strings"
	"unicode"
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

// All iterates over the members.
func (s Set) All() iter.Seq[rune] {
	return func(yield func(rune) bool) {
		for lo, hi := range s.Ranges() {
			for r := lo; r <= hi; r++ {
				if !yield(r) {
					return
				}
			}
		}
	}
}

// Parse reads a set from an embedded file: rising hexadecimal numbers and ranges, as in "9-D 20".
func Parse(fields []string) (s Set) {
	for _, field := range fields {
		bounds := Numbers(strings.Replace(field, "-", " ", 1))
		s = s.Extend(bounds[0], bounds[len(bounds)-1])
	}
	return s
}
