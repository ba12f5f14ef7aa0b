package ucd

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Package regex checks every property against the reference, on every code point.

func TestLookup(t *testing.T) {
	letters := MustLookup("L")
	assert.True(t, letters.Contains(0x1C89), "new in 16.0")
	assert.False(t, letters.Contains(0xA7CE), "new in 17.0")
	assert.Equal(t, MustLookup("White_Space"), MustLookup("w-S pace"))
	for _, name := range []string{"", "Lette", "l:", "Klingon", "\u212Aana"} {
		_, ok := Lookup(name)
		assert.False(t, ok, name)
	}
}

func TestTheTwoWordSets(t *testing.T) {
	rust, bare := RustWord(), BareWord()
	assert.Equal(t, Of(0x200C, 0x200D), rust.Intersect(bare.Complement()))
	assert.Equal(t, Of([]rune("²³¹¼½¾")...), bare.Intersect(rust.Complement()))
}

func TestSetsEqualLists(t *testing.T) {
	points := []rune{0, 1, 2, 4, 6, 0xFFFE, 0xFFFF, 0x10000, 0x10002, unicode.MaxRune - 1, unicode.MaxRune}
	rng := rand.New(rand.NewPCG(1, 1))
	some := func() []rune {
		return slices.DeleteFunc(slices.Clone(points), func(rune) bool { return rng.IntN(2) == 0 })
	}
	for range 200 {
		a, b := some(), some()
		s, u := Of(a...), Of(b...)
		require.Equal(t, s, Of(slices.Collect(s.All())...))
		for _, r := range points {
			inA, inB := slices.Contains(a, r), slices.Contains(b, r)
			require.Equal(t, inA, s.Contains(r))
			require.Equal(t, !inA, s.Complement().Contains(r))
			require.Equal(t, inA || inB, s.Union(u).Contains(r))
			require.Equal(t, inA && inB, s.Intersect(u).Contains(r))
		}
	}
}
