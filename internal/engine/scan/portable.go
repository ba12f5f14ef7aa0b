package scan

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const highBits = 0x8080808080808080

// classifyPortable writes the atoms of text to dst, which has 8 bytes to spare.
func classifyPortable(dst, text, table []byte) {
	done := classifyWords(dst, text, table, len(text)-7)
	// Zeros end any character, so the last bytes can go the same way.
	var last [16]byte
	n := copy(last[:], text[done:])
	classifyWords(dst[done:], last[:], table, n)
}

// classifyWords classifies the characters that start before end, and perhaps some more,
// and returns where it stopped. It reads and writes 8 bytes from each start.
func classifyWords(dst, text, table []byte, end int) int {
	le := binary.LittleEndian
	ascii := (*[HeadSize]byte)(table)
	i := 0
	for i < end {
		s, d := (*[8]byte)(text[i:i+8:i+8]), (*[8]byte)(dst[i:i+8:i+8])
		word := le.Uint32(s[:])
		switch {
		case word&0x80 == 0:
			lookUp4(d[:4], s[:4], ascii)
			lookUp4(d[4:], s[4:], ascii)
			if high := le.Uint64(s[:]) & highBits; high != 0 {
				i += bits.TrailingZeros64(high) / 8
			} else {
				i += 8 + classifyASCII(dst[i+8:], text[i+8:], ascii)
			}
		case word&0xC0E0 == 0x80C0 && word&0x1E != 0:
			le.PutUint32(d[:], spread(atomOf(table, word&0x1F<<6|word>>8&0x3F)))
			i += 2
		case word&0xC0C0F0 == 0x8080E0 && word&0x200F != 0 && word&0x200F != 0x200D: // no overlong form or surrogate
			le.PutUint32(d[:], spread(atomOf(table, word&0x0F<<12|word>>2&0xFC0|word>>16&0x3F)))
			i += 3
		default:
			i += classifyLong(d[:], word, table)
		}
	}
	return i
}

// classifyASCII classifies whole words while they are ASCII, and returns how many bytes.
func classifyASCII(dst, text []byte, ascii *[HeadSize]byte) int {
	dst = dst[:len(text)]
	i := classifyVectors(dst, text, ascii)
	for ; i < len(text)-7; i += 8 {
		s, d := (*[8]byte)(text[i:i+8:i+8]), (*[8]byte)(dst[i:i+8:i+8])
		if binary.LittleEndian.Uint64(s[:])&highBits != 0 {
			break
		}
		lookUp4(d[:4], s[:4], ascii)
		lookUp4(d[4:], s[4:], ascii)
	}
	return i
}

// lookUp4 is one assignment because with several, classifyWords spills another register.
func lookUp4(d, s []byte, ascii *[HeadSize]byte) {
	d[0], d[1], d[2], d[3] = ascii[s[0]], ascii[s[1]], ascii[s[2]], ascii[s[3]]
}

// classifyLong classifies the character of four bytes that word holds, or else its first
// byte as invalid, and returns how many bytes that was.
func classifyLong(dst []byte, word uint32, table []byte) int {
	r := word&0x07<<18 | word<<4&0x3F000 | word>>10&0xFC0 | word>>24&0x3F
	if word&0xC0C0C0F8 != 0x808080F0 || r <= 0xFFFF || r > utf8.MaxRune {
		dst[0] = atomOf(table, utf8.RuneError)
		return 1
	}
	binary.LittleEndian.PutUint32(dst, spread(atomOf(table, r)))
	return 4
}

// spread returns an atom followed by three of its tails.
func spread(atom byte) uint32 { return uint32(atom)*0x01010101 | Tail*0x01010100 }
