package norm

import (
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// A Sieve finds the next byte that may start a character that needs attention. It can
// stop too early, even inside a character, but never too late.
type Sieve = format.Table

type sieveTable = [normfmt.SieveSize]byte

// lookahead is how far a kernel reads beyond the last position that it judges.
const lookahead = 2

// stretch returns how many bytes to take one character at a time, once the sieve has
// stopped after passing n. It grows while the sieve keeps stopping at once.
func stretch(previous, n int) int {
	if n < 8 {
		return min(2*previous+1, maxUnsieved)
	}
	return 1
}

const maxUnsieved = 512

// longText is the size past which a step looks for a change before it copies. In a shorter text,
// one pass that does both is faster.
const longText = 256 << 10

const highBits = 0x8080808080808080

// skipASCII is the portable twin of skip.
func skipASCII(s string) int {
	i := 0
	for i+8 <= len(s) && format.Load64(s[i:i+8])&highBits == 0 {
		i += 8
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

// copySinglesSlowly is the portable twin of copySingles. Every pair covers an odd index.
func copySinglesSlowly(dst []byte, s string) int {
	n := len(s)
	for i := 1; i < n; i += 2 {
		switch {
		case s[i] != ' ':
		case s[i-1] == ' ':
			n = i - 1
		case i+1 < n && s[i+1] == ' ':
			n = i
		}
	}
	return copy(dst, s[:n])
}
