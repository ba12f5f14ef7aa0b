package scan_test

import (
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/engine/scan/scantest"
	"github.com/tokgen/tokgen/tables"
	"github.com/tokgen/tokgen/tables/ucd"
)

// scatter gives neighbours different atoms, and has more rows than a byte can number.
func scatter(r rune) byte { return byte((r + r/256%300*(r%3) + r/256%300/100) % scan.MaxAtoms) }

func TestPortable(t *testing.T) {
	var members [scan.MaxAtoms][]rune
	for r := range unicode.MaxRune + 1 {
		members[scatter(r)] = append(members[scatter(r)], r)
	}
	var atoms []ucd.Set
	for _, runes := range members {
		atoms = append(atoms, ucd.Of(runes...))
	}
	c := tables.Classifier(atoms)

	for r := range unicode.MaxRune + 1 {
		if c.Atom(r) != scatter(r) {
			require.Equal(t, scatter(r), c.Atom(r), "%U", r)
		}
	}
	scantest.Run(t, c)
}
