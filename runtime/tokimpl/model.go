package tokimpl

import (
	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/bpe"
	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/unigram"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/engine/wordpiece"
)

// The vocabulary and the tables that find things in it.
type (
	Vocabulary  = vocab.Vocabulary
	Spelling    = vocab.Spelling
	WordTable   = vocab.WordTable
	PerfectHash = vocab.PerfectHash
	CharTable   = chars.CharTable
	AddedTokens = added.AddedTokens
	Junctions   = junction.Junctions
)

// The flags of an added token.
const (
	AddedSpecial    = added.Special
	AddedSingleWord = added.SingleWord
	AddedLStrip     = added.LStrip
	AddedRStrip     = added.RStrip
)

// The limits within which Unigram pieces may be cut.
const (
	UnigramMaxCutPiece = unigram.MaxCutPiece
	UnigramMaxCutScore = unigram.MaxCutScore
)

// The algorithms that turn pieces into ids.
type (
	Algorithm = stage.Model
	Words     = stage.Words
	Word      = stage.Word
	BPE       = bpe.BPE
	Alphabet  = bpe.Alphabet
	PairTable = bpe.PairTable
	WordPiece = wordpiece.WordPiece
	WordLevel = wordpiece.WordLevel
	Unigram   = unigram.Unigram
)
