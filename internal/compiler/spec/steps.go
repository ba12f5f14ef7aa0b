package spec

import "encoding/base64"

var normalizers = stage[Normalizer]{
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

func readNormalizer(o object, typ string) Normalizer {
	n := Normalizer{Path: o.path, Type: typ}
	switch typ {
	case "Bert", "BertNormalizer":
		n.Type = "BertNormalizer"
		n.CleanText = o.get("clean_text").flag()
		n.ChineseChars = o.get("handle_chinese_chars").flag()
		n.Lowercase = o.get("lowercase").flag()
		n.StripAccents = optional(o.get("strip_accents"), node.flag, n.Lowercase)
	case "Strip":
		n.Left, n.Right = o.get("strip_left").flag(), o.get("strip_right").flag()
	case "Replace":
		n.Pattern, n.Content = o.get("pattern").pattern(), o.get("content").text()
	case "Prepend":
		n.Content = o.get("prepend").text()
	case "Precompiled":
		n.Charsmap = readBase64(o.get("precompiled_charsmap"))
	}
	return n
}

func readBase64(n node) []byte {
	text, encoding := n.text(), base64.StdEncoding
	if len(text)%4 != 0 {
		encoding = base64.RawStdEncoding
	}
	data, err := encoding.DecodeString(text)
	if err != nil {
		n.failf("%v", err)
	}
	return data
}

var preTokenizers = stage[PreTokenizer]{
	noun: "pre-tokenizer",
	list: "pretokenizers",
	types: []string{
		"BertPreTokenizer", "ByteLevel", "CharDelimiterSplit", "Digits", "FixedLength", "Metaspace",
		"Punctuation", "Sequence", "Split", "UnicodeScripts", "Whitespace", "WhitespaceSplit",
	},
	step: readPreTokenizer,
}

func readPreTokenizer(o object, typ string) PreTokenizer {
	p := PreTokenizer{Path: o.path, Type: typ}
	switch typ {
	case "ByteLevel":
		p.AddPrefixSpace = o.get("add_prefix_space").flag()
		p.UseRegex = optional(o.get("use_regex"), node.flag, true)
	case "Split":
		p.Pattern = o.get("pattern").pattern()
		p.Behavior = readBehavior(o.get("behavior"))
		p.Invert = o.get("invert").flag()
	case "Punctuation":
		p.Behavior = optional(o.get("behavior"), readBehavior, "Isolated")
	case "Metaspace":
		p.Char, p.PrependScheme = readMetaspace(o)
		p.Split = optional(o.get("split"), node.flag, true)
	case "CharDelimiterSplit":
		p.Char = o.get("delimiter").char()
	case "Digits":
		p.IndividualDigits = o.get("individual_digits").flag()
	case "FixedLength":
		if p.Length = optional(o.get("length"), node.count, 5); p.Length == 0 {
			o.get("length").want("at least 1")
		}
	}
	return p
}

func readBehavior(n node) string {
	return n.oneOf("Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous")
}

func readMetaspace(o object) (marker rune, scheme string) {
	scheme = "always"
	if o.has("prepend_scheme") {
		scheme = o.get("prepend_scheme").oneOf("always", "first", "never")
	}
	if legacy := o.get("add_prefix_space"); !optional(legacy, node.flag, true) && scheme != "never" {
		legacy.failf(`false contradicts the prepend_scheme %q; set "prepend_scheme": "never", or remove this member`, scheme)
	}
	return o.get("replacement").char(), scheme
}

var decoders = stage[Decoder]{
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

func readDecoder(o object, typ string) Decoder {
	d := Decoder{Path: o.path, Type: typ}
	switch typ {
	case "BPEDecoder":
		d.Affix = o.get("suffix").text()
	case "WordPiece":
		d.Affix, d.Cleanup = o.get("prefix").text(), o.get("cleanup").flag()
	case "Metaspace":
		d.Char, d.PrependScheme = readMetaspace(o)
	case "CTC":
		d.PadToken = o.get("pad_token").text()
		d.WordDelimiter = o.get("word_delimiter_token").text()
		d.Cleanup = o.get("cleanup").flag()
	case "Replace":
		d.Pattern, d.Content = o.get("pattern").pattern(), o.get("content").text()
	case "Strip":
		d.Content = string(o.get("content").char())
		d.Start, d.Stop = o.get("start").count(), o.get("stop").count()
	}
	return d
}
