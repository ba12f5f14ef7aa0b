// Package refsets holds the character sets of the reference's pre-tokenizers, as
// conformance/record_refsets.py records them: a set a line, in hexadecimal ranges.
package refsets

import (
	_ "embed"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/rangetable"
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
func Punctuation() *unicode.RangeTable { return rangetable.New(parse(punctuation)...) }

// Digits returns the characters that Digits cuts at: category N of Unicode 17.0.
func Digits() *unicode.RangeTable { return rangetable.New(parse(digits)...) }

// Scripts returns the characters of each script that UnicodeScripts tells apart. Kana
// count as Han; the space and unassigned characters are in none.
func Scripts() [][]rune {
	var sets [][]rune
	for line := range strings.Lines(scripts) {
		sets = append(sets, parse(line))
	}
	return sets
}

func parse(line string) []rune {
	var set []rune
	for field := range strings.FieldsSeq(line) {
		var lo, hi rune
		if _, err := fmt.Sscanf(field, "%X-%X", &lo, &hi); err != nil {
			panic("refsets: damaged range " + field)
		}
		for r := lo; r <= hi; r++ {
			set = append(set, r)
		}
	}
	return set
}
