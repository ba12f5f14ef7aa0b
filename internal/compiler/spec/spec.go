// Package spec is the one description of a tokenizer, whatever file it came from. The packages
// under formats read into it, and the plan is made from it.
//
// Every older spelling is resolved, Sequences are flattened, and ids are the ones that the
// reference assigns, so later passes see each component in one form only.
package spec

// MaxID is the largest token id that tokgen accepts. Three ids fit one 64-bit pair entry.
const MaxID = 1<<21 - 2

// Tokenizer is a whole source file.
type Tokenizer struct {
	Added          []AddedToken // one entry an id, in order of id
	Controls       []string     // those of Added that the file itself lists as control tokens
	Normalizers    []Normalizer
	PreTokenizers  []PreTokenizer
	Model          Model
	PostProcessors []PostProcessor
	Decoders       []Decoder
	HasDecoder     bool // false joins tokens with spaces; an empty Sequence does not
	Truncation     *Truncation
	Padding        *Padding
	Settings       Settings
	Warnings       []string
}

// AddedToken is a token that is matched in the text before the model runs.
type AddedToken struct {
	Path                                            string // JSON path, for messages
	ID                                              uint32
	Content                                         string
	Special, Normalized, SingleWord, LStrip, RStrip bool
	// Verbatim is for a Normalized token whose Content is normalized already. A tokenizer.json
	// cannot say that.
	Verbatim bool
}

// Pattern is a literal string or a regular expression in Oniguruma's Ruby syntax.
type Pattern struct {
	Text  string
	Regex bool
}

// Normalizer is one normalization step. Type is the reference's name for it, or else
// SentencePiece: a Charsmap as that library applies it, by the longest match.
type Normalizer struct {
	Path, Type string

	CleanText, ChineseChars, StripAccents, Lowercase bool     // BertNormalizer
	Left, Right                                      bool     // Strip
	Pattern                                          Pattern  // Replace
	Content                                          string   // Replace, Prepend
	Charsmap                                         []byte   // Precompiled, base64 removed
	Keep                                             []string // SentencePiece: texts that no rule touches
}

// PreTokenizer is one splitting step. Type is the reference's name for it.
type PreTokenizer struct {
	Path, Type string

	AddPrefixSpace, UseRegex bool    // ByteLevel
	Pattern                  Pattern // Split
	Behavior                 string  // Split, Punctuation: Removed, Isolated, MergedWithPrevious, MergedWithNext, Contiguous
	Invert                   bool    // Split
	Char                     rune    // Metaspace's replacement, CharDelimiterSplit's delimiter
	PrependScheme            string  // Metaspace: always, first, never
	Split                    bool    // Metaspace
	IndividualDigits         bool    // Digits
	Length                   int     // FixedLength
}

// Isolate returns the step that makes a piece of each match, and of what lies between.
func Isolate(path, pattern string) PreTokenizer {
	return PreTokenizer{Path: path, Type: "Split", Pattern: Pattern{Text: pattern, Regex: true}, Behavior: "Isolated"}
}

// Model is the vocabulary and its algorithm: BPE, WordPiece, WordLevel or Unigram.
type Model struct {
	Type   string
	Vocab  []Token // in order of id, which may have gaps and repeats; only Unigram repeats a text
	Merges []Merge // in order of rank; a repeated pair stands once, at its last rank

	UnkToken string // as the file spells it; empty for Unigram
	HasUnk   bool   // the unknown token is named and is in Vocab
	UnkID    uint32

	Prefix, Suffix                      string // continuing_subword_prefix, end_of_word_suffix
	FuseUnk, ByteFallback, IgnoreMerges bool
	MaxWordChars                        int // WordPiece
	// Narrow has Unigram add scores as SentencePiece does, in 32 bits. A tokenizer.json cannot say that.
	Narrow bool
}

// Aliased reports whether two tokens have one id.
func (m *Model) Aliased() bool {
	for i := 1; i < len(m.Vocab); i++ {
		if m.Vocab[i].ID == m.Vocab[i-1].ID {
			return true
		}
	}
	return false
}

// Token is one vocabulary entry.
type Token struct {
	Text   string
	ID     uint32
	Hidden bool    // the model never finds it in a text. A tokenizer.json cannot say that.
	Score  float64 // Unigram, rounded as the reference rounds it
}

// Merge joins two tokens into a third.
type Merge struct{ Left, Right, Result uint32 }

// PostProcessor is a ByteLevel step or a template. BertProcessing and RobertaProcessing
// keep their Type and are also spelled out in Single and Pair.
type PostProcessor struct {
	Path, Type string

	TrimOffsets, AddPrefixSpace bool // ByteLevel, RobertaProcessing
	Single, Pair                []TemplateItem
}

// TemplateItem is one input sequence or a run of fixed ids.
type TemplateItem struct {
	Sequence byte // 'A', 'B', or 0 for IDs
	IDs      []uint32
	TypeID   uint32
}

// Decoder is one decoding step. Type is the reference's name for it.
type Decoder struct {
	Path, Type string

	Pattern       Pattern // Replace
	Content       string  // Replace, Strip
	Start, Stop   int     // Strip
	Affix         string  // WordPiece's prefix, BPEDecoder's suffix
	Cleanup       bool    // WordPiece, CTC
	Char          rune    // Metaspace
	PrependScheme string  // Metaspace
	PadToken      string  // CTC
	WordDelimiter string  // CTC
	Pieces        Pieces  // SentencePiece, which is the only decoder of its tokenizer
}

// Pieces is how the SentencePiece library decodes.
type Pieces struct {
	Unmarks      bool   // the first token loses the marker that it starts with
	UnmarksAgain bool   // and so does each token that no text comes before
	ByteFallback bool   // tokens such as <0xE2> are bytes
	Denormalizer string // a charsmap for the finished text, or nothing
}

// Truncation is the file's stored truncation.
type Truncation struct {
	MaxLength, Stride int
	Strategy          string // LongestFirst, OnlyFirst, OnlySecond
	Left              bool
}

// Padding is the file's stored padding.
type Padding struct {
	Fixed      bool // pad to Length rather than to the longest row
	Length     int
	MultipleOf int
	Left       bool
	ID, TypeID uint32
}

// SetUnknown makes t the unknown token.
func (m *Model) SetUnknown(t Token) {
	m.HasUnk, m.UnkID = true, t.ID
	if m.Type != "Unigram" {
		m.UnkToken = t.Text
	}
}
