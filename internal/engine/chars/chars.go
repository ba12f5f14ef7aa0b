// Package chars looks up what the generator worked out for each character.
package chars

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format"
)

// A Table maps code points to numbers. Equal blocks are stored once.
type Table struct {
	Index   format.Table // a uint16 for each block, up to the last one in use
	Blocks  format.Table // uint32 values
	Default uint32       // for code points past Index
}

// Get returns the number for r.
func (t *Table) Get(r rune) uint32 {
	const size = 1 << format.CharBlockBits
	i := 2 * (uint(r) / size)
	if i+1 >= uint(len(t.Index)) {
		return t.Default
	}
	at := 4 * ((uint(t.Index[i])|uint(t.Index[i+1])<<8)*size + uint(r)%size)
	return binary.LittleEndian.Uint32(t.Blocks[at : at+4])
}

// At returns the entry and the size of the character at s[i]. A bad byte has entry zero.
func (t *Table) At(s string, i int) (entry uint32, size int) {
	c := rune(s[i])
	switch {
	case c < utf8.RuneSelf:
		return t.Get(c), 1
	case c < 0xE0:
		if c >= 0xC2 && i+1 < len(s) && s[i+1]&0xC0 == 0x80 {
			return t.Get(c&0x1F<<6 | rune(s[i+1]&0x3F)), 2
		}
	case c > 0xE0 && c < 0xED: // no overlong form or surrogate starts so
		if i+2 < len(s) && s[i+1]&0xC0 == 0x80 && s[i+2]&0xC0 == 0x80 {
			return t.Get(c&0x0F<<12 | rune(s[i+1]&0x3F)<<6 | rune(s[i+2]&0x3F)), 3
		}
	default:
		if r, n := utf8.DecodeRuneInString(s[i:]); n > 1 {
			return t.Get(r), n
		}
	}
	return 0, 1
}

// Before is like At, for the character that ends s.
func (t *Table) Before(s string) (entry uint32, size int) {
	_, size = utf8.DecodeLastRuneInString(s)
	return t.At(s, len(s)-size)
}
