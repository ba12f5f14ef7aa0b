package added

import "strings"

// candidate reports whether a token may start with the bytes first and second. Tokens are
// shared among eight groups, a bit each. The four 16-byte parts of starts say which groups
// allow each low and high nibble of the first byte, then of the second.
func candidate(starts *[64]byte, first, second byte) bool {
	return starts[first&15]&starts[16+first>>4]&starts[32+second&15]&starts[48+second>>4] != 0
}

// nextPortable returns the first place from pos on where a token may start, or len(text).
func (a *AddedTokens) nextPortable(starts *[64]byte, text string, pos int) int {
	if a.First != "" {
		if i := strings.IndexByte(text[pos:], a.First[0]); i >= 0 {
			return pos + i
		}
		return len(text)
	}
	for pos < len(text)-1 && !candidate(starts, text[pos], text[pos+1]) {
		pos++
	}
	return pos
}
