package scan

import (
	"encoding/binary"
	"unicode/utf8"
)

const highBits = 0x8080808080808080

// classifyPortable writes the atoms of text to dst, which has 8 bytes to spare.
func classifyPortable(dst, text, table []byte) {
	ascii := (*[HeadSize]byte)(table)
	for i := 0; i < len(text); {
		if i+8 <= len(text) {
			s, d := (*[8]byte)(text[i:]), (*[8]byte)(dst[i:])
			if binary.LittleEndian.Uint64(s[:])&highBits == 0 {
				d[0], d[1], d[2], d[3] = ascii[s[0]], ascii[s[1]], ascii[s[2]], ascii[s[3]]
				d[4], d[5], d[6], d[7] = ascii[s[4]], ascii[s[5]], ascii[s[6]], ascii[s[7]]
				i += 8
				continue
			}
		}
		for ; i < len(text) && text[i] < utf8.RuneSelf; i++ {
			dst[i] = ascii[text[i]]
		}
		for i < len(text) && text[i] >= utf8.RuneSelf {
			i += classifyRune(dst[i:], text[i:], table)
		}
	}
}

// classifyRune writes the atoms of the first character of text and returns its size.
func classifyRune(dst, text, table []byte) int {
	r, size := utf8.DecodeRune(text)
	dst[0] = atomOf(table, uint32(r))
	for i := 1; i < size; i++ {
		dst[i] = dst[0] | Tail
	}
	return size
}
