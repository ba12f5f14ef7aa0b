package asmgen

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/scan"
)

// A Classifier describes the classify kernels of one partition, each a
// scan.Kernel. They are named Name plus AVX2, AVX512 or NEON.
//
// A block of ASCII takes one table look-up. In any other, every byte is decoded as if it
// began a character of two or three bytes, into a row (the code point's high byte) and a
// column (its low byte). Characters in a long run of rows with one atom, such as Han, are
// found by comparing. The others take one look-up for each different row in the vector,
// which in real text is seldom more than one, whatever the script. Last, each atom is
// shifted onto its character's further bytes.
type Classifier struct {
	Name  string
	Atoms *scan.Classifier
}

const (
	blockSize = scan.Block
	lookahead = scan.Lookahead
	rowSize   = scan.RowSize
	maxRuns   = 2 // each costs every vector that is not ASCII a few instructions
)

// A rowRun is consecutive rows whose code points all have one atom.
type rowRun struct{ First, Count, Atom byte }

func (r rowRun) String() string {
	return fmt.Sprintf("U+%02X00 to U+%02XFF have atom %d.", r.First, r.First+r.Count-1, r.Atom)
}

// invalidAtom is the atom of bytes that are not UTF-8.
func (c Classifier) invalidAtom() byte { return c.Atoms.Atom(utf8.RuneError) }

// rowRuns returns the longest runs in the Basic Multilingual Plane, leaving out row zero
// so that a count fits a byte.
func (c Classifier) rowRuns() []rowRun {
	var runs []rowRun
	for row := 1; row < 256; row++ {
		atom, uniform := c.rowAtom(row)
		last := len(runs) - 1
		switch {
		case !uniform:
		case last >= 0 && runs[last].Atom == atom && int(runs[last].First+runs[last].Count) == row:
			runs[last].Count++
		default:
			runs = append(runs, rowRun{First: byte(row), Count: 1, Atom: atom})
		}
	}
	slices.SortStableFunc(runs, func(a, b rowRun) int { return cmp.Compare(b.Count, a.Count) })
	return runs[:min(len(runs), maxRuns)]
}

// rowAtom returns the first atom of a row, and whether it is the only one.
func (c Classifier) rowAtom(row int) (atom byte, uniform bool) {
	first := rune(row * rowSize)
	atom = c.Atoms.Atom(first)
	for r := first; r < first+rowSize; r++ {
		if c.Atoms.Atom(r) != atom {
			return atom, false
		}
	}
	return atom, true
}
