package pretokenizer

import (
	"fmt"

	"github.com/tokgen/tokgen/internal/compiler/plan/matcher"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/regex"
	"github.com/tokgen/tokgen/internal/compiler/spec"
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
	builtIn := func(pattern, behavior string, invert bool) ([]Step, error) {
		return []Step{split(matcher.FromAutomaton(u, MustCompile(pattern)), behavior, invert)}, nil
	}
	switch c.Type {
	case "WhitespaceSplit":
		return builtIn(`\S+`, removed, true)
	case "Whitespace":
		return builtIn(WhitespacePattern, removed, true)
	case "BertPreTokenizer":
		return builtIn(BERTPattern, removed, true)
	case "Punctuation":
		return builtIn(`\p{BertPunct}`, c.Behavior, false)
	case "Digits":
		if c.IndividualDigits {
			return builtIn(`\P{Numeric}+|\p{Numeric}`, removed, true)
		}
		return builtIn(`\P{Numeric}+|\p{Numeric}+`, removed, true)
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
	return nil, fmt.Errorf("%s: the pre-tokenizer %q is not supported", c.Path, c.Type)
}

// MustCompile compiles a built-in pattern, which may name the reference's own sets.
func MustCompile(pattern string) *regex.Automaton {
	a, err := regex.CompileWith(pattern, map[string]func() ucd.Set{"RustWord": ucd.RustWord, "BertPunct": refsets.Punctuation, "Numeric": refsets.Digits})
	if err != nil {
		panic("pretokenizer: " + err.Error())
	}
	return a
}

func byteLevel(u *unit.Unit, c spec.PreTokenizer, fold bool) []Step {
	var steps []Step
	if c.AddPrefixSpace {
		steps = append(steps, prefixSpace())
	}
	if c.UseRegex {
		steps = append(steps, split(matcher.FromAutomaton(u, MustCompile(GPT2Pattern)), isolated, false))
	}
	if !fold {
		steps = append(steps, byteAlphabet())
	}
	return steps
}
