package tiktoken

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/regex"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Encoding is what a tiktoken rank file leaves unsaid.
type Encoding struct {
	Pattern string            // in tiktoken's dialect
	Special map[string]uint32 // ids by text

	Name string // if it is one of tiktoken's own
}

const (
	r50kPattern   = `'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s`
	cl100kPattern = `'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s`
	// O200kPattern means the same to tiktoken and to the reference.
	O200kPattern = `[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?` +
		`|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?` +
		`|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`

	// cl100kClassic is the family that has a bit-parallel splitter. It differs from
	// cl100kPattern by one cut, after the last line end in white space that ends the text.
	// That cut changes no id if merging reaches every token and no token spans it.
	cl100kClassic = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
)

// joinsIndent reports whether t, in raw bytes, could span the cut that cl100kClassic adds.
func joinsIndent(t spec.Token) bool {
	i := strings.LastIndexAny(t.Text, "\r\n")
	return i >= 0 && i < len(t.Text)-1
}

const (
	endOfText, endOfPrompt          = "<|endoftext|>", "<|endofprompt|>"
	fimPrefix, fimMiddle, fimSuffix = "<|fim_prefix|>", "<|fim_middle|>", "<|fim_suffix|>"
)

// A RankFile is one that OpenAI publishes.
type RankFile struct {
	Name, SHA256 string
	ranks        int
}

var (
	r50k   = RankFile{"r50k_base", "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930", 50256}
	p50k   = RankFile{"p50k_base", "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069", 50280}
	cl100k = RankFile{"cl100k_base", "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7", 100256}
	o200k  = RankFile{"o200k_base", "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d", 199998}
)

// RankFiles lists them. Each has the name of its plainest encoding.
func RankFiles() []RankFile { return []RankFile{r50k, p50k, cl100k, o200k} }

// encodings are tiktoken's own.
var encodings = map[string]struct {
	pattern string
	RankFile
	special map[string]uint32
}{
	"gpt2":      {r50kPattern, r50k, map[string]uint32{endOfText: 50256}},
	"r50k_base": {r50kPattern, r50k, map[string]uint32{endOfText: 50256}},
	"p50k_base": {r50kPattern, p50k, map[string]uint32{endOfText: 50256}},
	"p50k_edit": {r50kPattern, p50k, map[string]uint32{endOfText: 50256, fimPrefix: 50281, fimMiddle: 50282, fimSuffix: 50283}},
	"cl100k_base": {cl100kPattern, cl100k, map[string]uint32{
		endOfText: 100257, fimPrefix: 100258, fimMiddle: 100259, fimSuffix: 100260, endOfPrompt: 100276,
	}},
	"o200k_base":    {O200kPattern, o200k, map[string]uint32{endOfText: 199999, endOfPrompt: 200018}},
	"o200k_harmony": {O200kPattern, o200k, nil},
}

// harmonySpecial leaves out <|reserved_200018|>, tiktoken's second name for <|endofprompt|>.
func harmonySpecial() map[string]uint32 {
	named := map[uint32]string{
		199998: "<|startoftext|>", 199999: endOfText, 200002: "<|return|>", 200003: "<|constrain|>", 200005: "<|channel|>",
		200006: "<|start|>", 200007: "<|end|>", 200008: "<|message|>", 200012: "<|call|>", 200018: endOfPrompt,
	}
	special := map[string]uint32{}
	for id := uint32(199998); id < 201088; id++ {
		text, ok := named[id]
		if !ok {
			text = fmt.Sprintf("<|reserved_%d|>", id)
		}
		special[text] = id
	}
	return special
}

// EncodingNames lists the names that NamedEncoding knows.
func EncodingNames() []string { return slices.Sorted(maps.Keys(encodings)) }

// NamedEncoding returns one of tiktoken's encodings. The caller may change its Special.
func NamedEncoding(name string) (Encoding, error) {
	e, ok := encodings[name]
	if !ok {
		return Encoding{}, fmt.Errorf("unknown encoding %s; want one of %s", spec.Quote(name), strings.Join(EncodingNames(), ", "))
	}
	if e.special == nil {
		e.special = harmonySpecial()
	}
	return Encoding{Pattern: e.pattern, Special: maps.Clone(e.special), Name: name}, nil
}

// File returns the ranks of a named encoding.
func (e Encoding) File() RankFile { return encodings[e.Name].RankFile }

// ChooseEncoding takes a name or a pattern, and further special tokens. With none it returns nil.
func ChooseEncoding(name, pattern string, special map[string]uint32) (*Encoding, error) {
	switch {
	case name != "" && pattern != "":
		return nil, errors.New("give -encoding or -pattern, not both")
	case pattern != "":
		return &Encoding{Pattern: pattern, Special: special}, nil
	case name == "" && len(special) > 0:
		return nil, errors.New("-special needs -encoding or -pattern")
	case name == "":
		return nil, nil
	}
	e, err := NamedEncoding(name)
	if err != nil {
		return nil, err
	}
	maps.Copy(e.Special, special)
	return &e, nil
}

// checkSize catches a file that is cut off, or is another encoding's. A longer one passes, since
// people extend these files.
func (e Encoding) checkSize(ranks int) error {
	want := e.File().ranks
	if e.Name == "" || want == ranks {
		return nil
	}
	for _, f := range RankFiles() {
		if f.ranks == ranks {
			return fmt.Errorf("the file has the %d ranks of %s, not the %d of %s; use -encoding %[2]s", ranks, f.Name, want, e.Name)
		}
	}
	if ranks < want {
		return fmt.Errorf("%d of the %d ranks of %s are missing; download the file again or, if it is meant to be shorter, give -pattern and -special", want-ranks, want, e.Name)
	}
	return nil
}

// checkCover refuses a user's pattern that leaves some text unmatched, which tiktoken drops.
func (e Encoding) checkCover(translated string) error {
	if e.Name != "" {
		return nil
	}
	a, err := regex.Compile(translated)
	switch {
	case err != nil:
		return fmt.Errorf("-pattern: %w", err)
	case a.MatchesEmpty():
		return errors.New("-pattern: it can match the empty text, and so lose the character after; write + for *")
	case !a.Tiles():
		return errors.New("-pattern: some text does not match it, and would be lost; end it with |(?s:.) to keep all")
	}
	return nil
}
