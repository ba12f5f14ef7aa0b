// Package chars has the properties and the case mappings of characters, as Python's str has them.
// The data is that of Unicode 16.0 whatever the toolchain's is. It lies in constants, so it needs
// no work at start-up, and the linker leaves it out of a program that does not use it.
package chars

import (
	"sort"
	"unicode/utf8"
)

// A Property is a set of bits. conformance/record_ucd.py has them in the same order.
type Property uint16

// The properties.
const (
	Letter Property = 1 << iota
	Decimal
	Digit   // also each Decimal
	Numeric // also each Digit
	Lowercase
	Uppercase
	Titlecase
	CaseIgnorable
	Printable
	Space
	StartsName
	ContinuesName
	ASCII

	Cased = Lowercase | Uppercase | Titlecase
)

// A Case is what a character can be mapped to.
type Case int

// The cases.
const (
	Lower Case = iota
	Upper
	Title
	Folded
	Same // changes nothing
)

// A record of runs or mappings starts with a code point, and goes on with numbers of two bytes.
const (
	pointSize   = 3
	runSize     = pointSize + 2
	mappingSize = pointSize + 2*int(Same)
)

func point(record string) rune { return rune(record[0])<<16 | rune(record[1])<<8 | rune(record[2]) }

func number(s string) int { return int(s[0])<<8 | int(s[1]) }

// upTo returns the last record whose code point is not above r. Each table has one for zero.
func upTo(table string, size int, r rune) string {
	after := sort.Search(len(table)/size, func(i int) bool { return point(table[i*size:]) > r })
	return table[(after-1)*size:]
}

// Of returns the properties of a character.
func Of(r rune) Property {
	if r < utf8.RuneSelf {
		return Property(number(asciiProperties[2*r:]))
	}
	return Property(number(upTo(runs, runSize, r)[pointSize:]))
}

// Is reports whether a character has any of the properties.
func Is(r rune, properties Property) bool { return Of(r)&properties != 0 }

// DecimalValue takes a Decimal. Those come in tens, from zero to nine.
func DecimalValue(r rune) rune { return (r - point(upTo(runs, runSize, r))) % 10 }

// To returns the one to three characters that r becomes, or false if it stays as it is.
func To(c Case, r rune) (string, bool) {
	const small, capital = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	switch {
	case r >= 'A' && r <= 'Z' && (c == Lower || c == Folded):
		return small[r-'A':][:1], true
	case r >= 'a' && r <= 'z' && (c == Upper || c == Title):
		return capital[r-'a':][:1], true
	case r < utf8.RuneSelf || c == Same:
		return "", false
	}
	record := upTo(mappings, mappingSize, r)
	if point(record) != r {
		return "", false
	}
	text := texts[number(record[pointSize+2*int(c):]):]
	return text[1:][:text[0]], text[0] != 0
}
