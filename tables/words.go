package tables

import (
	"encoding/binary"

	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format"
)

// Word is a key of a word table or a trie.
type Word struct {
	Text  string
	Entry uint32 // an id and, in a word table, its flags
}

// WordTable stores a perfect hash of words, whose texts are distinct and at most
// longest bytes long.
func WordTable(words []Word, longest int) vocab.WordTable {
	if len(words) == 0 {
		return vocab.WordTable{Longest: longest}
	}
	ph, slots := perfectHash(len(words), func(i int, seed uint64) uint64 {
		return format.Hash(words[i].Text, seed)
	})
	entries := make([]byte, ph.Slots*format.WordSlotBytes)
	for i, w := range words {
		slot := entries[slots[i]*format.WordSlotBytes:]
		copy(slot[:format.WordInlineBytes], w.Text)
		binary.LittleEndian.PutUint32(slot[format.WordInlineBytes:], w.Entry|uint32(min(len(w.Text), format.WordMaxLength))<<format.WordLengthShift)
	}
	return vocab.WordTable{Hash: ph, Entries: format.NewTable(entries), Longest: longest}
}
