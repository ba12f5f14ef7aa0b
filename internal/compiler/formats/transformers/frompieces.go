package transformers

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/derive"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/piece"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

const nameTheModel = "for the ids of the sentencepiece library, add -file-ids"

// FromPieces converts a SentencePiece model as transformers does, which keeps little but its vocabulary.
func (f *Folder) FromPieces(p *piece.Model) (*spec.Tokenizer, error) {
	b, err := f.newBuilder(false, nameTheModel)
	if err != nil {
		return nil, err
	}
	if b.name != backend && (b.renumber == nil || b.keepsFile) {
		return nil, b.refuseClass("is not supported without a tokenizer.json", getTheJSON+"; or, "+nameTheModel)
	}
	b.pieces, b.charsmap = p, p.Charsmap
	b.t = &spec.Tokenizer{Model: spec.Model{Type: "Unigram", Vocab: slices.Clone(p.Tokens)}, HasDecoder: true}
	m := &b.t.Model
	if b.model == "BPE" || b.name == backend && p.IsBPE {
		m.Type = "BPE"
	}
	f.additional = listOf()
	for id, kind := range p.Kinds {
		if kind == piece.Control || kind == piece.User && b.model == "BPE" {
			f.additional.tokens = append(f.additional.tokens, token{AddedToken: p.Added(id), normalizedIsSet: true})
		}
	}
	b.setDefaults()
	if b.name == backend {
		err = b.convertPieces()
	} else {
		b.renumber(b)
		if m.Type == "BPE" {
			m.Merges, err = everySplit(m.Vocab)
		}
	}
	if err != nil {
		return nil, err
	}
	if len(m.Vocab) > spec.MaxID {
		return nil, fmt.Errorf("the vocabulary has more than the limit of %d tokens", spec.MaxID)
	}
	for id := range m.Vocab {
		m.Vocab[id].ID = uint32(id)
		if m.Type == "BPE" {
			m.Vocab[id].Score = 0
		}
	}
	return b.build(b.t)
}

// everySplit returns a merge for each way to cut a token into two others, in the tokens' order.
func everySplit(tokens []spec.Token) (merges []spec.Merge, err error) {
	if derive.Work(tokens) > derive.MaxWork {
		return nil, derive.ErrWork
	}
	vocab := spec.Index(tokens)
	for _, t := range tokens {
		for cut := range t.Text {
			left, hasLeft := vocab[t.Text[:cut]]
			right, hasRight := vocab[t.Text[cut:]]
			if hasLeft && hasRight {
				merges = append(merges, spec.Merge{Left: left, Right: right, Result: t.ID})
			}
		}
		if len(merges) > spec.MaxMerges {
			return nil, fmt.Errorf("the tokens give more than the limit of %d merges", spec.MaxMerges)
		}
	}
	return merges, nil
}

func sameNumbers(*builder) {}

// pieceFor returns the role's token as an entry of a Unigram vocabulary.
func (b *builder) pieceFor(role string) spec.Token { return spec.Token{Text: b.text(role)} }

func t5Numbers(b *builder) {
	for _, t := range slices.Backward(b.sentinels()) {
		b.t.Model.Vocab = append(b.t.Model.Vocab, spec.Token{Text: t.Content})
	}
}

// replaceFirstPieces puts others in place of the first few, and the mask last, as fairseq did.
func (b *builder) replaceFirstPieces(n int, first ...spec.Token) {
	rest := b.t.Model.Vocab[min(n, len(b.t.Model.Vocab)):]
	b.t.Model.Vocab = slices.Concat(first, rest, []spec.Token{b.pieceFor("mask")})
}

func xlmRobertaNumbers(b *builder) {
	b.replaceFirstPieces(3, b.pieceFor("bos"), b.pieceFor("pad"), b.pieceFor("eos"), b.pieceFor("unk"))
}

func camembertNumbers(b *builder) {
	b.replaceFirstPieces(1, spec.Token{Text: "<s>NOTUSED"}, b.pieceFor("pad"), spec.Token{Text: "</s>NOTUSED"}, b.pieceFor("unk"),
		spec.Token{Text: "<unk>NOTUSED", Score: -100})
}

