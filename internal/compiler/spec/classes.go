package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A class is a tokenizer of transformers: the code that stands in for a tokenizer.json.
type class struct {
	model       string
	names       string // without Tokenizer or TokenizerFast
	modelTypes  string // in config.json, for a folder that names no class
	tokens      string // the defaults for RoleNames, with - for none
	setPipeline func(*classConfig, *Tokenizer)
}

// classes starts with the default for each kind of model.
var classes = []class{
	{
		"WordPiece", "Bert DistilBert Electra ConvBert MobileBert SqueezeBert LayoutLM DPRContextEncoder DPRQuestionEncoder",
		"bert distilbert electra convbert mobilebert squeezebert layoutlm dpr ernie megatron-bert nomic_bert blip chinese_clip git vilt visual_bert",
		"- - [PAD] [UNK] [CLS] [SEP] [MASK]", (*classConfig).bert,
	},
	{
		"BPE", "GPT2 CodeGen", "gpt2 gpt_neo gptj opt codegen phi starcoder2 gpt_bigcode blip-2 dbrx",
		"<|endoftext|> <|endoftext|> - <|endoftext|> - - -", (*classConfig).gpt2,
	},
	{"WordPiece", "MPNet", "mpnet", "<s> </s> <pad> [UNK] <s> </s> <mask>", (*classConfig).mpNet},
	{
		"BPE", "Roberta Bart Longformer LED Mvp", "roberta bart longformer led mvp data2vec-text ibert roberta-prelayernorm clap",
		"<s> </s> <pad> <unk> <s> </s> <mask>", (*classConfig).roberta,
	},
	{"BPE", "Qwen2", "qwen2 qwen2_moe qwen2_vl qwen2_5_vl qwen3 qwen3_moe", "- <|endoftext|> <|endoftext|> <|endoftext|> - - -", (*classConfig).qwen},
	{"BPE", "CLIP", "clip clipseg owlvit owlv2 xclip", "<|startoftext|> <|endoftext|> <|endoftext|> <|endoftext|> - - -", (*classConfig).clip},
}

// classConfig is what the files beside a vocabulary say.
type classConfig struct {
	name, modelType string
	size            int // of the model's embedding
	flags           map[string]bool
	listed          []AddedToken // with their ids as the files give them
	named           map[string]AddedToken
	extra           []AddedToken
	ids             vocabulary // of the added tokens
}

// classify gives a model its class's pipeline. Here ids depend on the settings, so a fault in
// them is an error.
func classify(m Model, vocab vocabulary, beside map[string][]byte) (*Tokenizer, error) {
	c := &classConfig{flags: map[string]bool{}, named: map[string]AddedToken{}}
	if err := c.read(beside); err != nil {
		return nil, besideError{err}
	}
	name, field := strings.TrimSuffix(strings.TrimSuffix(c.name, "Fast"), "Tokenizer"), func(k class) string { return k.names }
	if name == "" {
		name, field = c.modelType, func(k class) string { return k.modelTypes }
	}
	i := slices.IndexFunc(classes, func(k class) bool {
		return k.model == m.Type && (name == "" || slices.Contains(strings.Fields(field(k)), name))
	})
	if i < 0 {
		return nil, fmt.Errorf("the tokenizer of %s is not supported without a tokenizer.json; write one with Python's transformers: "+
			"AutoTokenizer.from_pretrained(FOLDER).save_pretrained(FOLDER)", quote(cmp.Or(c.name, c.modelType)))
	}
	t := &Tokenizer{Model: m, HasDecoder: true, Settings: Settings{Tokens: map[string]string{}}}
	for role, text := range strings.Fields(classes[i].tokens) {
		if _, ok := c.named[RoleNames()[role]]; !ok && text != "-" {
			c.named[RoleNames()[role]] = AddedToken{Content: text, LStrip: classes[i].names == "MPNet" && text == "<mask>"}
		}
	}
	var err error
	if t.Added, err = numberAdded(c.added(), vocab, len(m.Vocab)); err != nil {
		return nil, err
	}
	c.ids = vocabulary{}
	for _, a := range t.Added {
		c.ids[a.Content] = a.ID
	}
	for role, a := range c.named {
		if a.Content != "" {
			t.Settings.Tokens[role] = a.Content
		}
	}
	if m.Type == "WordPiece" || classes[i].names == "CLIP" {
		t.Model.UnkToken = c.named["unk_token"].Content
		t.Model.UnkID, t.Model.HasUnk = vocab[t.Model.UnkToken]
	}
	classes[i].setPipeline(c, t)
	if name == "" {
		t.Warnings = append(t.Warnings, fmt.Sprintf("no %s or %s names the tokenizer's class, so it is read as a %sTokenizer",
			ConfigFile, modelFile, strings.Fields(classes[i].names)[0]))
	}
	if size := len(m.Vocab) + len(t.Added); c.size > size+size/20+128 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("the vocabulary has %d tokens, and %s says %d; is it cut off?", len(m.Vocab), modelFile, c.size))
	}
	return t, nil
}

