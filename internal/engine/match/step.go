package match

import (
	"encoding/binary"

	"github.com/tokgen/tokgen/internal/engine/scan"
)

// Unrolled automata are made of these steps, which the compiler inlines.

const ones = 0x0101010101010101

// NextChar returns the offset of the character after the one at i.
func NextChar(atoms []byte, i int) int {
	for i++; atoms[i] >= scan.Tail; {
		i++
	}
	return i
}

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
