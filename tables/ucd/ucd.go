// Package ucd holds the Unicode 16.0 data that the reference's regular expressions use.
// It is pinned, because the toolchain's tables are of another version and change with it.
//
// conformance/record_ucd.py writes the data files from the Unicode Character Database.
package ucd

import (
	_ "embed"
	"iter"
	"strconv"
	"strings"
)

// Each line has a set's names, each between spaces, then a colon, then the lengths in hex
// of the runs of code points that are in turn outside and inside the set.
//
//go:embed properties.txt
var properties string

// Each line has a code point and its full case folding, in hex.
//
//go:embed folding.txt
var folding string

// Lookup returns the set that Oniguruma calls \p{name}: a general category, script, block,
// binary property or POSIX class. Case, spaces, hyphens and underscores do not count.
func Lookup(name string) (Set, bool) {
	key := []byte{' '}
	for _, c := range []byte(name) {
		switch {
		case c >= 'A' && c <= 'Z':
			key = append(key, c-'A'+'a')
		case c != ' ' && c != '-' && c != '_':
			key = append(key, c)
		}
	}
	word := string(key) + " "
	for line := range records(properties) {
		if names, runs, _ := strings.Cut(line, ":"); strings.Contains(names, word) {
			set := Set(Numbers(runs))
			for i := 1; i < len(set); i++ {
				set[i] += set[i-1]
			}
			return set, true
		}
	}
	return nil, false
}

// MustLookup is Lookup for a name that is known to exist.
func MustLookup(name string) Set {
	set, ok := Lookup(name)
	if !ok {
		panic("ucd: no property " + name)
	}
	return set
}

// BareWord returns what Oniguruma's \w and \b take for word characters outside brackets,
// where a table for Latin-1 adds six numbers to the property Word.
func BareWord() Set { return MustLookup("Word").Union(Of('²', '³', '¹', '¼', '½', '¾')) }

// RustWord returns the \w of the Whitespace pre-tokenizer and of single_word tokens.
func RustWord() Set { return MustLookup("Word").Union(MustLookup("Join_Control")) }

// A Fold says that From equals To, of one to three characters, when case is ignored.
type Fold struct {
	From rune
	To   []rune
}

// Folds returns the full case folding, in order of From.
func Folds() []Fold {
	var folds []Fold
	for line := range records(folding) {
		n := Numbers(line)
		folds = append(folds, Fold{n[0], n[1:]})
	}
	return folds
}

// records iterates over the lines of a data file that follow its credit.
func records(file string) iter.Seq[string] {
	_, body, _ := strings.Cut(file, "\n")
	return strings.Lines(body)
}

// Numbers reads hexadecimal numbers from an embedded file.
func Numbers(hex string) []rune {
	var out []rune
	for field := range strings.FieldsSeq(hex) {
		n, err := strconv.ParseInt(field, 16, 32)
		if err != nil {
			panic("ucd: damaged data: " + err.Error())
		}
		out = append(out, rune(n))
	}
	return out
}
