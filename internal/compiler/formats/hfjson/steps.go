package hfjson

import (
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

var normalizers = stage[spec.Normalizer]{
	noun: "normalizer",
	list: "normalizers",
	types: []string{
		"Bert", "BertNormalizer", "ByteLevel", "Lowercase", "NFC", "NFD", "NFKC", "NFKD", "Nmt",
		"Precompiled", "Prepend", "Replace", "Sequence", "Strip", "StripAccents",
	},
	shapes: []shape{
		{"BertNormalizer", []string{"clean_text", "handle_chinese_chars", "lowercase"}},
		{"Strip", []string{"strip_left", "strip_right"}},
		{"Sequence", []string{"normalizers"}},
		{"Precompiled", []string{"precompiled_charsmap"}},
		{"Replace", []string{"pattern", "content"}},
		{"Prepend", []string{"prepend"}},
	},
	step: readNormalizer,
}

func readNormalizer(o jsondoc.Object, typ string) spec.Normalizer {
	n := spec.Normalizer{Path: o.Path, Type: typ}
	switch typ {
	case "Bert", "BertNormalizer":
		n.Type = "BertNormalizer"
		n.CleanText = o.Get("clean_text").Flag()
		n.ChineseChars = o.Get("handle_chinese_chars").Flag()
		n.Lowercase = o.Get("lowercase").Flag()
		n.StripAccents = o.Get("strip_accents").FlagOr(n.Lowercase)
	case "Strip":
		n.Left, n.Right = o.Get("strip_left").Flag(), o.Get("strip_right").Flag()
	case "Replace":
		n.Pattern, n.Content = readPattern(o.Get("pattern")), o.Get("content").Text()
	case "Prepend":
		n.Content = o.Get("prepend").Text()
	case "Precompiled":
		n.Charsmap = o.Get("precompiled_charsmap").Base64()
	}
	return n
}

var preTokenizers = stage[spec.PreTokenizer]{
	noun: "pre-tokenizer",
	list: "pretokenizers",
	types: []string{
		"BertPreTokenizer", "ByteLevel", "CharDelimiterSplit", "Digits", "FixedLength", "Metaspace",
		"Punctuation", "Sequence", "Split", "UnicodeScripts", "Whitespace", "WhitespaceSplit",
	},
	step: readPreTokenizer,
}

func readPreTokenizer(o jsondoc.Object, typ string) spec.PreTokenizer {
	p := spec.PreTokenizer{Path: o.Path, Type: typ}
	switch typ {
	case "ByteLevel":
		p.AddPrefixSpace = o.Get("add_prefix_space").Flag()
		p.UseRegex = o.Get("use_regex").FlagOr(true)
	case "Split":
		p.Pattern = readPattern(o.Get("pattern"))
		p.Behavior = readBehavior(o.Get("behavior"))
		p.Invert = o.Get("invert").Flag()
	case "Punctuation":
		p.Behavior = jsondoc.Optional(o.Get("behavior"), readBehavior, "Isolated")
	case "Metaspace":
		p.Char, p.PrependScheme = readMetaspace(o)
		p.Split = o.Get("split").FlagOr(true)
	case "CharDelimiterSplit":
		p.Char = o.Get("delimiter").Char()
	case "Digits":
		p.IndividualDigits = o.Get("individual_digits").Flag()
	case "FixedLength":
		p.Length = o.Get("length").CountOr(5)
		if p.Length == 0 {
			o.Get("length").Want("at least 1")
		}
	}
	return p
}

func readBehavior(n jsondoc.Node) string {
	return n.OneOf("Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous")
}

func readMetaspace(o jsondoc.Object) (replacement rune, scheme string) {
	scheme = "always"
	if o.Has("prepend_scheme") {
		scheme = o.Get("prepend_scheme").OneOf("always", "first", "never")
	}
	if legacy := o.Get("add_prefix_space"); !legacy.FlagOr(true) && scheme != "never" {
		legacy.Failf(`false contradicts the prepend_scheme %q; set "prepend_scheme": "never", or remove this member`, scheme)
	}
	return o.Get("replacement").Char(), scheme
}

var decoders = stage[spec.Decoder]{
	noun: "decoder",
	list: "decoders",
	types: []string{
		"BPEDecoder", "ByteFallback", "ByteLevel", "CTC", "Fuse", "Metaspace", "Replace", "Sequence", "Strip", "WordPiece",
	},
	shapes: []shape{
		{"BPEDecoder", []string{"suffix"}},
		{"WordPiece", []string{"prefix", "cleanup"}},
		{"CTC", []string{"pad_token", "word_delimiter_token", "cleanup"}},
		{"Replace", []string{"pattern", "content"}},
		{"Strip", []string{"content", "start", "stop"}},
	},
	step: readDecoder,
}

func readDecoder(o jsondoc.Object, typ string) spec.Decoder {
	d := spec.Decoder{Path: o.Path, Type: typ}
	switch typ {
	case "BPEDecoder":
		d.Affix = o.Get("suffix").Text()
	case "WordPiece":
		d.Affix, d.Cleanup = o.Get("prefix").Text(), o.Get("cleanup").Flag()
	case "Metaspace":
		d.Char, d.PrependScheme = readMetaspace(o)
	case "CTC":
		d.PadToken = o.Get("pad_token").Text()
		d.WordDelimiter = o.Get("word_delimiter_token").Text()
		d.Cleanup = o.Get("cleanup").Flag()
	case "Replace":
		d.Pattern, d.Content = readPattern(o.Get("pattern")), o.Get("content").Text()
	case "Strip":
		d.Content = string(o.Get("content").Char())
		d.Start, d.Stop = o.Get("start").Count(), o.Get("stop").Count()
	}
	return d
}

func readPattern(n jsondoc.Node) spec.Pattern {
	kind, value := n.Variant("String", "Regex")
	return spec.Pattern{Text: value.Text(), Regex: kind == "Regex"}
}
