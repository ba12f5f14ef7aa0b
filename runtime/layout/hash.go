package layout

import "math/bits"

// Odd multipliers of the format's hashes.
const (
	Mul1 = 0x9E3779B97F4A7C15
	Mul2 = 0xD6E8FEB86659FD93
)

// Hash hashes a token's bytes. It is part of the format and the same on every platform.
func Hash(s string, seed uint64) uint64 {
	h := seed ^ uint64(len(s))*Mul1
	var a, b uint64
	switch n := len(s); {
	case n >= 8:
		for i := 0; i+16 < n; i += 16 {
			h = fold(load64(s[i:])^Mul1, load64(s[i+8:])^h^Mul2)
		}
		a, b = load64(s[max(n-16, 0):]), load64(s[n-8:])
	case n >= 4:
		a, b = load32(s), load32(s[n-4:])
	case n > 0:
		a = uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	}
	return fold(fold(a^Mul1, b^h^Mul2)^h, Mul1)
}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

func load32(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

func load64(s string) uint64 {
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
