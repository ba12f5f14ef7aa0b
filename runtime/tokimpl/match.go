package tokimpl

import "github.com/tokgen/tokgen/internal/engine/match"

// The matchers.
type (
	LiteralMatcher = match.LiteralMatcher
	RegexMatcher   = match.RegexMatcher
	Lookahead      = match.Lookahead
)

// NextChar returns the offset of the character after the one at i.
func NextChar(atoms []byte, i int) int { return match.NextChar(atoms, i) }

// EightAtoms returns the atoms of the eight bytes from i on, the first one lowest.
func EightAtoms(atoms []byte, i int) uint64 { return match.EightAtoms(atoms, i) }

// Outside returns the top bit of each of eight atoms that is below lo or above hi.
func Outside(eight uint64, lo, hi byte) uint64 { return match.Outside(eight, lo, hi) }
