package transformers

import (
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

func (c *classConfig) bert(t *spec.Tokenizer) {
	lower := c.flag("do_lower_case", true)
	t.Normalizers = []spec.Normalizer{{
		Type: "BertNormalizer", CleanText: true, ChineseChars: c.flag("tokenize_chinese_chars", true),
		StripAccents: c.flag("strip_accents", lower), Lowercase: lower,
	}}
	t.PreTokenizers = []spec.PreTokenizer{{Type: "BertPreTokenizer"}}
	t.Decoders = step.WordPieceDecoder()
	t.PostProcessors = step.BertTemplate(c.id("cls"), c.id("sep"))
}

func (c *classConfig) robertaTemplate(first, last string, trim, prefixSpace bool) []spec.PostProcessor {
	p := spec.PostProcessor{Path: "post_processor", Type: "RobertaProcessing", TrimOffsets: trim, AddPrefixSpace: prefixSpace}
	p.Single, p.Pair = step.MarkerTemplates(p.Type, c.id(first), c.id(last))
	return []spec.PostProcessor{p}
}

func (c *classConfig) mpNet(t *spec.Tokenizer) {
	c.bert(t)
	t.PostProcessors = c.robertaTemplate("cls", "sep", true, false)
}

func (c *classConfig) gpt2(t *spec.Tokenizer) {
	t.PreTokenizers = []spec.PreTokenizer{{Type: "ByteLevel", UseRegex: true, AddPrefixSpace: c.flag("add_prefix_space", false)}}
	var ends [2][]uint32
	for i, role := range []string{"bos", "eos"} {
		if c.flag("add_"+role+"_token", false) && c.named[role+"_token"].Content != "" {
			ends[i] = []uint32{c.id(role)}
		}
	}
	t.PostProcessors = step.EachBetween(ends[0], ends[1])
	t.Decoders = step.ByteLevelDecoder()
}

func (c *classConfig) roberta(t *spec.Tokenizer) {
	c.gpt2(t)
	t.PostProcessors = c.robertaTemplate("cls", "sep", c.flag("trim_offsets", true), c.flag("add_prefix_space", false))
}

const qwenPattern = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`

func (c *classConfig) qwen(t *spec.Tokenizer) {
	c.gpt2(t)
	t.Normalizers = []spec.Normalizer{{Type: "NFC"}}
	t.PreTokenizers[0].UseRegex = false
	t.PreTokenizers = slices.Insert(t.PreTokenizers, 0, spec.Isolate("pre_tokenizer", qwenPattern))
}

func (c *classConfig) clip(t *spec.Tokenizer) {
	t.Model.Suffix = "</w>"
	t.Normalizers = []spec.Normalizer{{Type: "NFC"}, step.ReplaceMatches(`\s+`, " "), {Type: "Lowercase"}}
	t.PreTokenizers = []spec.PreTokenizer{
		step.KeepMatches("pre_tokenizer", `<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+`),
		{Type: "ByteLevel", UseRegex: true},
	}
	t.PostProcessors = c.robertaTemplate("bos", "eos", false, false)
	t.Decoders = step.ByteLevelDecoder()
}
