package norm

import (
	"unicode/utf8"

	"github.com/tokgen/tokgen/runtime/layout"
	"github.com/tokgen/tokgen/runtime/layout/normfmt"
)

// A Sieve finds the next byte that may start a character that needs attention. It can
// stop too early, even inside a character, but never too late.
type Sieve struct{ Table layout.Table }

type sieveTable = [normfmt.SieveSize]byte

func (s *Sieve) open() *sieveTable { return (*sieveTable)(s.Table.Bytes()) }

// stretch returns how many bytes to take one character at a time, once the sieve has
// stopped after passing n. Where it stops all the time, asking it again is waste.
func stretch(n int) int {
	if n < 8 {
		return maxStretch
	}
	return 1
}

const maxStretch = 48

// skipASCII is the portable twin of skip.
func skipASCII(s string) int {
	i := 0
	for ; i+8 <= len(s); i += 8 {
		w := s[i : i+8]
		if (uint64(w[0])|uint64(w[1])<<8|uint64(w[2])<<16|uint64(w[3])<<24|
			uint64(w[4])<<32|uint64(w[5])<<40|uint64(w[6])<<48|uint64(w[7])<<56)&0x8080808080808080 != 0 {
			break
		}
	}
	for i < len(s) && s[i] < utf8.RuneSelf {
		i++
	}
	return i
}

// translateASCII is the portable twin of translate.
func translateASCII(dst []byte, s string, t *sieveTable) int {
	dst = dst[:len(s)]
	for i := range len(s) {
		b := t[s[i]&0x7F]
		if b|s[i] >= normfmt.Stop {
			return i
		}
		dst[i] = b
	}
	return len(s)
}

// indexTwiceSlowly is the portable twin of indexTwice. Every pair covers an odd index.
func indexTwiceSlowly(s string, b byte) int {
	for i := 1; i < len(s); i += 2 {
		switch {
		case s[i] != b:
		case s[i-1] == b:
			return i - 1
		case i+1 < len(s) && s[i+1] == b:
			return i
		}
	}
	return len(s)
}
