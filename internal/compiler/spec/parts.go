package spec

// These are the steps that the readers of other formats put together.

// marker is how SentencePiece spells a space.
const marker = "▁"

// Isolate returns the step that makes a piece of each match, and of what lies between.
func Isolate(path, pattern string) PreTokenizer {
	return PreTokenizer{Path: path, Type: "Split", Pattern: Pattern{Text: pattern, Regex: true}, Behavior: "Isolated"}
}

func keepMatches(path, pattern string) PreTokenizer {
	p := Isolate(path, pattern)
	p.Behavior, p.Invert = "Removed", true
	return p
}

func replaceText(text, with string) Normalizer {
	return Normalizer{Path: "normalizer", Type: "Replace", Pattern: Pattern{Text: text}, Content: with}
}

// replaceMatches must not match the empty text at the start, on which the reference can panic.
func replaceMatches(pattern, with string) Normalizer {
	return Normalizer{Path: "normalizer", Type: "Replace", Pattern: Pattern{Text: pattern, Regex: true}, Content: with}
}

func prepend(text string) Normalizer {
	return Normalizer{Path: "normalizer", Type: "Prepend", Content: text}
}

func byteLevelDecoder() []Decoder { return []Decoder{{Path: "decoder", Type: "ByteLevel"}} }

func wordPieceDecoder() []Decoder {
	return []Decoder{{Path: "decoder", Type: "WordPiece", Affix: "##", Cleanup: true}}
}

// markerDecoder drops the first space if encoding has put one there.
func markerDecoder(prefixed bool) []Decoder {
	steps := []Decoder{
		{Path: "decoder", Type: "Replace", Pattern: Pattern{Text: marker}, Content: " "},
		{Path: "decoder", Type: "ByteFallback"},
		{Path: "decoder", Type: "Fuse"},
	}
	if prefixed {
		steps = append(steps, Decoder{Path: "decoder", Type: "Strip", Content: " ", Start: 1})
	}
	return steps
}

func fixed(typeID uint32, ids ...uint32) TemplateItem { return TemplateItem{IDs: ids, TypeID: typeID} }

// eachBetween puts the same tokens around each text of a pair.
func eachBetween(before, after []uint32) []PostProcessor {
	around := func(text byte, typeID uint32) (items []TemplateItem) {
		for _, id := range before {
			items = append(items, fixed(typeID, id))
		}
		items = append(items, TemplateItem{Sequence: text, TypeID: typeID})
		for _, id := range after {
			items = append(items, fixed(typeID, id))
		}
		return items
	}
	return []PostProcessor{{Path: "post_processor", Type: "TemplateProcessing", Single: around('A', 0), Pair: append(around('A', 0), around('B', 1)...)}}
}

// markerTemplates spells out BertProcessing or RobertaProcessing.
func markerTemplates(typ string, cls, sep uint32) (single, pair []TemplateItem) {
	single = []TemplateItem{fixed(0, cls), {Sequence: 'A'}, fixed(0, sep)}
	if typ == "BertProcessing" {
		return single, append(single[:3:3], TemplateItem{Sequence: 'B', TypeID: 1}, fixed(1, sep))
	}
	return single, append(single[:3:3], fixed(0, sep), TemplateItem{Sequence: 'B'}, fixed(0, sep))
}

// bertTemplate is BertProcessing as a template, which transformers prefers.
func bertTemplate(cls, sep uint32) []PostProcessor {
	p := PostProcessor{Path: "post_processor", Type: "TemplateProcessing"}
	p.Single, p.Pair = markerTemplates("BertProcessing", cls, sep)
	return []PostProcessor{p}
}