// convertPieces is the conversion of the backend, which follows the model's own settings.
func (b *builder) convertPieces() (err error) {
	p, m := b.pieces, &b.t.Model
	ids := spec.Index(p.Tokens)
	unknown := p.Tokens[slices.Index(p.Kinds, piece.Unknown)]
	b.setDefault("unk_token", textToken(unknown.Text))
	for _, role := range []string{"bos_token", "eos_token"} {
		if _, ok := ids[p.Roles[role]]; ok {
			b.setDefault(role, textToken(p.Roles[role]))
		}
	}
	if p.IsBPE {
		if err := b.renamePieces(ids); err != nil {
			return err
		}
	}
	var normal []spec.Token
	var own []string
	for id, kind := range p.Kinds {
		switch kind {
		case piece.Normal:
			normal = append(normal, m.Vocab[id])
		case piece.User:
			own = append(own, m.Vocab[id].Text)
		default:
		}
	}
	m.FuseUnk, m.ByteFallback = true, p.ByteFallback
	m.SetUnknown(unknown)
	if p.IsBPE {
		m.UnkID, m.HasUnk = spec.Index(m.Vocab)[unknown.Text]
		m.IgnoreMerges = len(own) > 0
		slices.SortStableFunc(normal, func(a, b spec.Token) int { return cmp.Compare(b.Score, a.Score) })
		m.Merges, err = everySplit(normal)
	}
	if p.Dummy {
		for id, t := range b.listed {
			t.Normalized, t.normalizedIsSet = false, true
			b.listed[id] = t
		}
	}
	b.convertSpacing(own)
	return err
}

// renamePieces gives placeholders the texts that the settings list for their ids.
func (b *builder) renamePieces(ids spec.Vocabulary) error {
	vocab := b.t.Model.Vocab
	for id, t := range b.listed {
		holder, isHeld := ids[t.Content]
		_, holderIsListed := b.listed[holder]
		if int64(id) < int64(len(vocab)) && (!isHeld || holderIsListed) {
			vocab[id].Text = t.Content
		}
	}
	renamed := spec.Index(vocab)
	if _, hasEmpty := renamed[""]; hasEmpty || len(renamed) < len(vocab) {
		return inFile(ConfigFile, errors.New("added_tokens_decoder: it gives two pieces one text, or one none, which is not supported; "+nameTheModel))
	}
	return nil
}

// convertSpacing takes the texts of the user-defined symbols.
func (b *builder) convertSpacing(own []string) {
	p, t := b.pieces, b.t
	legacy := b.config.Members["legacy"] == nil || b.flag("legacy", false)
	t.Normalizers = b.precompiled()
	if p.Squeeze {
		t.Normalizers = append(t.Normalizers, step.ReplaceMatches(`\A +| +\z`, ""), step.ReplaceMatches(" {2,}", " "))
	}
	if p.Marks {
		t.Normalizers = append(t.Normalizers, step.ReplaceText(" ", step.Marker))
	}
	switch {
	case p.Dummy && legacy:
		t.Normalizers = append(t.Normalizers, step.ReplaceMatches(`\A▁`, "▁▁"))
		t.PreTokenizers = []spec.PreTokenizer{metaspace("always", false)}
	case p.Dummy:
		t.PreTokenizers = []spec.PreTokenizer{metaspace("first", false)}
	}
	if len(own) > 0 {
		slices.SortStableFunc(own, func(a, b string) int { return len(b) - len(a) })
		for i, text := range own {
			own[i] = regexp.QuoteMeta(text)
		}
		t.PreTokenizers = append(t.PreTokenizers, spec.Isolate("user_defined_symbols", strings.Join(own, "|")))
	}
	t.Decoders = slices.DeleteFunc(step.MarkerDecoder(p.Dummy), func(d spec.Decoder) bool { return d.Type == "ByteFallback" && !p.ByteFallback })
}
