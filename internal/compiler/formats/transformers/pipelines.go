package transformers

// The classes for WordPiece and for byte-level BPE.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

func normalizer(typ string) spec.Normalizer { return spec.Normalizer{Path: "normalizer", Type: typ} }

func preTokenizer(typ string) spec.PreTokenizer {
	return spec.PreTokenizer{Path: "pre_tokenizer", Type: typ}
}

func (b *builder) wordPiece(lower bool) {
	b.t.Model.Prefix, b.t.Model.MaxWordChars = "##", 100
	b.useUnknown()
	b.t.Normalizers = []spec.Normalizer{{
		Path: "normalizer", Type: "BertNormalizer", CleanText: true, ChineseChars: b.flag("tokenize_chinese_chars", true),
		StripAccents: b.flag("strip_accents", lower), Lowercase: lower,
	}}
	b.t.PreTokenizers = []spec.PreTokenizer{preTokenizer("BertPreTokenizer")}
	b.t.Decoders = step.WordPieceDecoder()
}

func bert(b *builder) { b.wordPiece(b.flag("do_lower_case", !b.isCased)) }

// dpr's constructor does not pass do_lower_case on.
func dpr(b *builder) { b.wordPiece(true) }

func bertTemplate(b *builder) { b.t.PostProcessors = step.BertTemplate(b.id("cls"), b.id("sep")) }

func mpNet(b *builder) {
	bert(b)
	b.stripBeforeMask()
}

func (b *builder) robertaProcessing(first, last string, trim, prefixSpace bool) {
	p := spec.PostProcessor{Path: "post_processor", Type: "RobertaProcessing", TrimOffsets: trim, AddPrefixSpace: prefixSpace}
	p.Single, p.Pair = step.MarkerTemplates(p.Type, b.id(first), b.id(last))
	b.t.PostProcessors = []spec.PostProcessor{p}
}

func mpNetTemplate(b *builder) { b.robertaProcessing("cls", "sep", true, false) }

func robertaTemplate(b *builder) {
	b.robertaProcessing("cls", "sep", b.flag("trim_offsets", true), b.flag("add_prefix_space", false))
}

func clipTemplate(b *builder) { b.robertaProcessing("bos", "eos", false, false) }

func gpt2(b *builder) {
	b.t.PreTokenizers = []spec.PreTokenizer{{Path: "pre_tokenizer", Type: "ByteLevel", UseRegex: true, AddPrefixSpace: b.flag("add_prefix_space", false)}}
	b.t.Decoders = step.ByteLevelDecoder()
}

func neoX(b *builder) {
	gpt2(b)
	b.t.Normalizers = []spec.Normalizer{normalizer("NFC")}
}

func cohere(b *builder) {
	neoX(b)
	b.t.PreTokenizers = slices.Insert(b.t.PreTokenizers, 0, spec.PreTokenizer{Path: "pre_tokenizer", Type: "Digits", IndividualDigits: true})
}

// addSpecialsAgain gives the special tokens the flags that their own settings have.
func addSpecialsAgain(b *builder) {
	tokens := b.specials()
	for i, t := range tokens {
		tokens[i] = t.special()
	}
	b.add(tokens)
}

const (
	qwen2Pattern  = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	qwen35Pattern = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
)

func qwen(pattern string) func(*builder) {
	return func(b *builder) {
		neoX(b)
		b.t.PreTokenizers[0].UseRegex = false
		b.t.PreTokenizers = slices.Insert(b.t.PreTokenizers, 0, spec.Isolate("pre_tokenizer", pattern))
	}
}

// addSpecialsAsTexts takes all flags off the special tokens.
func addSpecialsAsTexts(b *builder) {
	tokens := b.specials()
	for i, t := range tokens {
		tokens[i] = textToken(t.Content)
	}
	b.add(tokens)
}

func clip(b *builder) {
	b.t.Model.Suffix = "</w>"
	b.useUnknown()
	b.t.Normalizers = []spec.Normalizer{normalizer("NFC"), step.ReplaceMatches(`\s+`, " "), normalizer("Lowercase")}
	b.t.PreTokenizers = []spec.PreTokenizer{
		step.KeepMatches("pre_tokenizer", `<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+`),
		{Path: "pre_tokenizer", Type: "ByteLevel", UseRegex: true},
	}
	b.t.Decoders = step.ByteLevelDecoder()
}

func whisperTemplate(b *builder) {
	prefix := ""
	mark := func(name, text string) {
		b.marks[name] = "<|" + text + "|>"
		prefix += name + " "
	}
	mark("start", "startoftranscript")
	if language := b.config.Get("language"); !language.Null() {
		name := strings.ToLower(language.Text())
		mark("language", cmp.Or(lookUp("whisper", name), name))
	}
	if task := b.config.Get("task"); !task.Null() {
		mark("task", task.OneOf("transcribe", "translate"))
	}
	if !b.flag("predict_timestamps", false) {
		mark("timestamps", "notimestamps")
	}
	template(prefix+"A eos", prefix+"A B:1 eos:1")(b)
}
