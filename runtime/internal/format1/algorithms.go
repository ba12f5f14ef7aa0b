package format1

import (
	"github.com/tokgen/tokgen/internal/engine/bpe"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/unigram"
	"github.com/tokgen/tokgen/internal/engine/wordpiece"
)

// The algorithms that turn pieces into ids.
type (
	BPE struct {
		Alphabet Alphabet
		Pairs    PairTable
		Grid     Table
	}
	Alphabet struct {
		Bytewise, FuseUnknown bool
		Letters               [4]CharTable
		Prefix, Suffix        string
		Fallback, Threats     Table
		Unknown               uint32
		Wholes                CharTable
	}
	PairTable struct {
		Hash             PerfectHash
		Entries, Results Table
		Bits, Stride     uint8
	}
	WordPiece struct {
		Trie         Table
		Continuation uint64
		MaxChars     int
		Unknown      uint32
	}
	WordLevel struct{ Unknown uint32 }
	Unigram   struct {
		Trie, Scores, Fallback Table
		Unknown                uint32
		UnknownScore           uint64
	}
)

func (m *BPE) algorithm() stage.Model {
	a, p := &m.Alphabet, &m.Pairs
	out := &bpe.BPE{
		Alphabet: bpe.Alphabet{
			Bytewise: a.Bytewise, Prefix: a.Prefix, Suffix: a.Suffix, Fallback: a.Fallback.table(),
			Unknown: a.Unknown, FuseUnknown: a.FuseUnknown, Wholes: a.Wholes.convert(), Threats: a.Threats.table(),
		},
		Pairs: bpe.PairTable{Hash: p.Hash.convert(), Entries: p.Entries.table(), Bits: p.Bits, Stride: p.Stride, Results: p.Results.table()},
		Grid:  m.Grid.table(),
	}
	for i := range a.Letters {
		out.Alphabet.Letters[i] = a.Letters[i].convert()
	}
	return out
}

func (m *WordPiece) algorithm() stage.Model {
	return &wordpiece.WordPiece{Trie: m.Trie.table(), Continuation: m.Continuation, MaxChars: m.MaxChars, Unknown: m.Unknown}
}

func (m *WordLevel) algorithm() stage.Model { return (*wordpiece.WordLevel)(m) }

func (m *Unigram) algorithm() stage.Model {
	return &unigram.Unigram{Trie: m.Trie.table(), Scores: m.Scores.table(), Fallback: m.Fallback.table(), Unknown: m.Unknown, UnknownScore: m.UnknownScore}
}
