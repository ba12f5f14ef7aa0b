package chars_test

import (
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/jinja/chars"
	"github.com/tokgen/tokgen/tables/ucd"
)

func TestEveryCharacterAgreesWithTheDatabase(t *testing.T) {
	want := make([]chars.Property, unicode.MaxRune+1)
	var checked chars.Property
	for name, property := range map[string]chars.Property{
		"L": chars.Letter, "Nd": chars.Decimal, "Lowercase": chars.Lowercase, "Uppercase": chars.Uppercase, "Lt": chars.Titlecase,
		"Case_Ignorable": chars.CaseIgnorable, "XID_Continue": chars.ContinuesName, "ASCII": chars.ASCII,
	} {
		checked |= property
		for r := range ucd.MustLookup(name).All() {
			want[r] |= property
		}
	}
	folds := map[rune]string{}
	for _, fold := range ucd.Folds() {
		folds[fold.From] = string(fold.To)
	}
	decimals := rune(0)
	for r := range rune(len(want)) {
		if folded, _ := chars.To(chars.Folded, r); chars.Of(r)&checked != want[r] || folded != folds[r] {
			t.Fatalf("%U has %b and folds to %q, want %b and %q", r, chars.Of(r)&checked, folded, want[r], folds[r])
		}
		if want[r]&chars.Decimal != 0 {
			require.Equal(t, decimals%10, chars.DecimalValue(r), "%U", r)
			decimals++
		}
	}
}

// Unicode 16.0 gave this letter a capital.
func TestTheVersionIsPinned(t *testing.T) {
	upper, _ := chars.To(chars.Upper, 'ƛ')
	require.Equal(t, "\uA7DC", upper)
}
