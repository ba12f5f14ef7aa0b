package family

import (
	"cmp"
	"slices"
	"unicode"

	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/tables/ucd"
)

// A class gives an atom to those characters of a set that no earlier class has. The atom is
// a kind, such as bitsplit.Letter, plus bits that mean something to one family.
type class struct {
	set  ucd.Set
	atom byte
}

// partition returns the characters of each atom. Those in no class are punctuation.
func partition(classes []class) []ucd.Set {
	sets := make([]ucd.Set, 1+slices.MaxFunc(classes, func(a, b class) int { return cmp.Compare(a.atom, b.atom) }).atom)
	rest := ucd.Range(0, unicode.MaxRune)
	for _, c := range classes {
		sets[c.atom] = sets[c.atom].Union(c.set.Intersect(rest))
		rest = rest.Intersect(c.set.Complement())
	}
	sets[bitsplit.Punct] = sets[bitsplit.Punct].Union(rest)
	return sets
}

// property returns the union of Unicode properties.
func property(names ...string) (set ucd.Set) {
	for _, name := range names {
		set = set.Union(ucd.MustLookup(name))
	}
	return set
}

func chars(members string) ucd.Set { return ucd.Of([]rune(members)...) }

// commonClasses are those of whitespace and numbers in every GPT family.
func commonClasses() []class {
	return []class{
		{chars(" "), bitsplit.Space},
		{chars("\r\n"), bitsplit.Newline},
		{property("White_Space"), bitsplit.Blank},
		{property("N"), bitsplit.Number},
	}
}
