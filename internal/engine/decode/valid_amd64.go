//go:build !purego

package decode

import (
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/simd"
)

// valid is utf8.ValidString, at the same speed for every script.
func valid(s string) bool {
	for len(s) >= vectorSize && simd.AVX2() {
		n := min(len(s), maxCall) &^ (vectorSize - 1)
		if !checkUTF8AVX2(s[:n]) {
			return false
		}
		// Go on from the last character, which may be incomplete. After the check it
		// begins within the last four bytes.
		for n--; !utf8.RuneStart(s[n]); {
			n--
		}
		s = s[n:]
	}
	return utf8.ValidString(s)
}

// checkUTF8AVX2 takes one or more whole vectors, and reports whether they are valid UTF-8
// but for their last character.
//
//go:noescape
func checkUTF8AVX2(text string) bool
