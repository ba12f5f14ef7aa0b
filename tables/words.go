package tables

import (
	"encoding/binary"

	"github.com/tokgen/tokgen/internal/format"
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
		return format.Hash(words[i].Text, seed)
	})
	entries := make([]byte, ph.Slots*format.WordSlotBytes)
	for i, w := range words {
		slot := entries[slots[i]*format.WordSlotBytes:]
		copy(slot[:format.WordInlineBytes], w.Text)
		binary.LittleEndian.PutUint32(slot[format.WordInlineBytes:], w.Entry|uint32(min(len(w.Text), format.WordMaxLength))<<format.WordLengthShift)
	}
	return tokimpl.WordTable{Hash: ph, Entries: b.Add("word entries", entries), Longest: longest}
}
