package tokimpl

import (
	"encoding/binary"

	"github.com/tokgen/tokgen/internal/engine/scan"
)

// An Automaton is a pattern as code. It appends the start and end of each match among
// atoms, and returns how far it has searched.
type Automaton = func(dst []uint32, atoms []byte) ([]uint32, int)

// ClassifyKernels turn text into the atoms of one table. An architecture has only some.
type ClassifyKernels = scan.Kernels

// AtomTail is added to the atom of each byte of a character after its first.
const AtomTail = scan.Tail

// Automata are made of the steps below, which the compiler inlines.

const ones = 0x0101010101010101

// NextChar returns the offset of the character after the one at i.
func NextChar(atoms []byte, i int) int { return scan.NextChar(atoms, i) }

// EightAtoms returns the atoms of the eight bytes from i on, the first one lowest.
func EightAtoms(atoms []byte, i int) uint64 {
	return binary.LittleEndian.Uint64(atoms[i:i+8:i+8]) &^ (scan.Tail * ones)
}

// Outside returns the top bit of each of eight atoms that is below lo or above hi.
func Outside(eight uint64, lo, hi byte) uint64 {
	outside := eight + uint64(0x7F-hi)*ones
	if lo > 0 {
		outside |= ^(eight + uint64(0x80-lo)*ones)
	}
	return outside & (0x80 * ones)
}

// Unlike returns the top bit of each of eight atoms that differs from atom under mask.
func Unlike(eight uint64, atom, mask byte) uint64 {
	return ((eight^uint64(atom)*ones)&(uint64(mask)*ones) + 0x7F*ones) & (0x80 * ones)
}
