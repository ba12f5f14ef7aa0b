package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Encoding is what a tiktoken rank file leaves unsaid.
type Encoding struct {
	Pattern string            // in tiktoken's dialect
	Special map[string]uint32 // ids by text

	name string
}

const (
	r50kPattern   = `'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s`
	cl100kPattern = `'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s`
	o200kPattern  = `[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?` +
		`|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?` +
		`|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`

	// cl100kClassic is the family that has a bit-parallel splitter. It differs from
	// cl100kPattern by one cut, after the last line end in white space that ends the text.
	// That cut changes no id if merging reaches every token and no token spans it.
	cl100kClassic = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
)

// joinsIndent reports whether t, in raw bytes, could span the cut that cl100kClassic adds.
func joinsIndent(t Token) bool {
	i := strings.LastIndexAny(t.Text, "\r\n")
	return i >= 0 && i < len(t.Text)-1
}

const endOfText, endOfPrompt = "<|endoftext|>", "<|endofprompt|>"

// encodings are tiktoken's own, with the number of ranks in the file of each.
var encodings = map[string]struct {
	pattern string
	ranks   int
	special map[string]uint32
}{
	"r50k_base": {r50kPattern, 50256, map[string]uint32{endOfText: 50256}},
	"p50k_base": {r50kPattern, 50280, map[string]uint32{endOfText: 50256}},
	"cl100k_base": {cl100kPattern, 100256, map[string]uint32{
		endOfText: 100257, "<|fim_prefix|>": 100258, "<|fim_middle|>": 100259, "<|fim_suffix|>": 100260, endOfPrompt: 100276,
	}},
	"o200k_base":    {o200kPattern, 199998, map[string]uint32{endOfText: 199999, endOfPrompt: 200018}},
	"o200k_harmony": {o200kPattern, 199998, harmonySpecial()},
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
		return Encoding{}, fmt.Errorf("unknown encoding %s; want one of %s", quote(name), strings.Join(EncodingNames(), ", "))
	}
	return Encoding{Pattern: e.pattern, Special: maps.Clone(e.special), name: name}, nil
}

// checkSize catches one encoding's name given with another's file. Other sizes pass, since
// people extend and trim these files.
func (e Encoding) checkSize(ranks int) error {
	if e.name == "" || encodings[e.name].ranks == ranks {
		return nil
	}
	for _, name := range EncodingNames() {
		if encodings[name].ranks == ranks {
			return fmt.Errorf("the file has the %d ranks of %s, not the %d of %s; use -encoding %[2]s", ranks, name, encodings[e.name].ranks, e.name)
		}
	}
	return nil
}
