package normfmt

// Hangul syllables are numbered by their leading, vowel and optional trailing jamo.
const (
	FirstSyllable = 0xAC00
	LastSyllable  = FirstSyllable + leads*vowels*trails - 1
	FirstLead     = 0x1100
	FirstVowel    = 0x1161
	LastVowel     = FirstVowel + vowels - 1
	FirstTrail    = 0x11A8
	LastTrail     = noTrail + trails - 1

	noTrail = FirstTrail - 1
	leads   = 19
	vowels  = 21
	trails  = 28 // with none
)

// IsSyllable reports whether r is a Hangul syllable.
func IsSyllable(r rune) bool { return r >= FirstSyllable && r <= LastSyllable }

// SplitSyllable returns a syllable's jamo. trail is zero if it has two.
func SplitSyllable(r rune) (lead, vowel, trail rune) {
	n := uint32(r - FirstSyllable)
	if n%trails != 0 {
		trail = noTrail + rune(n%trails)
	}
	return FirstLead + rune(n/(vowels*trails)), FirstVowel + rune(n/trails%vowels), trail
}

// JoinJamo returns the syllable that a and b compose to, or zero.
func JoinJamo(a, b rune) rune {
	switch {
	case a >= FirstLead && a < FirstLead+leads && b >= FirstVowel && b <= LastVowel:
		return FirstSyllable + ((a-FirstLead)*vowels+b-FirstVowel)*trails
	case IsSyllable(a) && (a-FirstSyllable)%trails == 0 && b >= FirstTrail && b <= LastTrail:
		return a + b - noTrail
	}
	return 0
}
