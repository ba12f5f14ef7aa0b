package normalizer

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/tables/normdata"
)

// An operation is a rule, a form, or else a finished link.
type operation struct {
	rule *rule
	form *form
	link link
}

// A rule replaces each character with a text that aligns with it.
type rule struct {
	name    string
	changes iter.Seq[rune] // at least those that apply changes, in a fixed order
	// apply appends what r becomes, and reports whether that holds in any context.
	apply   func(dst []rune, r rune) ([]rune, bool)
	dropBad bool
	strips  bool        // it deletes accents and changes nothing else
	unfused []operation // what it stands for, if apply can report false
	alone   *link       // a cheaper way to do it, when it is not fused
}

// lower returns a step's operations. An error continues the step's JSON path.
func lower(u *unit.Unit, step spec.Normalizer) ([]operation, error) {
	switch step.Type {
	case "NFC", "NFD", "NFKC", "NFKD":
		return []operation{{form: newForm(step.Type)}}, nil
	case "BertNormalizer":
		return lowerBert(step), nil
	case "Lowercase":
		return []operation{lowercase()}, nil
	case "StripAccents":
		return []operation{stripAccents(normdata.Mark)}, nil
	case "Nmt":
		return []operation{replaceSet("Nmt controls", normdata.NmtControl), replaceSet("Nmt spaces", normdata.NmtSpace, ' ')}, nil
	case "Strip":
		if !step.Left && !step.Right {
			return nil, nil
		}
		return []operation{{link: trimLink(step.Left, step.Right)}}, nil
	case "Prepend":
		return []operation{{link: prependLink(step.Content)}}, nil
	case "ByteLevel":
		return []operation{{link: spellBytesLink()}}, nil
	case "Replace":
		return lowerReplace(u, step.Pattern, step.Content)
	case "Precompiled":
		rules, err := readCharsmap(step.Charsmap)
		if err != nil {
			return nil, fmt.Errorf(".precompiled_charsmap: %w", err)
		}
		return []operation{{link: precompiledLink(rules)}}, nil
	case "SentencePiece":
		l, err := longestLink(step.Charsmap, step.Keep)
		if err != nil {
			return nil, fmt.Errorf(".precompiled_charsmap: %w", err)
		}
		return []operation{{link: l}}, nil
	}
	return nil, fmt.Errorf(": unknown normalizer %q", step.Type)
}

func lowerBert(step spec.Normalizer) []operation {
	var ops []operation
	if step.CleanText {
		controls := replaceSet("controls", normdata.BertControl)
		controls.rule.dropBad = true
		ops = append(ops, controls, replaceSet("spaces", normdata.Space, ' '))
	}
	if step.ChineseChars {
		chinese := normdata.BertChinese.Set()
		ops = append(ops, operation{rule: &rule{name: "Chinese", changes: chinese.All(), apply: func(dst []rune, r rune) ([]rune, bool) {
			if chinese.Contains(r) {
				return append(dst, ' ', r, ' '), true
			}
			return append(dst, r), true
		}}})
	}
	if step.StripAccents {
		ops = append(ops, operation{form: newForm("NFD")}, stripAccents(normdata.BertAccent))
	}
	if step.Lowercase {
		ops = append(ops, lowercase())
	}
	return ops
}

func replaceSet(name string, members normdata.Name, with ...rune) operation {
	set := members.Set()
	return operation{rule: &rule{name: name, changes: set.All(), apply: func(dst []rune, r rune) ([]rune, bool) {
		if set.Contains(r) {
			return append(dst, with...), true
		}
		return append(dst, r), true
	}}}
}

func stripAccents(accents normdata.Name) operation {
	op := replaceSet("accents", accents)
	op.rule.strips = true
	return op
}

func lowercase() operation { return replaceEach("lower case", normdata.Lower()) }

func replaceEach(name string, texts map[rune][]rune) operation {
	return operation{rule: &rule{name: name, changes: slices.Values(slices.Sorted(maps.Keys(texts))), apply: func(dst []rune, r rune) ([]rune, bool) {
		if text, ok := texts[r]; ok {
			return append(dst, text...), true
		}
		return append(dst, r), true
	}}}
}

// absorbForms turns each decomposition that accent stripping follows into a rule: only
// marks are reordered, so order and alignment are settled wherever no mark survives.
func absorbForms(ops []operation) []operation {
	for i := 0; i+1 < len(ops); i++ {
		f := ops[i].form
		strip := ops[i+1].rule
		if f == nil || f.composes || strip == nil || !strip.strips {
			continue
		}
		ops = slices.Replace(ops, i, i+2, operation{rule: &rule{
			name:    f.name + " + " + strip.name,
			changes: concat(f.notable(), strip.changes),
			unfused: slices.Clone(ops[i : i+2]),
			apply: func(dst []rune, r rune) ([]rune, bool) {
				settled := true
				for _, part := range f.decompose(r) {
					n := len(dst)
					dst, _ = strip.apply(dst, part)
					settled = settled && (len(dst) == n || f.classes[part] == 0)
				}
				return dst, settled
			},
		}})
	}
	return ops
}

func concat(seqs ...iter.Seq[rune]) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		for _, seq := range seqs {
			for r := range seq {
				if !yield(r) {
					return
				}
			}
		}
	}
}
