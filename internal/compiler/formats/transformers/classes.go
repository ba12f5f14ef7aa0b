package transformers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// A class is a tokenizer of transformers: the code that stands in for a tokenizer.json.
type class struct {
	model       string
	names       string // without Tokenizer or TokenizerFast
	modelTypes  string // in config.json, for a folder that names no class
	tokens      string // the defaults for RoleNames, with - for none
	setPipeline func(*classConfig, *spec.Tokenizer)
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

// Classify gives a model its class's pipeline. Here ids depend on the settings, so a fault in
// them is an error.
func Classify(m spec.Model, vocab spec.Vocabulary, beside map[string][]byte) (*spec.Tokenizer, error) {
	c := &classConfig{flags: map[string]bool{}, named: map[string]spec.AddedToken{}}
	if err := c.read(beside); err != nil {
		return nil, err
	}
	name := strings.TrimSuffix(strings.TrimSuffix(c.name, "Fast"), "Tokenizer")
	field := func(k class) string { return k.names }
	if name == "" {
		name = c.modelType
		field = func(k class) string { return k.modelTypes }
	}
	i := slices.IndexFunc(classes, func(k class) bool {
		return k.model == m.Type && (name == "" || slices.Contains(strings.Fields(field(k)), name))
	})
	if i < 0 {
		return nil, fmt.Errorf("the tokenizer of %s is not supported without a tokenizer.json; write one with Python's transformers: "+
			"AutoTokenizer.from_pretrained(FOLDER).save_pretrained(FOLDER)", spec.Quote(cmp.Or(c.name, c.modelType)))
	}
	t := &spec.Tokenizer{Model: m, HasDecoder: true, Settings: spec.Settings{Tokens: map[string]string{}}}
	for role, text := range strings.Fields(classes[i].tokens) {
		if _, ok := c.named[spec.RoleNames()[role]]; !ok && text != "-" {
			c.named[spec.RoleNames()[role]] = spec.AddedToken{Content: text, LStrip: classes[i].names == "MPNet" && text == "<mask>"}
		}
	}
	var err error
	if t.Added, err = spec.NumberAdded(c.added(), vocab, len(m.Vocab)); err != nil {
		return nil, err
	}
	c.ids = spec.Vocabulary{}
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
