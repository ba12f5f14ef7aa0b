package tables

import (
	"math/bits"
	"slices"

	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format"
)

// perfectHash returns a perfect hash of n distinct keys, and each one's slot.
func perfectHash(n int, hash func(key int, seed uint64) uint64) (vocab.PerfectHash, []int) {
	// Two to four keys a bucket: fewer would push the buckets out of the processor's
	// cache, and more would fill their filters.
	bucketBits := max(bits.Len(uint(n/4)), 1)
	hashes := make([]uint64, n)
	for seed := uint64(0); ; seed++ {
		for i := range hashes {
			hashes[i] = hash(i, seed)
		}
		ph := vocab.PerfectHash{Shift: uint8(64 - bucketBits), Slots: n + n/50 + 8, Seed: seed}
		if buckets, slots, ok := findPilots(hashes, ph); ok {
			ph.Buckets = Numbers(buckets)
			return ph, slots
		}
	}
}

// findPilots places the fullest buckets first, while most slots are free.
func findPilots(hashes []uint64, ph vocab.PerfectHash) (buckets []uint32, slots []int, ok bool) {
	buckets = make([]uint32, 1<<(64-ph.Shift))
	slots = make([]int, len(hashes))
	members := make([][]int, len(buckets))
	for key, h := range hashes {
		members[h>>ph.Shift] = append(members[h>>ph.Shift], key)
		buckets[h>>ph.Shift] |= format.FilterBit(h)
	}
	slices.SortStableFunc(members, func(a, b []int) int { return len(b) - len(a) })
	taken := make([]bool, ph.Slots)
	fits := func(keys []int, bucket uint32) bool {
		for i, key := range keys {
			if slots[key] = format.Slot(hashes[key], bucket, ph.Slots); taken[slots[key]] {
				for _, placed := range keys[:i] {
					taken[slots[placed]] = false
				}
				return false
			}
			taken[slots[key]] = true
		}
		return true
	}
	for _, keys := range members {
		if len(keys) == 0 {
			break
		}
		bucket := &buckets[hashes[keys[0]]>>ph.Shift]
		for !fits(keys, *bucket) {
			if *bucket += 1 << 16; *bucket>>16 == 0 {
				return nil, nil, false
			}
		}
	}
	return buckets, slots, true
}
