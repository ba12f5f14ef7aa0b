package tokimpl

import (
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/bpe"
	"github.com/tokgen/tokgen/internal/engine/decode"
	"github.com/tokgen/tokgen/internal/engine/match"
	"github.com/tokgen/tokgen/internal/engine/norm"
	"github.com/tokgen/tokgen/internal/engine/pretok"
	"github.com/tokgen/tokgen/internal/engine/unigram"
	"github.com/tokgen/tokgen/internal/engine/wordpiece"
)

// The kinds of step that a blob can hold.
//
//nolint:revive // the engine documents each
type (
	CharMap           = norm.CharMap
	LongestMatch      = norm.LongestMatch
	NormSequence      = norm.NormSequence
	Precompiled       = norm.Precompiled
	Prepend           = norm.Prepend
	ReplaceMatches    = norm.ReplaceMatches
	SpaceRuns         = norm.SpaceRuns
	SpellBytes        = norm.SpellBytes
	TrimSpace         = norm.TrimSpace
	UnicodeForm       = norm.UnicodeForm
	LiteralMatcher    = match.LiteralMatcher
	RegexMatcher      = match.RegexMatcher
	BitSplitter       = bitsplit.BitSplitter
	ByteAlphabet      = pretok.ByteAlphabet
	FixedLength       = pretok.FixedLength
	KeepMatches       = pretok.KeepMatches
	MarkedWords       = pretok.MarkedWords
	Metaspace         = pretok.Metaspace
	PrefixSpace       = pretok.PrefixSpace
	SplitStretches    = pretok.SplitStretches
	UnicodeScripts    = pretok.UnicodeScripts
	BPE               = bpe.BPE
	Unigram           = unigram.Unigram
	WordLevel         = wordpiece.WordLevel
	WordPiece         = wordpiece.WordPiece
	AlphabetBytes     = decode.AlphabetBytes
	Denormalize       = decode.Denormalize
	DropEmpty         = decode.DropEmpty
	DropRepeats       = decode.DropRepeats
	FallbackBytes     = decode.FallbackBytes
	FuseTokens        = decode.FuseTokens
	MendText          = decode.MendText
	SpaceWords        = decode.SpaceWords
	StripEnds         = decode.StripEnds
	Substitute        = decode.Substitute
	SubstituteMatches = decode.SubstituteMatches
	WordEnds          = decode.WordEnds
)
