package regex

import "github.com/tokgen/tokgen/tables/ucd"

// Over returns a with other atoms, each of which is empty or lies within one of its own.
// a must not look more than one character ahead.
func (a *Automaton) Over(atoms []ucd.Set) *Automaton {
	symbols := append(mapped(atoms, func(set ucd.Set) int {
		if len(set) == 0 {
			return 0
		}
		return a.AtomOf(sampleOf(set))
	}), a.End())
	return &Automaton{
		Pattern: a.Pattern, Atoms: atoms, Starts: pick(a.Starts, symbols), Retries: pick(a.Retries, symbols),
		Next: mapped(a.Next, func(row []Edge) []Edge { return pick(row, symbols) }),
	}
}
