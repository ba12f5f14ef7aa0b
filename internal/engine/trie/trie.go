// Package trie walks a double-array trie of token texts.
package trie

import (
	"encoding/binary"

	"github.com/tokgen/tokgen/internal/format"
)

// Nodes is a trie's table. The root comes first.
type Nodes []byte

// Node is a position in a trie.
type Node uint64

// Len returns at least the number of nodes.
func (t Nodes) Len() int { return len(t) / 8 }

// Root returns the position before any byte.
func (t Nodes) Root() Node { return Node(binary.LittleEndian.Uint64(t)) }

// Next returns the child of n for b, if it has one.
func (t Nodes) Next(n Node, b byte) (Node, bool) {
	child := Node(binary.LittleEndian.Uint64(t[8*(int(n>>format.TrieBaseShift)+int(b)):]))
	return child, child&format.TrieLabelMask == Node(b)
}

// ID returns the id of the token that ends at n, or format.NoID.
func (n Node) ID() uint32 { return uint32(n>>format.TrieIDShift) & format.NoID }

// Longest returns the longest non-empty prefix of text that leads from n to a token.
// Its length is zero if there is none.
func (t Nodes) Longest(n Node, text string) (id uint32, length int) {
	for i := range len(text) {
		var ok bool
		if n, ok = t.Next(n, text[i]); !ok {
			break
		}
		if n.ID() != format.NoID {
			id, length = n.ID(), i+1
		}
	}
	return id, length
}

// Without returns a copy in which the barred tokens are no tokens.
func (t Nodes) Without(barred func(id uint32) bool) format.Table {
	rest := format.NewTable(t)
	for at := 0; at < len(rest); at += 8 {
		if n := binary.LittleEndian.Uint64(rest[at:]); barred(Node(n).ID()) {
			binary.LittleEndian.PutUint64(rest[at:], n|format.NoID<<format.TrieIDShift)
		}
	}
	return rest
}
