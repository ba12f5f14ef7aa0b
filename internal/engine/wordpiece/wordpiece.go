// Package wordpiece implements the WordPiece and WordLevel models.
package wordpiece

import (
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/trie"
	"github.com/tokgen/tokgen/internal/format"
)

// WordPiece takes the longest token again and again. A word that it cannot finish is one
// unknown token.
type WordPiece struct {
	Trie         format.Table
	Continuation uint64 // the trie's node after the continuing-subword prefix
	Prefix       string // that prefix; without it spans only take longer
	MaxChars     int
	Unknown      uint32
}

// Encode implements stage.Model.
func (m *WordPiece) Encode(w *stage.Words, _ *stage.Buffer) {
	for i := range w.List {
		word := &w.List[i]
		word.From = uint32(len(w.IDs))
		w.IDs = m.split(w.IDs, nil, w.Text[word.Start:word.End])
		word.To = uint32(len(w.IDs))
	}
}

// AppendTokens implements stage.Model.
func (m *WordPiece) AppendTokens(ids []uint32, spans []stage.Span, word string, _ *stage.Buffer) ([]uint32, []stage.Span) {
	ids = m.split(ids, &spans, word)
	return ids, spans
}

// Letters implements stage.Model.
func (m *WordPiece) Letters() stage.Letters {
	return stage.Letters{Prefix: m.Prefix, Unknown: m.Unknown}
}

// Without implements stage.Restrictable.
func (m *WordPiece) Without(barred func(id uint32) bool) stage.Model {
	rest := *m
	rest.Trie = trie.Nodes(m.Trie).Without(barred)
	return &rest
}

// split appends word's ids, and their spans unless spans is nil.
func (m *WordPiece) split(ids []uint32, spans *[]stage.Span, word string) []uint32 {
	nodes := trie.Nodes(m.Trie)
	first := len(ids)
	pos := 0
	if len(word) <= m.MaxChars || utf8.RuneCountInString(word) <= m.MaxChars {
		for node := nodes.Root(); pos < len(word); node = trie.Node(m.Continuation) {
			id, n := nodes.Longest(node, word[pos:])
			if n == 0 {
				break
			}
			ids = append(ids, id)
			if spans != nil {
				*spans = append(*spans, stage.Span{Start: pos, End: pos + n})
			}
			pos += n
		}
	}
	if pos == len(word) {
		return ids
	}
	if spans != nil {
		*spans = append((*spans)[:len(*spans)-(len(ids)-first)], stage.Span{End: len(word)})
	}
	return append(ids[:first], m.Unknown)
}
