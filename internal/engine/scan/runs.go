package scan

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

// A Run is consecutive rows whose code points all have one atom. Kernels find those by comparing.
type Run struct{ First, Count, Atom byte }

const (
	// MaxRuns is small, since each costs every vector that is not ASCII a few instructions.
	MaxRuns = 2
	// RunSettings is how many Settings a run has.
	RunSettings = 5
	// AllSettings is how many Settings a kernel reads.
	AllSettings = 1 + MaxRuns*RunSettings
)

// Settings returns the bytes that a kernel needs in every lane: the atom of bad bytes, and then
// for each run its fields, and its First and Count as AVX2 compares them.
func (c *Classifier) Settings(runs []Run) []byte {
	settings := []byte{c.Atom(utf8.RuneError)}
	for _, r := range runs {
		settings = append(settings, r.First, r.Count, r.Atom, 0x80-r.First, 0x80+r.Count)
	}
	return settings
}

// Runs returns the longest runs in the Basic Multilingual Plane, leaving out row zero
// so that a count fits a byte.
func (c *Classifier) Runs() []Run {
	var runs []Run
	for row := 1; row < 256; row++ {
		atom, uniform := c.rowAtom(row)
		last := len(runs) - 1
		switch {
		case !uniform:
		case last >= 0 && runs[last].Atom == atom && int(runs[last].First+runs[last].Count) == row:
			runs[last].Count++
		default:
			runs = append(runs, Run{First: byte(row), Count: 1, Atom: atom})
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(b.Count, a.Count) })
	return runs[:min(len(runs), MaxRuns)]
}

// rowAtom returns the first atom of a row, and whether it is the only one.
func (c *Classifier) rowAtom(row int) (atom byte, uniform bool) {
	first := rune(row * RowSize)
	atom = c.Atom(first)
	for r := first; r < first+RowSize; r++ {
		if c.Atom(r) != atom {
			return atom, false
		}
	}
	return atom, true
}

// Deltas returns the atoms of ASCII for AVX2: each sixteen XORed with the sixteen before.
func (c *Classifier) Deltas() []byte {
	deltas := slices.Clone(c.Table[:utf8.RuneSelf])
	for i := range deltas[16:] {
		deltas[16+i] ^= c.Table[i]
	}
	return deltas
}
