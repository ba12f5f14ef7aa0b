package tables

import (
	"slices"

	"github.com/tokgen/tokgen/runtime/layout"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// Word is a key of a word table or a trie.
type Word struct {
	Text  string
	Entry uint32 // an id and, in a word table, its flags
}

// AddWordTable stores a perfect hash of words, whose texts are distinct and at most
// longest bytes long.
func (b *Blob) AddWordTable(words []Word, longest int) tokimpl.WordTable {
	if len(words) == 0 {
		return tokimpl.WordTable{Longest: longest}
	}
	ph, slots := b.addPerfectHash("word buckets", len(words), func(i int, seed uint64) uint64 {
		return layout.Hash(words[i].Text, seed)
	})
	entries := slices.Repeat([]uint32{layout.NoID}, ph.Slots)
	for i, w := range words {
		fingerprint := uint32(layout.Hash(w.Text, ph.Seed)) >> layout.FingerprintShift
		entries[slots[i]] = w.Entry | fingerprint<<layout.FingerprintShift
	}
	return tokimpl.WordTable{Hash: ph, Entries: b.AddUint32("word entries", entries), Longest: longest}
}
