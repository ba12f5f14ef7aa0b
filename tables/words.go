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

// AddWordTable stores a perfect hash of words, whose texts are distinct.
func (b *Blob) AddWordTable(words []Word) tokimpl.WordTable {
	if len(words) == 0 {
		return tokimpl.WordTable{}
	}
	ph, slots := b.addPerfectHash("word buckets", len(words), func(i int, seed uint64) uint64 {
		return layout.Hash(words[i].Text, seed)
	})
	entries, longest := slices.Repeat([]uint32{layout.NoID}, ph.Slots), 0
	for i, w := range words {
		fingerprint := uint32(layout.Hash(w.Text, ph.Seed)) >> layout.FingerprintShift
		entries[slots[i]] = w.Entry | fingerprint<<layout.FingerprintShift
		longest = max(longest, len(w.Text))
	}
	return tokimpl.WordTable{Hash: ph, Entries: b.AddUint32("word entries", entries), Longest: longest}
}
