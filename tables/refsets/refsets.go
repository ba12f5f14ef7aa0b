// Package refsets holds the character sets of the reference's pre-tokenizers, as
// conformance/record_refsets.py records them: a set a line, in hexadecimal ranges.
package refsets

import (
	_ "embed"
	"strings"

	"github.com/tokgen/tokgen/tables/ucd"
)

var (
	//go:embed punctuation.txt
	punctuation string
	//go:embed digits.txt
	digits string
	//go:embed scripts.txt
	scripts string
)

// Punctuation returns the characters that Punctuation and BertPreTokenizer cut at:
// category P of Unicode 8.0, and the ASCII symbols.
func Punctuation() ucd.Set { return ucd.Parse(strings.Fields(punctuation)) }

// Digits returns the characters that Digits cuts at: category N of Unicode 17.0.
func Digits() ucd.Set { return ucd.Parse(strings.Fields(digits)) }

// Scripts returns the characters of each script that UnicodeScripts tells apart. Kana
// count as Han; the space and unassigned characters are in none.
func Scripts() []ucd.Set {
	var sets []ucd.Set
	for line := range strings.Lines(scripts) {
		sets = append(sets, ucd.Parse(strings.Fields(line)))
	}
	return sets
}
