package tokimpl

import "github.com/tokgen/tokgen/runtime/internal/format1"

// The names of format 1, which only its packages use.
type (
	AddedTokens       = format1.AddedTokens
	Alphabet          = format1.Alphabet
	AlphabetBytes     = format1.AlphabetBytes
	BPE               = format1.BPE
	BitSplitter       = format1.BitSplitter
	ByteAlphabet      = format1.ByteAlphabet
	CharMap           = format1.CharMap
	CharTable         = format1.CharTable
	CharTrie          = format1.CharTrie
	Classifier        = format1.Classifier
	DecodeChain       = format1.DecodeChain
	Decoder           = format1.Decoder
	DropEmpty         = format1.DropEmpty
	DropRepeats       = format1.DropRepeats
	EndTexts          = format1.EndTexts
	FallbackBytes     = format1.FallbackBytes
	FixedLength       = format1.FixedLength
	FuseTokens        = format1.FuseTokens
	IDSet             = format1.IDSet
	Junctions         = format1.Junctions
	KeepMatches       = format1.KeepMatches
	LiteralMatcher    = format1.LiteralMatcher
	Lookahead         = format1.Lookahead
	MarkedWords       = format1.MarkedWords
	Matcher           = format1.Matcher
	MendText          = format1.MendText
	Metaspace         = format1.Metaspace
	Model             = format1.Model
	NormSequence      = format1.NormSequence
	Normalizer        = format1.Normalizer
	PairTable         = format1.PairTable
	PerfectHash       = format1.PerfectHash
	PreTokenizer      = format1.PreTokenizer
	Precompiled       = format1.Precompiled
	PrefixSpace       = format1.PrefixSpace
	Prepend           = format1.Prepend
	Processor         = format1.Processor
	RegexMatcher      = format1.RegexMatcher
	ReplaceMatches    = format1.ReplaceMatches
	Sieve             = format1.Sieve
	Slot              = format1.Slot
	SpaceRuns         = format1.SpaceRuns
	SpaceWords        = format1.SpaceWords
	SpellBytes        = format1.SpellBytes
	Spelling          = format1.Spelling
	SplitStretches    = format1.SplitStretches
	StoredLayout      = format1.StoredLayout
	Strings           = format1.Strings
	StripEnds         = format1.StripEnds
	Substitute        = format1.Substitute
	SubstituteMatches = format1.SubstituteMatches
	Table             = format1.Table
	TrimSpace         = format1.TrimSpace
	Trimmer           = format1.Trimmer
	UnicodeForm       = format1.UnicodeForm
	UnicodeScripts    = format1.UnicodeScripts
	Unigram           = format1.Unigram
	Vocabulary        = format1.Vocabulary
	WordEnds          = format1.WordEnds
	WordLevel         = format1.WordLevel
	WordPiece         = format1.WordPiece
	WordTable         = format1.WordTable
)

// CheckClassifiers is for the self-test of a format 1 package.
func CheckClassifiers(classifiers ...*Classifier) error {
	return format1.CheckClassifiers(classifiers...)
}

// CheckSplitters is for the self-test of a format 1 package.
func CheckSplitters(steps []PreTokenizer) error { return format1.CheckSplitters(steps) }
