// Package normdata holds the Unicode data of the reference's normalizers, which mix
// versions 8.0, 9.0 and 17.0. conformance/record_normdata.py writes the files.
//
// Hangul syllables are left out: they are decomposed and composed by arithmetic. Results
// are shared and must not be modified.
package normdata

import (
	"embed"
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/tokgen/tokgen/tables/ucd"
)

//go:embed *.txt
var files embed.FS

// Mappings from a character to a text.
var (
	// Canonical gives full canonical decompositions (9.0).
	Canonical = mapping("canonical.txt")
	// Compatible gives the full compatibility decompositions that differ from Canonical's.
	Compatible = mapping("compatible.txt")
	// Pairs gives the two characters that compose to each primary composite (9.0).
	Pairs = mapping("pairs.txt")
	// Lower gives lower case, without context (17.0).
	Lower = mapping("lower.txt")
)

// Classes gives the combining class (9.0) of each non-starter that does not decompose.
var Classes = sync.OnceValue(func() map[rune]uint8 {
	classes := map[rune]uint8{}
	for fields := range rows("classes.txt") {
		for r := range ucd.Parse(fields[1:]).All() {
			classes[r] = uint8(must(strconv.Atoi(fields[0])))
		}
	}
	return classes
})

// Name names a set of characters.
type Name string

// Sets that normalizers act on.
const (
	Mark        Name = "Mark"        // M (9.0)
	Space       Name = "Space"       // White_Space
	BertControl Name = "BertControl" // Cc, Cf and Co (8.0) and U+FFFD, without tab, LF and CR
	BertAccent  Name = "BertAccent"  // Mn (8.0) that does not decompose
	BertChinese Name = "BertChinese"
	NmtControl  Name = "NmtControl"
	NmtSpace    Name = "NmtSpace"
)

// Properties that decide grapheme clusters (17.0).
const (
	Control        Name = "Grapheme_Cluster_Break/Control"
	Extend         Name = "Grapheme_Cluster_Break/Extend"
	Prepend        Name = "Grapheme_Cluster_Break/Prepend"
	SpacingMark    Name = "Grapheme_Cluster_Break/SpacingMark"
	JamoL          Name = "Grapheme_Cluster_Break/L"
	JamoV          Name = "Grapheme_Cluster_Break/V"
	JamoT          Name = "Grapheme_Cluster_Break/T"
	Consonant      Name = "Indic_Conjunct_Break/Consonant"
	ConjunctExtend Name = "Indic_Conjunct_Break/Extend"
	Linker         Name = "Indic_Conjunct_Break/Linker"
	Pictographic   Name = "Binary_Property/Extended_Pictographic"
)

// Set returns the named set.
func (n Name) Set() ucd.Set { return sets()[n] }

var sets = sync.OnceValue(func() map[Name]ucd.Set {
	sets := map[Name]ucd.Set{}
	for fields := range rows("sets.txt") {
		sets[Name(fields[0])] = ucd.Parse(fields[1:])
	}
	return sets
})

func mapping(file string) func() map[rune][]rune {
	return sync.OnceValue(func() map[rune][]rune {
		m := map[rune][]rune{}
		for fields := range rows(file) {
			chars := ucd.Numbers(strings.Join(fields, " "))
			m[chars[0]] = chars[1:]
		}
		return m
	})
}

// rows yields the fields of each line that is not a comment.
func rows(file string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(string(must(files.ReadFile(file)))) {
			if line[0] != '#' && !yield(strings.Fields(line)) {
				return
			}
		}
	}
}

// must is for the embedded files, whose faults are the build's and not the user's.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