func (c *classConfig) read(beside map[string][]byte) (err error) {
	read := func(name string, with func(object)) {
		if data, ok := beside[name]; ok && err == nil {
			if err = readObject(data, with); err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	read(modelFile, func(o object) {
		c.name, c.modelType = optional(o.get("tokenizer_class"), node.text, ""), optional(o.get("model_type"), node.text, "")
		c.size = optional(o.get("vocab_size"), node.count, 0)
	})
	current := false
	read(ConfigFile, func(o object) {
		c.name, current = optional(o.get("tokenizer_class"), node.text, c.name), o.has("added_tokens_decoder")
		for name := range strings.FieldsSeq("do_lower_case strip_accents tokenize_chinese_chars add_prefix_space trim_offsets add_bos_token add_eos_token") {
			if o.has(name) {
				c.flags[name] = o.get(name).flag()
			}
		}
		if c.readNamed(o); current {
			list := o.get("added_tokens_decoder")
			for id, raw := range list.rawMembers(maxMembers) {
				a := readAddedToken(list.entry(id, raw), false)
				a.ID = list.entry(id, []byte(id)).id()
				c.listed = append(c.listed, a)
			}
		}
	})
	if !current {
		read(tokenMapFile, c.readNamed)
		read(addedFile, func(o object) {
			for text, raw := range o.rawMembers(maxMembers) {
				special := c.isNamed(text) || slices.ContainsFunc(c.extra, func(a AddedToken) bool { return a.Content == text })
				c.listed = append(c.listed, AddedToken{Path: addedFile, ID: o.entry(text, raw).id(), Content: text, Special: special, Normalized: !special})
			}
		})
	}
	return err
}

func (c *classConfig) isNamed(text string) bool {
	return slices.ContainsFunc(RoleNames(), func(role string) bool { return c.named[role].Content == text })
}

func (c *classConfig) readNamed(o object) {
	for name, raw := range o.rawMembers(maxMembers) {
		switch n := o.get(name); {
		case (name == "additional_special_tokens" || name == "extra_special_tokens") && raw.Kind() == '[':
			for item := range n.items() {
				c.extra = append(c.extra, readAddedToken(item, true))
			}
		case name == "extra_special_tokens" && raw.Kind() == '{':
			c.readNamed(n.object())
		case !strings.HasSuffix(name, "_token"):
		case raw.Kind() == 'n':
			c.named[name] = AddedToken{}
		case raw.Kind() == '"' || raw.Kind() == '{':
			if c.named[name] = readAddedToken(n, true); !slices.Contains(RoleNames(), name) {
				c.extra = append(c.extra, c.named[name])
			}
		}
	}
}

// readAddedToken reads a text, or the arguments of an AddedToken.
func readAddedToken(n node, special bool) AddedToken {
	if n.raw.Kind() == '"' {
		return AddedToken{Path: n.path, Content: n.text(), Special: special}
	}
	o := n.object()
	flag := func(name string, fallback bool) bool { return optional(o.get(name), node.flag, fallback) }
	special = special || flag("special", false)
	return AddedToken{
		Path: n.path, Content: o.get("content").text(), Special: special, Normalized: flag("normalized", !special),
		SingleWord: flag("single_word", false), LStrip: flag("lstrip", false), RStrip: flag("rstrip", false),
	}
}

// added lists the tokens in the order in which transformers adds them.
func (c *classConfig) added() (tokens []AddedToken) {
	slices.SortStableFunc(c.listed, func(a, b AddedToken) int { return cmp.Compare(a.ID, b.ID) })
	all, seen := c.listed, map[string]bool{}
	for role := range strings.FieldsSeq("bos eos unk sep pad cls mask") {
		all = append(all, c.named[role+"_token"])
	}
	for _, a := range append(all, c.extra...) {
		if !seen[a.Content] {
			a.Special = a.Special || c.isNamed(a.Content)
			tokens, seen[a.Content] = append(tokens, a), true
		}
	}
	return tokens
}

func (c *classConfig) flag(name string, fallback bool) bool {
	if set, ok := c.flags[name]; ok {
		return set
	}
	return fallback
}

func (c *classConfig) id(role string) uint32 { return c.ids[c.named[role+"_token"].Content] }

func (c *classConfig) bert(t *Tokenizer) {
	lower := c.flag("do_lower_case", true)
	t.Normalizers = []Normalizer{{
		Type: "BertNormalizer", CleanText: true, ChineseChars: c.flag("tokenize_chinese_chars", true),
		StripAccents: c.flag("strip_accents", lower), Lowercase: lower,
	}}
	t.PreTokenizers, t.Decoders = []PreTokenizer{{Type: "BertPreTokenizer"}}, wordPieceDecoder()
	t.PostProcessors = bertTemplate(c.id("cls"), c.id("sep"))
}

func (c *classConfig) robertaTemplate(first, last string, trim, prefixSpace bool) []PostProcessor {
	p := PostProcessor{Path: "post_processor", Type: "RobertaProcessing", TrimOffsets: trim, AddPrefixSpace: prefixSpace}
	p.Single, p.Pair = markerTemplates(p.Type, c.id(first), c.id(last))
	return []PostProcessor{p}
}

func (c *classConfig) mpNet(t *Tokenizer) {
	c.bert(t)
	t.PostProcessors = c.robertaTemplate("cls", "sep", true, false)
}

func (c *classConfig) gpt2(t *Tokenizer) {
	t.PreTokenizers = []PreTokenizer{{Type: "ByteLevel", UseRegex: true, AddPrefixSpace: c.flag("add_prefix_space", false)}}
	var ends [2][]uint32
	for i, role := range []string{"bos", "eos"} {
		if c.flag("add_"+role+"_token", false) && c.named[role+"_token"].Content != "" {
			ends[i] = []uint32{c.id(role)}
		}
	}
	t.PostProcessors, t.Decoders = eachBetween(ends[0], ends[1]), byteLevelDecoder()
}

func (c *classConfig) roberta(t *Tokenizer) {
	c.gpt2(t)
	t.PostProcessors = c.robertaTemplate("cls", "sep", c.flag("trim_offsets", true), c.flag("add_prefix_space", false))
}

func (c *classConfig) qwen(t *Tokenizer) {
	c.gpt2(t)
	t.Normalizers, t.PreTokenizers[0].UseRegex = []Normalizer{{Type: "NFC"}}, false
	t.PreTokenizers = slices.Insert(t.PreTokenizers, 0, Isolate("pre_tokenizer", strings.Replace(cl100kClassic, `{1,3}`, "", 1)))
}

func (c *classConfig) clip(t *Tokenizer) {
	t.Model.Suffix = "</w>"
	t.Normalizers = []Normalizer{{Type: "NFC"}, replaceMatches(`\s+`, " "), {Type: "Lowercase"}}
	t.PreTokenizers = []PreTokenizer{
		keepMatches("pre_tokenizer", `<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+`),
		{Type: "ByteLevel", UseRegex: true},
	}
	t.PostProcessors, t.Decoders = c.robertaTemplate("bos", "eos", false, false), byteLevelDecoder()
}
