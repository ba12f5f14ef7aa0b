package transformers

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

const getTheJSON = "get the model's tokenizer.json"

// FromVocabulary gives the model of a vocab.txt or vocab.json its class's pipeline.
func (f *Folder) FromVocabulary(m spec.Model) (*spec.Tokenizer, error) {
	b, err := f.newBuilder(false, getTheJSON+", and name that file")
	if err != nil {
		return nil, err
	}
	if b.name == backend { // which cannot read these files
		if err := b.takeEvidentClass(m); err != nil {
			return nil, err
		}
	}
	if b.model != m.Type || b.renumber != nil || b.needsFile {
		return nil, b.refuseClass("does not read this file", getTheJSON)
	}
	b.setDefaults()
	t, err := b.build(&spec.Tokenizer{Model: m})
	if err != nil {
		return nil, err
	}
	// An embedding is often padded, but not by this much.
	if size := len(b.vocab); f.about.size > size+size/20+128 {
		return nil, fmt.Errorf("the vocabulary has %d tokens, and vocab_size in %s says %d; download it again if it is cut off, or else correct that number",
			len(m.Vocab), modelFile, f.about.size)
	}
	return t, nil
}

// takeEvidentClass is for a folder on which AutoTokenizer fails, as a lone vocab.txt is.
func (b *builder) takeEvidentClass(m spec.Model) error {
	vocab := spec.Index(m.Vocab)
	has := func(text string) bool {
		_, ok := vocab[text]
		return ok
	}
	class := resolve(b.declaredClass())
	switch {
	case class != "" && class != backend && b.setClass(class):
	case class == "" && b.declaredClass() != "":
		return b.refuseClass("needs a tokenizer.json", getTheJSON)
	case m.Type == "WordPiece" && has("[UNK]") && has("[CLS]") && has("[SEP]"):
		b.setClass("BertTokenizer")
		return b.takeEvidentCase(m.Vocab)
	case len(m.Vocab) == 50257 && vocab["<|endoftext|>"] == 50256 && vocab["Ġthe"] == 262:
		b.setClass("GPT2Tokenizer")
	default:
		return fmt.Errorf(`no %s or %s names the tokenizer's class, on which the ids depend; `+
			`put the model's own beside it, or a %[1]s such as {"tokenizer_class": "GPT2Tokenizer"}`, ConfigFile, modelFile)
	}
	return nil
}

// takeEvidentCase sets do_lower_case, if no file does, to what the vocabulary was made with.
// Lower-casing leaves no capital, and by default no accent.
func (b *builder) takeEvidentCase(vocab []spec.Token) error {
	if b.config.Has("do_lower_case") {
		return nil
	}
	anyWord := func(test func(string) bool) bool {
		return slices.ContainsFunc(vocab, func(t spec.Token) bool {
			isMarker := len(t.Text) > 2 && strings.ContainsAny(t.Text[:1], "[<")
			return !isMarker && test(t.Text)
		})
	}
	b.isCased = anyWord(func(word string) bool { return strings.ToLower(word) != word })
	hasAccent := func(word string) bool {
		return strings.ContainsFunc(norm.NFD.String(word), func(r rune) bool { return unicode.Is(combiningAccents, r) })
	}
	if !b.isCased && !b.config.Has("strip_accents") && anyWord(hasAccent) {
		return errors.New("the vocabulary has accents but no capitals, so it does not show how text is normalized; " +
			`put the model's tokenizer_config.json beside it, or one such as {"do_lower_case": true, "strip_accents": false}`)
	}
	return nil
}

var combiningAccents = &unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x300, Hi: 0x36f, Stride: 1}}}
