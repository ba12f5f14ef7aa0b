package transformers

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/piece"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// A builder does what a class's constructor does. Its first fault sticks.
type builder struct {
	*Folder
	class
	name     string // of the class
	t        *spec.Tokenizer
	vocab    spec.Vocabulary // with the added tokens
	hasFile  bool            // there is a tokenizer.json
	isCased  bool            // the vocabulary overrules the default of do_lower_case
	charsmap []byte
	pieces   *piece.Model      // nil unless the vocabulary is SentencePiece's
	marks    map[string]string // tokens of the class's template that have no role
	err      error
}

// newBuilder chooses the class. The advice says how to go on without it.
func (f *Folder) newBuilder(isByteLevel bool, advice string) (*builder, error) {
	name, err := f.chooseClass(isByteLevel)
	if err != nil {
		return nil, inFile(ConfigFile, fmt.Errorf("%w; %s", err, advice))
	}
	refusal := f.refuseUnsupported()
	if err := cmp.Or(f.config.Err, refusal); err != nil {
		return nil, inFile(ConfigFile, err)
	}
	b := &builder{Folder: f, marks: map[string]string{}}
	if !b.setClass(name) {
		return nil, b.refuseClass("is not supported", advice)
	}
	return b, nil
}

func (b *builder) setClass(name string) (ok bool) {
	b.name = name
	b.class, ok = classNamed(name)
	return ok
}

// refuseClass names the setting that chose the class.
func (b *builder) refuseClass(why, advice string) error {
	file, setting := ConfigFile, "tokenizer_class"
	if !b.config.Has(setting) {
		file = modelFile
	}
	if b.declaredClass() == "" {
		setting = "model_type"
	}
	return inFile(file, fmt.Errorf("%s: transformers takes the class %s, which %s; %s", setting, b.name, why, advice))
}

func (b *builder) failf(format string, args ...any) {
	b.err = cmp.Or(b.err, fmt.Errorf(format, args...))
}

func (b *builder) flag(name string, fallback bool) bool { return b.config.Get(name).FlagOr(fallback) }

// setDefaults fills in the roles that no file gives.
func (b *builder) setDefaults() {
	for name, t := range b.roles {
		if listed, ok := b.listedByText[t.Content]; ok && !t.isNone {
			b.roles[name] = listed
		}
	}
	for i, text := range strings.Fields(b.tokens) {
		switch role := spec.RoleNames()[i]; text {
		case "-":
		case "None":
			b.setDefault(role, token{isNone: true})
		default:
			b.setDefault(role, textToken(text))
		}
	}
}

func (b *builder) setDefault(role string, t token) {
	if _, ok := b.roles[role]; !ok {
		b.roles[role] = t
	}
}

// text returns the token of a role, such as cls, that the class cannot do without.
func (b *builder) text(role string) string {
	text := b.roles[role+"_token"].Content
	if text == "" {
		b.failf("%s_token: %s needs this token; give it, or remove the setting", role, b.name)
	}
	return text
}

// id takes a role or one of the marks.
func (b *builder) id(name string) uint32 {
	text, ok := b.marks[name]
	if !ok {
		text = b.text(name)
	}
	id, ok := b.vocab[text]
	if !ok {
		b.failf("%s needs the %s token %s, which is not in the vocabulary", b.name, name, spec.Quote(text))
	}
	return id
}

// build takes t as its file gives it, and the defaults as set.
func (b *builder) build(t *spec.Tokenizer) (*spec.Tokenizer, error) {
	b.t = t
	b.vocab = spec.Index(t.Model.Vocab)
	if b.prepare != nil && (!b.keepsFile || !b.hasFile) {
		t.Model = spec.Model{Type: t.Model.Type, Vocab: t.Model.Vocab, Merges: t.Model.Merges}
		t.Added, t.Normalizers, t.PreTokenizers = nil, nil, nil
		t.HasDecoder = true
		b.prepare(b)
	}
	b.add(b.toAdd(t.Added))
	if !b.hasFile && (b.config.Members["add_bos_token"] != nil || b.config.Members["add_eos_token"] != nil) {
		b.addEnds()
	}
	if b.finish != nil {
		b.finish(b)
	}
	if err := cmp.Or(b.config.Err, b.err); err != nil {
		return nil, inFile(ConfigFile, err)
	}
	return t, nil
}

// add is one call of Tokenizer.add_tokens, which numbers on from the highest added id.
func (b *builder) add(tokens []token) {
	next := len(b.t.Model.Vocab)
	byID := map[uint32]spec.AddedToken{}
	for _, a := range b.t.Added {
		b.vocab[a.Content] = a.ID
		byID[a.ID] = a
		next = max(next, int(a.ID)+1)
	}
	list := make([]spec.AddedToken, len(tokens))
	for i, t := range tokens {
		list[i] = t.AddedToken
	}
	numbered, err := spec.NumberAdded(list, b.vocab, next)
	b.err = cmp.Or(b.err, err)
	for _, a := range numbered {
		a.Special = a.Special || byID[a.ID].Special && byID[a.ID].Content == a.Content
		b.vocab[a.Content] = a.ID
		byID[a.ID] = a
	}
	b.t.Added = spec.SortedByID(byID)
}

// addEnds follows add_bos_token and add_eos_token, which transformers drops if there is a tokenizer.json.
func (b *builder) addEnds() { b.setEnds(false) }

func (b *builder) setEnds(bosByDefault bool) {
	end := func(role string, wanted bool) []uint32 {
		if setting := "add_" + role + "_token"; !b.hasFile && b.config.Members[setting] != nil {
			wanted = b.flag(setting, false)
		}
		if !wanted || b.roles[role+"_token"].Content == "" {
			return nil
		}
		return []uint32{b.id(role)}
	}
	b.t.PostProcessors = step.EachBetween(end("bos", bosByDefault), end("eos", false))
}

// template returns the step that sets a TemplateProcessing. A word is A, B or a name for id, and
// may end in a colon and a type id.
func template(single, pair string) func(*builder) {
	return func(b *builder) {
		items := func(words string) (items []spec.TemplateItem) {
			for word := range strings.FieldsSeq(words) {
				var item spec.TemplateItem
				name, typeID, ok := strings.Cut(word, ":")
				if ok {
					item.TypeID = uint32(typeID[0] - '0')
				}
				if name == "A" || name == "B" {
					item.Sequence = name[0]
				} else {
					item.IDs = []uint32{b.id(name)}
				}
				items = append(items, item)
			}
			return items
		}
		b.t.PostProcessors = []spec.PostProcessor{{Path: "post_processor", Type: "TemplateProcessing", Single: items(single), Pair: items(pair)}}
	}
}

// useUnknown makes unk_token that of a BPE or WordPiece model.
func (b *builder) useUnknown() {
	m := &b.t.Model
	m.UnkToken = b.text("unk")
	m.UnkID, m.HasUnk = b.vocab[m.UnkToken]
}

// stripBeforeMask has a mask_token that is only a text take the spaces before it.
func (b *builder) stripBeforeMask() {
	if mask := b.roles["mask_token"]; mask.isText {
		mask.LStrip = true
		b.roles["mask_token"] = mask
	}
}
