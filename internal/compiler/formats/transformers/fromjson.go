package transformers

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Ways to go on after a refusal.
const (
	nameTheJSON = "to take the tokenizer.json as it is, add -file-ids"
	saveAgain   = "save it again with Python's transformers: AutoTokenizer.from_pretrained(FOLDER).save_pretrained(FOLDER)"
)

// FromJSON applies the settings to t, which was read from the tokenizer.json at root.
func (f *Folder) FromJSON(t *spec.Tokenizer, root jsondoc.Object) (*spec.Tokenizer, error) {
	b, err := f.newBuilder(bytes.Contains(root.Raw, []byte(`"ByteLevel"`)), nameTheJSON)
	if err != nil {
		return nil, err
	}
	b.hasFile = true
	switch {
	case b.keepsFile:
	case b.model != t.Model.Type:
		return nil, b.refuseClass("is for "+b.model+" and not for this "+t.Model.Type+" model", nameTheJSON)
	case t.Model.Type == "BPE" && t.Model.Prefix != "":
		return nil, b.refuseClass("has no continuing_subword_prefix", nameTheJSON)
	case t.Model.Type == "Unigram":
		readScoresExactly(t.Model.Vocab, root.Get("model").Object().Get("vocab"))
	}
	if i := slices.IndexFunc(t.Normalizers, func(n spec.Normalizer) bool { return n.Type == "Precompiled" }); i >= 0 {
		b.charsmap = t.Normalizers[i].Charsmap
	}
	if !f.listsAdded() && root.Has("added_tokens") {
		for n := range root.Get("added_tokens").Items() {
			f.list(n.Object().Get("id").UpTo(math.MaxUint32), readToken(n))
		}
	}
	b.setDefaults()
	if root.Has("padding") {
		if pad := root.Get("padding").Object().Get("pad_token"); pad.Raw.Kind() == '"' {
			b.setDefault("pad_token", readToken(pad))
		}
	}
	if _, err := b.build(t); err != nil {
		return nil, err
	}
	return t, inFile(ConfigFile, b.refuseMistralPatch())
}

// readScoresExactly reads them as Python does. The tokenizers library rounds twice.
func readScoresExactly(vocab []spec.Token, list jsondoc.Node) {
	for i, raw := range list.RawItems(len(vocab)) {
		parts, _ := jsondoc.Pair(raw) // the file has been read once
		if score, err := strconv.ParseFloat(string(parts[1]), 64); err == nil {
			vocab[i].Score = score
		}
	}
}

// mistralPattern is what fix_mistral_regex puts in place of the first pre-tokenizer.
const mistralPattern = `[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+|` +
	`[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`

// refuseMistralPatch fails where fix_mistral_regex would change something. Whether transformers then
// obeys it depends on the repository's tags, which are not among its files.
func (b *builder) refuseMistralPatch() error {
	major, _, _ := strings.Cut(b.about.version, ".")
	version, _ := strconv.Atoi(major) // none counts as old
	isMistral := slices.Contains([]string{"", "mistral", "mistral3", "voxtral", "ministral", "pixtral"}, b.about.kind)
	steps := b.t.PreTokenizers
	if string(b.config.Members["fix_mistral_regex"]) != "true" || !b.has(modelFile) || !isMistral || version >= 5 ||
		len(b.vocab) <= 100_000 || len(steps) == 0 || steps[0].Pattern.Text == mistralPattern {
		return nil
	}
	return errors.New("fix_mistral_regex: true is not supported for a tokenizer.json that has another pattern; " + saveAgain)
}
