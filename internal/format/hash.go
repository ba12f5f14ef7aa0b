package format

import (
	"encoding/binary"
	"math/bits"
)

// Odd multipliers of the format's hashes.
const (
	Mul1 = 0x9E3779B97F4A7C15
	Mul2 = 0xD6E8FEB86659FD93
)

// ShortBytes is the longest text that fits a Key.
const ShortBytes = 15

// A Key is a short text's bytes, padded with zeros, with its length in the top byte.
type Key struct{ Lo, Hi uint64 }

// KeyOf returns the key of s, or of its first ShortBytes.
func KeyOf(s string) Key {
	var b [16]byte
	b[ShortBytes] = byte(copy(b[:ShortBytes], s))
	return Key{binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[8:])}
}

// Hash is the Hash of the key's text.
func (k Key) Hash(seed uint64) uint64 { return fold(fold(k.Lo^Mul1^seed, k.Hi^Mul2), Mul1) }

// Hash hashes a token's bytes. It is part of the format and the same on every platform.
func Hash(s string, seed uint64) uint64 {
	if len(s) <= ShortBytes {
		return KeyOf(s).Hash(seed)
	}
	h, last := uint64(len(s))*Mul1, s[len(s)-16:]
	for ; len(s) > 16; s = s[16:] {
		h = fold(Load64(s)^Mul1^seed, Load64(s[8:])^Mul2^seed^h)
	}
	return fold(fold(Load64(last)^Mul1^seed, Load64(last[8:])^Mul2^seed^h)^h, Mul1)
}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// Load64 returns the first eight bytes of s as a little-endian number.
func Load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// A perfect hash has a power of two of buckets, chosen by a hash's top bits. A bucket is a
// uint32. Its low half is a filter with one bit set for each of its keys, which turns most
// absent keys away, and its high half is a pilot that gives each key a slot of its own.

// FilterShift is where a hash holds the number of its filter bit.
const FilterShift = 32

// FilterBit returns the bit that a key with hash h sets in its bucket.
func FilterBit(h uint64) uint32 { return 1 << (h >> FilterShift & 15) }

// Slot returns which of n slots holds the key with hash h.
func Slot(h uint64, bucket uint32, n int) int {
	slot, _ := bits.Mul64((h^uint64(bucket))*Mul2, uint64(n))
	return int(slot)
}

// PairHash hashes two ids packed in one key.
func PairHash(key, seed uint64) uint64 { return key * (Mul1 + 2*seed) }
