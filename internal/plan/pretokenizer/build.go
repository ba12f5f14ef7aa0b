package pretokenizer

import (
	"fmt"
	"unicode"

	"github.com/tokgen/tokgen/internal/plan/matcher"
	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/internal/regex"
	"github.com/tokgen/tokgen/internal/spec"
	"github.com/tokgen/tokgen/tables/refsets"
	"github.com/tokgen/tokgen/tables/ucd"
)

// Build plans the pre-tokenizers. With fold the vocabulary is respelled so that the text
// need not be: a last ByteLevel leaves bytes as they are, and a last Metaspace uses
// U+0020 as its marker.
func Build(u *unit.Unit, components []spec.PreTokenizer, fold bool) ([]Step, error) {
	var steps []Step
	for i := 0; i < len(components); i++ {
		if fold && marksWords(components[i:]) {
			i++
			steps = append(steps, markedWords(components[i]))
			continue
		}
		c := components[i]
		more, err := build(u, c, fold && i == len(components)-1)
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

func build(u *unit.Unit, c spec.PreTokenizer, fold bool) ([]Step, error) {
	switch c.Type {
	case "ByteLevel":
		return byteLevel(u, c, fold), nil
	case "Metaspace":
		return []Step{metaspace(c, fold)}, nil
	case "FixedLength":
		return []Step{fixedLength(c.Length)}, nil
	case "UnicodeScripts":
		return []Step{unicodeScripts()}, nil
	case "Split":
		m, err := matcher.Build(u, c.Pattern)
		if err != nil {
			return nil, fmt.Errorf("%s.pattern: %w", c.Path, err)
		}
		return []Step{split(m, c.Behavior, c.Invert)}, nil
	case "CharDelimiterSplit":
		m, err := matcher.Build(u, spec.Pattern{Text: string(c.Char)})
		if err != nil {
			return nil, fmt.Errorf("%s.delimiter: %w", c.Path, err)
		}
		return []Step{split(m, removed, false)}, nil
	}
	step, err := builtInSplit(u, c)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path, err)
	}
	return []Step{step}, nil
}

// builtInSplit plans a pre-tokenizer that is a Split with a fixed pattern.
func builtInSplit(u *unit.Unit, c spec.PreTokenizer) (Step, error) {
	var pattern string
	var sets map[string]*unicode.RangeTable
	behavior, invert := removed, true
	switch c.Type {
	case "WhitespaceSplit":
		pattern = `\S+`
	case "Whitespace":
		pattern = `\p{RustWord}+|[^\p{RustWord}\s]+`
		sets = map[string]*unicode.RangeTable{"RustWord": ucd.RustWord()}
	case "BertPreTokenizer":
		pattern = `[^\p{BertPunct}\s]+|\p{BertPunct}`
		sets = map[string]*unicode.RangeTable{"BertPunct": refsets.Punctuation()}
	case "Punctuation":
		pattern, behavior, invert = `\p{BertPunct}`, c.Behavior, false
		sets = map[string]*unicode.RangeTable{"BertPunct": refsets.Punctuation()}
	case "Digits":
		pattern = `\P{Numeric}+|\p{Numeric}+`
		if c.IndividualDigits {
			pattern = `\P{Numeric}+|\p{Numeric}`
		}
		sets = map[string]*unicode.RangeTable{"Numeric": refsets.Digits()}
	default:
		return Step{}, fmt.Errorf("the pre-tokenizer %q is not supported", c.Type)
	}
	a, err := regex.CompileWith(pattern, sets)
	if err != nil {
		return Step{}, err
	}
	return split(matcher.FromAutomaton(u, a), behavior, invert), nil
}

func byteLevel(u *unit.Unit, c spec.PreTokenizer, fold bool) []Step {
	var steps []Step
	if c.AddPrefixSpace {
		steps = append(steps, prefixSpace())
	}
	if c.UseRegex {
		steps = append(steps, split(matcher.FromAutomaton(u, regex.MustCompile(GPT2Pattern)), isolated, false))
	}
	if !fold {
		steps = append(steps, byteAlphabet())
	}
	return steps
}
