package asmgen

import (
	"fmt"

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
	Atoms *scan.Classifier // nil for the kernels of package anytable
}

const (
	blockSize = scan.Block
	lookahead = scan.Lookahead
)

// A setting is a byte that a kernel needs in every lane. It is a constant, unless the kernel is for
// any table: then a vector of it lies at Offset from that.
type setting struct {
	Value  byte
	Offset int
}

// A rowRun is a scan.Run as settings. AVX2 compares signed bytes, so it has First and Count moved by 128.
type rowRun struct {
	Comment                                      string
	First, Count, Atom, SignedFirst, SignedCount setting
}

// settings returns the runs, and the atom of bytes that are not UTF-8.
func (c Classifier) settings() (runs []rowRun, invalid setting) {
	values, found := make([]byte, scan.AllSettings), make([]scan.Run, scan.MaxRuns)
	if c.Atoms != nil {
		found = c.Atoms.Runs()
		values = c.Atoms.Settings(found)
	}
	at := func(i int) setting {
		if c.Atoms != nil {
			return setting{Value: values[i]}
		}
		return setting{Offset: -(i + 1) * blockSize}
	}
	for i, r := range found {
		comment, n := "A run of rows with one atom.", 1+i*scan.RunSettings
		if c.Atoms != nil {
			comment = fmt.Sprintf("U+%02X00 to U+%02XFF have atom %d.", r.First, r.First+r.Count-1, r.Atom)
		}
		runs = append(runs, rowRun{comment, at(n), at(n + 1), at(n + 2), at(n + 3), at(n + 4)})
	}
	return runs, at(0)
}
