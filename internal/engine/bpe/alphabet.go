package bpe

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/format"
)

// Alphabet turns a word into its starting symbols.
type Alphabet struct {
	// Bytewise makes each byte a letter. Otherwise each character is.
	Bytewise bool
	// Letters gives a letter's id, or format.NoID: at the start of a word, after it, and
	// the same two for a word's last letter, when it takes Prefix and Suffix.
	Letters        [4]chars.Table
	Prefix, Suffix string
	Fallback       format.Table // the uint32 id of each <0xNN>; empty without byte fallback
	Unknown        uint32       // format.NoID drops unknown letters
	FuseUnknown    bool

	// Wholes lets a Bytewise word start from whole characters. An entry is the id that a
	// character's bytes merge into and, above it, the number of a pair of 256-bit sets in
	// Threats: the bytes before and after it that might take part of it first.
	Wholes  chars.Table
	Threats format.Table
}

// Knows reports whether a letter is a symbol wherever it stands in a word.
func (a *Alphabet) Knows(letter string) bool {
	r, size := utf8.DecodeRuneInString(letter)
	if a.Bytewise {
		r = rune(letter[0])
	} else if r == utf8.RuneError && size == 1 {
		return false
	}
	for place := range a.Letters {
		if (place&1 == 0 || a.Prefix != "") && (place&2 == 0 || a.Suffix != "") && a.Letters[place].Get(r) == format.NoID {
			return false
		}
	}
	return true
}

// alphabet is an Alphabet resolved for look-ups.
type alphabet struct {
	*Alphabet
	bytes   [256]uint32 // the one symbol of a one-byte letter
	uniform bool        // a letter's id does not depend on its place
}

func (a *Alphabet) resolve() alphabet {
	r := alphabet{Alphabet: a, uniform: a.Prefix == "" && a.Suffix == ""}
	for b := range r.bytes {
		r.bytes[b] = format.NoID
		if a.Bytewise || b < utf8.RuneSelf {
			r.bytes[b] = r.Letters[0].Get(rune(b))
		}
		if r.bytes[b] == format.NoID && b < utf8.RuneSelf && r.Fallback != nil {
			r.bytes[b] = r.fallbackID(byte(b))
		}
	}
	return r
}

// appendSymbols appends symbols that merge into the same ids as those of appendPlain.
func (a *alphabet) appendSymbols(dst []uint32, word string) []uint32 {
	return a.appendSymbolsTo(dst, word, &cursor{}, len(word))
}

// appendSymbolsTo is appendSymbols for the letters that start from at and before end. It moves at.
// To take a word in parts, see splits.
func (a *alphabet) appendSymbolsTo(dst []uint32, word string, at *cursor, end int) []uint32 {
	if !a.uniform || at.unknown > 0 {
		return a.appendPlainTo(dst, nil, word, at, end)
	}
	first := len(dst)
	i := at.offset
	for part := word[:end]; uint(i) < uint(len(part)); {
		id, n := a.bytes[part[i]], 1
		if part[i] >= 0xC2 {
			switch r, size := decode(word[i:]); {
			case size == 1:
			case !a.Bytewise:
				id, n = a.Letters[0].Get(r), size
			default:
				if whole := a.Wholes.Get(r); whole != format.NoID && !a.threatened(whole>>format.IDBits, word, i, i+size) {
					id, n = whole&format.NoID, size
				}
			}
		}
		if id == format.NoID {
			return a.appendPlainTo(dst[:first], nil, word, at, end)
		}
		dst = append(dst, id)
		i += n
	}
	at.offset = i
	return dst
}

// splits reports whether appendSymbolsTo may take word in parts. An unknown byte in one part could
// give a whole character of another a neighbour that its threats do not reckon with.
func (a *alphabet) splits(word string) bool {
	if !a.Bytewise {
		return true
	}
	for i := range len(word) {
		if a.bytes[word[i]] == format.NoID {
			return false
		}
	}
	return true
}

// decode is utf8.DecodeRuneInString for a first byte of 0xC2 or more.
func decode(s string) (rune, int) {
	if s[0] < 0xE0 && len(s) > 1 && s[1]&0xC0 == 0x80 {
		return rune(s[0]&0x1F)<<6 | rune(s[1]&0x3F), 2
	}
	return utf8.DecodeRuneInString(s)
}

// threatened reports whether a neighbour might merge with part of word[start:end].
func (a *alphabet) threatened(set uint32, word string, start, end int) bool {
	sets := (*[64]byte)(a.Threats[64*set:])
	var hit byte
	if start > 0 {
		b := word[start-1]
		hit = sets[b>>3] >> (b & 7)
	}
	if end < len(word) {
		b := word[end]
		hit |= sets[32+b>>3] >> (b & 7)
	}
	return hit&1 != 0
}

// appendPlain appends the reference's starting symbols and, unless sizes is nil, the bytes
// that it counts for each. An unknown symbol waits for the next known letter, so it comes
// after any fallback bytes in between.
func (a *alphabet) appendPlain(dst []uint32, sizes *[]uint32, word string) []uint32 {
	return a.appendPlainTo(dst, sizes, word, &cursor{}, len(word))
}

// A cursor is how far a word has been turned into symbols.
type cursor struct {
	offset  int
	unknown int // bytes of the waiting unknown symbol
}

// appendPlainTo is appendPlain for the letters that start from at and before end. It moves at.
func (a *alphabet) appendPlainTo(dst []uint32, sizes *[]uint32, word string, at *cursor, end int) []uint32 {
	add := func(id uint32, size int) {
		dst = append(dst, id)
		if sizes != nil {
			*sizes = append(*sizes, uint32(size))
		}
	}
	i, unknown := at.offset, at.unknown
	for i < end {
		id, parts := a.letter(word, i)
		n := len(parts[1])
		i += n
		if id == format.NoID && a.canFallBack(parts) {
			for _, part := range parts {
				for j := range len(part) {
					add(a.fallbackID(part[j]), 1)
				}
			}
			continue
		}
		if unknown > 0 && (id != format.NoID || !a.FuseUnknown) {
			add(a.Unknown, unknown)
			unknown = 0
		}
		if id != format.NoID {
			add(id, n)
		} else if a.Unknown != format.NoID {
			unknown += n
		}
	}
	if unknown > 0 && i == len(word) {
		add(a.Unknown, unknown)
	}
	*at = cursor{i, unknown}
	return dst
}

// letter returns the id of the letter at word[i], and its prefix, text and suffix.
func (a *alphabet) letter(word string, i int) (id uint32, parts [3]string) {
	r, n := rune(word[i]), 1
	if !a.Bytewise {
		r, n = utf8.DecodeRuneInString(word[i:])
	}
	parts[1] = word[i : i+n]
	place := 0
	if i > 0 && a.Prefix != "" {
		parts[0] = a.Prefix
		place = 1
	}
	if i+n == len(word) && a.Suffix != "" {
		parts[2] = a.Suffix
		place += 2
	}
	if r == utf8.RuneError && n == 1 {
		return format.NoID, parts
	}
	return a.Letters[place].Get(r), parts
}

func (a *alphabet) canFallBack(parts [3]string) bool {
	if a.Fallback == nil {
		return false
	}
	for _, part := range parts {
		for i := range len(part) {
			if a.fallbackID(part[i]) == format.NoID {
				return false
			}
		}
	}
	return true
}

func (a *alphabet) fallbackID(b byte) uint32 {
	return binary.LittleEndian.Uint32(a.Fallback[4*int(b):])
}
