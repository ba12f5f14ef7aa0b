package tokimpl

import (
	"github.com/tokgen/tokgen/internal/engine/bpe"
	"github.com/tokgen/tokgen/internal/engine/unigram"
	"github.com/tokgen/tokgen/internal/engine/wordpiece"
)

// UseBPE is the Step for byte-pair encoding.
func UseBPE(kind string, s settings) any {
	if kind != "BPE" {
		return nil
	}
	a, p := s.part("Alphabet"), s.part("Pairs")
	m := &bpe.BPE{
		Alphabet: bpe.Alphabet{
			Bytewise: a.Bool("Bytewise"), Prefix: a.Text("Prefix"), Suffix: a.Text("Suffix"),
			Fallback: a.Table("Fallback"), Unknown: a.Uint32("Unknown"), FuseUnknown: a.Bool("FuseUnknown"),
			Wholes: a.chars("Wholes"), Threats: a.Table("Threats"),
		},
		Pairs: bpe.PairTable{
			Hash: p.hash(), Entries: p.Table("Entries"), Results: p.Table("Results"),
			Bits: uint8(p.Int("Bits")), Stride: uint8(p.Int("Stride")),
		},
		Grid: s.Table("Grid"),
	}
	copy(m.Alphabet.Letters[:], list(a.part("Letters"), readChars))
	return m
}

// UseWordPiece is the Step for WordPiece and WordLevel.
func UseWordPiece(kind string, s settings) any {
	switch kind {
	case "WordPiece":
		return &wordpiece.WordPiece{
			Trie: s.Table("Trie"), Continuation: s.Get("Continuation").Number(), Prefix: s.Text("Prefix"),
			MaxChars: s.Int("MaxChars"), Unknown: s.Uint32("Unknown"),
		}
	case "WordLevel":
		return &wordpiece.WordLevel{Unknown: s.Uint32("Unknown")}
	}
	return nil
}

// UseUnigram is the Step for Unigram.
func UseUnigram(kind string, s settings) any {
	if kind != "Unigram" {
		return nil
	}
	return &unigram.Unigram{
		Trie: s.Table("Trie"), Scores: s.Table("Scores"), Fallback: s.Table("Fallback"),
		Unknown: s.Uint32("Unknown"), UnknownScore: s.Get("UnknownScore").Number(), Narrow: s.Bool("Narrow"),
	}
}
