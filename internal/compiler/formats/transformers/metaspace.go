package transformers

// The classes whose vocabulary came from SentencePiece, and so spells a space as ▁.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/piece"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// maxNumbered bounds the tokens that a class makes from a number in the settings.
const maxNumbered = 1 << 16

func metaspace(scheme string, split bool) spec.PreTokenizer {
	return spec.PreTokenizer{Path: "pre_tokenizer", Type: "Metaspace", Char: '▁', PrependScheme: scheme, Split: split}
}

// scheme returns the prepend_scheme for add_prefix_space.
func (b *builder) scheme(with, without string) string {
	if b.flag("add_prefix_space", true) {
		return with
	}
	return without
}

func (b *builder) splitAtMarks(scheme string, before ...spec.PreTokenizer) {
	b.t.PreTokenizers = slices.Concat(before, []spec.PreTokenizer{metaspace(scheme, true)})
	b.t.Decoders = []spec.Decoder{{Path: "decoder", Type: "Metaspace", Char: '▁', PrependScheme: scheme}}
}

func (b *builder) splitAtWhitespace(scheme string) {
	b.splitAtMarks(scheme, preTokenizer("WhitespaceSplit"))
}

func (b *builder) precompiled() []spec.Normalizer {
	if len(b.charsmap) == 0 {
		return nil
	}
	return []spec.Normalizer{{Path: "normalizer", Type: "Precompiled", Charsmap: b.charsmap}}
}

func stripRight() spec.Normalizer {
	return spec.Normalizer{Path: "normalizer", Type: "Strip", Right: true}
}

func squeezeTo(text string) spec.Normalizer { return step.ReplaceMatches(" {2,}", text) }

func (b *builder) count(name string, fallback int) int {
	return jsondoc.Optional(b.config.Get(name), func(n jsondoc.Node) int { return int(n.UpTo(maxNumbered)) }, fallback)
}

func llama(b *builder) {
	b.t.Model.FuseUnk, b.t.Model.ByteFallback = true, true
	scheme := b.scheme("first", "never")
	if scheme == "first" && b.flag("legacy", false) {
		scheme = "always"
	}
	b.t.PreTokenizers = []spec.PreTokenizer{metaspace(scheme, false)}
	b.t.Decoders = step.MarkerDecoder(scheme != "never")
}

func codeLlama(b *builder) {
	b.t.Model.FuseUnk, b.t.Model.ByteFallback = true, true
	b.useUnknown()
	b.t.PreTokenizers = []spec.PreTokenizer{metaspace(b.scheme("first", "never"), false)}
	b.t.Decoders = step.MarkerDecoder(true)
	var own namedTokens
	defaults := textTokens("▁<PRE>", "▁<MID>", "▁<SUF>", "▁<EOT>", "<FILL_ME>")
	for i, name := range []string{"prefix_token", "middle_token", "suffix_token", "eot_token", "fill_token"} {
		t, ok := b.loose.byName[name]
		if !ok {
			t = defaults[i]
		}
		own.set(name, t)
		b.additional.tokens = append(b.additional.tokens, t)
	}
	own.update(b.loose)
	b.loose = own
}

func codeLlamaTemplate(b *builder) { b.setEnds(true) }

func gemma(b *builder) {
	b.t.Model.FuseUnk, b.t.Model.ByteFallback = true, true
	b.useUnknown()
	b.t.Normalizers = []spec.Normalizer{step.ReplaceText(" ", step.Marker)}
	b.t.PreTokenizers = []spec.PreTokenizer{{Path: "pre_tokenizer", Type: "Split", Pattern: spec.Pattern{Text: " "}, Behavior: "MergedWithPrevious"}}
	b.t.Decoders = step.MarkerDecoder(false)
}

func lowerCaseFirst(b *builder) {
	b.t.Normalizers = slices.Insert(b.t.Normalizers, 0, normalizer("Lowercase"))
}

// languages returns the codes that the class knows, and takes src_lang for its template.
func (b *builder) languages(source string) []token {
	b.marks["language"] = b.config.Get("src_lang").TextOr(source)
	return textTokens(strings.Fields(lookUp("languages", b.name))...)
}

func nllb(b *builder) {
	b.t.Model.FuseUnk = true
	b.useUnknown()
	if steps := b.precompiled(); steps != nil {
		b.t.Normalizers = slices.Concat(steps, []spec.Normalizer{squeezeTo(" ")})
	}
	b.splitAtMarks("always")
	if mask := b.roles["mask_token"]; mask.isText {
		mask.LStrip, mask.Normalized, mask.normalizedIsSet = true, true, true
		b.roles["mask_token"] = mask
	}
	codes := b.languages("eng_Latn")
	switch {
	case b.extra.isList:
	case b.additional.isList:
		b.extra = b.additional
	default:
		b.extra = listOf(codes...)
	}
}

func nllbTemplate(b *builder) {
	if b.flag("legacy_behaviour", false) {
		template("A eos language", "A B eos language")(b)
	} else {
		template("language A eos", "language A B eos")(b)
	}
}

// unigram takes the id of the unknown token, which most classes have fixed.
func (b *builder) unigram(unknown int) {
	m := &b.t.Model
	if unknown < 0 || unknown >= len(m.Vocab) {
		b.failf("unk_token: the vocabulary lacks the unknown token that %s needs", b.name)
		return
	}
	m.FuseUnk = true
	m.SetUnknown(m.Vocab[unknown])
}

// unknownID returns the argument unk_id.
func (b *builder) unknownID(fallback int) int {
	if b.pieces != nil {
		return slices.Index(b.pieces.Kinds, piece.Unknown)
	}
	return b.config.Get("unk_id").CountOr(fallback)
}

