package normfmt

// A grapheme entry is one of these classes, plus the flags below.
//
// Regional indicators count as Other. Only clusters under ShortCluster bytes are treated
// as units, and such an indicator is never in one with another character.
const (
	Other   = iota
	Control // with CR and LF
	Extend  // with ZWJ
	SpacingMark
	Prefix // Unicode's Prepend
	JamoL
	JamoV
	JamoT
	SyllableLV
	SyllableLVT

	ClassMask = 0xF
)

// The flags of a grapheme entry.
const (
	CR = 1 << (4 + iota)
	LF
	ZWJ
	Pictographic
	Consonant
	ConjunctExtend
	Linker
)

// Joins reports whether two adjacent characters, given by their entries, are in one
// cluster whatever precedes them.
func Joins(a, b uint32) bool {
	switch left, right := a&ClassMask, b&ClassMask; {
	case left == Control || right == Control:
		return a&CR != 0 && b&LF != 0
	case right == Extend || right == SpacingMark || left == Prefix:
		return true
	case left == JamoL:
		return right >= JamoL && right != JamoT
	case left == JamoV || left == SyllableLV:
		return right == JamoV || right == JamoT
	case left == JamoT || left == SyllableLVT:
		return right == JamoT
	}
	return false
}
