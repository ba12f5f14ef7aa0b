// Package normfmt defines the normalizers' tables for the generator and the runtime.
package normfmt

import "unicode/utf8"

// The parts of a Sieve's table. It starts with what each ASCII byte becomes, or Stop.
const (
	// SieveStops has, for each low nibble, a bit for each high nibble that makes an ASCII stop.
	SieveStops = 128
	// SieveControls has what to add to each byte below 16.
	SieveControls = SieveStops + 16
	// SieveCapitals has, 16 times, what to add to the bytes from A to Z.
	SieveCapitals = SieveControls + 16
	// SieveNibbles has a row for the high and the low nibble of each of three consecutive
	// bytes. The sieve stops at the first of them if their six entries share a bit.
	SieveNibbles = SieveCapitals + 16
	SieveSize    = SieveNibbles + 6*16

	Stop = utf8.RuneSelf
)

// The low byte of a CharMap entry says what the character becomes.
const (
	Keep   = 0
	Inline = 1 // plus a length up to MaxInline: that many of the entry's upper bytes
	Pooled = 5 // the text at the offset in the upper bytes, after its length byte
	Padded = 6 // itself between two spaces
	Jamo   = 7 // its jamo; it is a Hangul syllable
	// Contextual is added for a character whose neighbours have a say.
	Contextual = 8

	MaxInline = 3
	KindMask  = Contextual - 1
)

// NarrowEntries is the length of a CharMap's flat table, which has a uint32 for each ASCII
// byte and then for the 11 bits of each two-byte sequence. An entry is Inline, even for a
// character that stays, or else zero.
const NarrowEntries = utf8.RuneSelf + 1<<11

// The low byte of a UnicodeForm entry is a combining class, and these flags follow.
const (
	// Unstable: the form changes this character, or may depending on what precedes it.
	Unstable = 1 << (8 + iota)
	// Attached: it or its first part may be reordered or composed with what precedes it.
	Attached
	// Second: it ends a pair that composes.
	Second
	// Decomposes: the index of its first part in Parts stands from PartsShift up, unless
	// it is a Hangul syllable.
	Decomposes

	PartsShift = 12
	// Notable covers the entries that a form's sieve must stop at.
	Notable = Unstable | 0xFF
)

// LastPart marks the end of a decomposition in Parts.
const LastPart = 1 << 31

// PairShift places the first and second character of a pair above their composite.
const PairShift = 21

// ShortCluster is the size in bytes from which Precompiled maps a cluster one character
// at a time. A shorter one is replaced whole, by the rule for its shortest prefix.
const ShortCluster = 6

// RuleSize is the size of a record in Precompiled.Rules: a Key, then a CharMap entry.
const RuleSize = 8 + 4

// Key packs a text shorter than ShortCluster so that keys sort as their texts do.
func Key(s string) uint64 {
	key := uint64(len(s))
	for i := range len(s) {
		key |= uint64(s[i]) << (56 - 8*i)
	}
	return key
}

// IsSpace reports whether r has the White_Space property.
func IsSpace(r rune) bool {
	if r < 0x1680 {
		return r == ' ' || r >= '\t' && r <= '\r' || r == 0x85 || r == 0xA0
	}
	return r <= 0x3000 && (r == 0x1680 || r >= 0x2000 && r <= 0x200A ||
		r == 0x2028 || r == 0x2029 || r == 0x202F || r == 0x205F || r == 0x3000)
}
