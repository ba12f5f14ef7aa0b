// Package step has the steps that a reader puts together for a format that does not spell them out.
package step

import "github.com/tokgen/tokgen/internal/compiler/spec"

// Marker is how SentencePiece spells a space.
const Marker = "▁"

// KeepMatches returns the step that makes a piece of each match, and drops what lies between.
func KeepMatches(path, pattern string) spec.PreTokenizer {
	p := spec.Isolate(path, pattern)
	p.Behavior, p.Invert = "Removed", true
	return p
}

// ReplaceText returns the step that replaces a literal text.
func ReplaceText(text, with string) spec.Normalizer {
	return spec.Normalizer{Path: "normalizer", Type: "Replace", Pattern: spec.Pattern{Text: text}, Content: with}
}

// ReplaceMatches must not match the empty text at the start, on which the reference can panic.
func ReplaceMatches(pattern, with string) spec.Normalizer {
	return spec.Normalizer{Path: "normalizer", Type: "Replace", Pattern: spec.Pattern{Text: pattern, Regex: true}, Content: with}
}

// Prepend returns the step that puts text first.
func Prepend(text string) spec.Normalizer {
	return spec.Normalizer{Path: "normalizer", Type: "Prepend", Content: text}
}

// ByteLevelDecoder decodes tokens that are spelled in the byte alphabet.
func ByteLevelDecoder() []spec.Decoder { return []spec.Decoder{{Path: "decoder", Type: "ByteLevel"}} }

// WordPieceDecoder is BERT's decoder.
func WordPieceDecoder() []spec.Decoder {
	return []spec.Decoder{{Path: "decoder", Type: "WordPiece", Affix: "##", Cleanup: true}}
}

// MarkerDecoder drops the first space if encoding has put one there.
func MarkerDecoder(prefixed bool) []spec.Decoder {
	steps := []spec.Decoder{
		{Path: "decoder", Type: "Replace", Pattern: spec.Pattern{Text: Marker}, Content: " "},
		{Path: "decoder", Type: "ByteFallback"},
		{Path: "decoder", Type: "Fuse"},
	}
	if prefixed {
		steps = append(steps, spec.Decoder{Path: "decoder", Type: "Strip", Content: " ", Start: 1})
	}
	return steps
}

func fixed(typeID uint32, ids ...uint32) spec.TemplateItem {
	return spec.TemplateItem{IDs: ids, TypeID: typeID}
}

// EachBetween puts the same tokens around each text of a pair.
func EachBetween(before, after []uint32) []spec.PostProcessor {
	around := func(text byte, typeID uint32) (items []spec.TemplateItem) {
		for _, id := range before {
			items = append(items, fixed(typeID, id))
		}
		items = append(items, spec.TemplateItem{Sequence: text, TypeID: typeID})
		for _, id := range after {
			items = append(items, fixed(typeID, id))
		}
		return items
	}
	return []spec.PostProcessor{{Path: "post_processor", Type: "TemplateProcessing", Single: around('A', 0), Pair: append(around('A', 0), around('B', 1)...)}}
}

// MarkerTemplates spells out BertProcessing or RobertaProcessing.
func MarkerTemplates(typ string, cls, sep uint32) (single, double []spec.TemplateItem) {
	single = []spec.TemplateItem{fixed(0, cls), {Sequence: 'A'}, fixed(0, sep)}
	if typ == "BertProcessing" {
		return single, append(single[:3:3], spec.TemplateItem{Sequence: 'B', TypeID: 1}, fixed(1, sep))
	}
	return single, append(single[:3:3], fixed(0, sep), spec.TemplateItem{Sequence: 'B'}, fixed(0, sep))
}

// BertTemplate is BertProcessing as a template, which transformers prefers.
func BertTemplate(cls, sep uint32) []spec.PostProcessor {
	p := spec.PostProcessor{Path: "post_processor", Type: "TemplateProcessing"}
	p.Single, p.Pair = MarkerTemplates("BertProcessing", cls, sep)
	return []spec.PostProcessor{p}
}