// findUnknown looks for unk_token with a score of zero.
func (b *builder) findUnknown(fallback int) int {
	text := b.text("unk")
	if id := slices.IndexFunc(b.t.Model.Vocab, func(t spec.Token) bool { return t.Text == text && t.Score == 0 }); id >= 0 {
		return id
	}
	return fallback
}

func numbered(format string, from, to int) (tokens []token) {
	for i := from; i < to; i++ {
		tokens = append(tokens, textToken(fmt.Sprintf(format, i)))
	}
	return tokens
}

func (b *builder) sentinels() []token { return numbered("<extra_id_%d>", 0, b.count("extra_ids", 100)) }

func t5(b *builder) {
	b.unigram(2)
	b.t.Normalizers = b.precompiled()
	b.splitAtWhitespace("always")
	if !slices.ContainsFunc(b.additional.tokens, func(t token) bool { return strings.Contains(t.Content, "<extra_id_") }) {
		b.additional.tokens = append(b.additional.tokens, b.sentinels()...)
	}
}

func xlmRoberta(b *builder) {
	b.unigram(3)
	b.t.Normalizers = b.precompiled()
	b.splitAtWhitespace(b.scheme("always", "never"))
}

func fairseqTemplate(b *builder) { template("bos A eos", "bos A eos eos B eos")(b) }

func camembert(b *builder) {
	xlmRoberta(b)
	unknown := b.text("unk")
	b.unigram(max(0, slices.IndexFunc(b.t.Model.Vocab, func(t spec.Token) bool { return t.Text == unknown })))
	b.stripBeforeMask()
	if !b.additional.isList {
		b.additional = listOf(textTokens("<s>NOTUSED", "</s>NOTUSED", "<unk>NOTUSED")...)
	}
}

func (b *builder) normalizeAsAlbert(keepAccents, lower bool) {
	steps := []spec.Normalizer{step.ReplaceText("``", `"`), step.ReplaceText("''", `"`)}
	if !keepAccents {
		steps = append(steps, normalizer("NFKD"), normalizer("StripAccents"))
	}
	if lower {
		steps = append(steps, normalizer("Lowercase"))
	}
	b.t.Normalizers = slices.Concat(steps, b.precompiled())
}

func albert(b *builder) {
	b.unigram(1)
	b.normalizeAsAlbert(b.flag("keep_accents", false), b.flag("do_lower_case", true))
	b.splitAtWhitespace(b.scheme("always", "never"))
	if len(b.t.PostProcessors) == 0 {
		bertTemplate(b)
	}
}

func xlNet(b *builder) {
	b.unigram(b.unknownID(0))
	b.normalizeAsAlbert(false, b.flag("do_lower_case", false))
	b.splitAtWhitespace("always")
	b.stripBeforeMask()
	if !b.additional.isList {
		b.additional = listOf(textTokens("<eop>", "<eod>")...)
	}
}

func debertaV2(b *builder) {
	b.unigram(b.findUnknown(b.unknownID(1)))
	if steps := b.precompiled(); steps != nil {
		b.t.Normalizers = slices.Concat(steps, []spec.Normalizer{stripRight(), squeezeTo(" ")})
	} else {
		b.t.Normalizers = []spec.Normalizer{step.ReplaceMatches(`\s{2,}|[\n\r\t]`, " "), normalizer("NFC"), stripRight()}
	}
	if b.flag("do_lower_case", false) {
		lowerCaseFirst(b)
	}
	var before []spec.PreTokenizer
	if b.flag("split_by_punct", false) {
		before = []spec.PreTokenizer{{Path: "pre_tokenizer", Type: "Punctuation", Behavior: "Isolated"}}
	}
	b.splitAtMarks(b.scheme("always", "first"), before...)
}

func bigBird(b *builder) {
	b.unigram(b.findUnknown(100))
	b.t.Normalizers = []spec.Normalizer{step.ReplaceMatches(` +\z`, ""), squeezeTo(step.Marker)}
	b.splitAtMarks(b.scheme("always", "never"))
	b.stripBeforeMask()
}

func pegasus(b *builder) {
	b.unigram(b.findUnknown(-1))
	first := b.precompiled()
	if first == nil {
		first = []spec.Normalizer{step.ReplaceMatches(`\n`, " ")}
	}
	b.t.Normalizers = slices.Concat(first, []spec.Normalizer{squeezeTo(" ")})
	b.splitAtMarks("always")
	mask := textToken("<mask_1>")
	if n := b.config.Get("mask_token_sent"); n.Raw != nil {
		mask = readToken(n)
	}
	var own []token
	if !slices.ContainsFunc(b.additional.tokens, func(t token) bool { return t.Content == mask.Content }) {
		own = []token{mask}
	}
	b.additional = listOf(append(own, numbered("<unk_%d>", 2, b.count("offset", 103))...)...)
}

func mBart(b *builder) {
	b.unigram(3)
	b.t.Normalizers = append(b.precompiled(), stripRight(), squeezeTo(step.Marker))
	b.splitAtWhitespace("always")
	b.stripBeforeMask()
	b.additional.tokens = append(b.languages("en_XX"), b.additional.tokens...)
}

func mBart50(b *builder) {
	b.unigram(3)
	b.t.Normalizers = append(b.precompiled(), stripRight(), squeezeTo(" "))
	b.splitAtMarks("always")
	b.stripBeforeMask()
	codes := b.languages("en_XX")
	if !slices.ContainsFunc(codes, func(t token) bool { return b.vocab[t.Content] != 0 }) {
		b.failf("tokenizer_class: %s is not supported for a vocabulary without language codes; %s", b.name, saveAgain)
	}
	b.additional.tokens = append(b.additional.tokens, codes...)
}
