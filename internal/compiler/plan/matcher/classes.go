package matcher

import (
	"slices"

	"github.com/tokgen/tokgen/internal/engine/scan"
)

// A Class is symbols that one test finds: those from First to Last or, if there is a Mask,
// those that equal First in its bits.
type Class struct{ First, Last, Mask int }

// classes covers symbols with few classes. An automaton's own atoms tend to come in ranges,
// and those of a bit-parallel splitter to share bits.
func (m *Machine) classes(symbols []int) []Class {
	var ranges, masked []Class
	for _, symbol := range symbols {
		if n := len(ranges); n > 0 && ranges[n-1].Last == symbol-1 {
			ranges[n-1].Last = symbol
		} else {
			ranges = append(ranges, Class{First: symbol, Last: symbol})
		}
	}
	for rest := symbols; len(rest) > 0; {
		first := rest[0]
		left := rest
		var best Class
		for mask := 1; mask <= scan.End; mask++ {
			like := func(symbol int) bool { return (symbol^first)&mask == 0 }
			others := slices.DeleteFunc(slices.Clone(left), like)
			if len(others) < len(rest) && !like(scan.End) && m.only(symbols, like) {
				best = Class{First: first, Mask: mask}
				rest = others
			}
		}
		masked = append(masked, best)
	}
	if len(masked) < len(ranges) {
		return masked
	}
	return ranges
}

// only reports whether no character's symbol passes a test but those listed.
func (m *Machine) only(symbols []int, test func(int) bool) bool {
	for symbol := range len(m.Symbols) - 1 {
		if m.occurs(symbol) && test(symbol) && !slices.Contains(symbols, symbol) {
			return false
		}
	}
	return true
}
