package train

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/hfjson"
	"github.com/tokgen/tokgen/internal/compiler/formats/tiktoken"
	"github.com/tokgen/tokgen/internal/compiler/source"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/host/terminal"
)

// maxToken is the longest token that a source may have, in bytes.
const maxToken = 1<<16 - 1

// setBase reads Like as the tokenizer.json that it converts to, since the result will be one.
func (j *job) setBase() error {
	if j.Like == "" {
		j.Tokenizer = &spec.Tokenizer{
			PreTokenizers: []spec.PreTokenizer{spec.Isolate("pre_tokenizer", tiktoken.O200kPattern), {Type: "ByteLevel"}},
			Model:         spec.Model{Type: "BPE"},
			Decoders:      []spec.Decoder{{Type: "ByteLevel"}}, HasDecoder: true,
		}
		return nil
	}
	if err := j.readLike(); err != nil {
		return fmt.Errorf("%s: %w", j.Like, err)
	}
	return nil
}

func (j *job) readLike() error {
	log := j.Log
	if log == nil {
		log = io.Discard
	}
	src, err := source.Read(j.ctx, j.Like, log)
	if err != nil {
		return err
	}
	source.KnowRanks(&src)
	if j.Tokenizer, err = src.Parse(); err != nil {
		return err
	}
	terminal.Warn(log, j.Warnings)
	data, warnings, err := hfjson.Write(j.Tokenizer)
	if err != nil || len(warnings) == 0 {
		return err
	}
	if j.Extend > 0 {
		terminal.Warn(log, warnings)
	}
	j.Tokenizer, err = formats.Parse(data)
	return err
}

func (j *job) isByteLevel() bool {
	return slices.ContainsFunc(j.PreTokenizers, func(p spec.PreTokenizer) bool { return p.Type == "ByteLevel" }) ||
		slices.ContainsFunc(j.Normalizers, func(n spec.Normalizer) bool { return n.Type == "ByteLevel" })
}

// A vocabulary numbers texts as they come.
type vocabulary struct {
	tokens []spec.Token
	ids    map[string]uint32
	next   uint32
}

// add returns a text's id, and whether it is new.
func (v *vocabulary) add(text string) (uint32, bool) {
	if id, ok := v.ids[text]; ok {
		return id, false
	}
	v.tokens, v.ids[text] = append(v.tokens, spec.Token{Text: text, ID: v.next}), v.next
	v.next++
	return v.next - 1, true
}

// reserve starts a vocabulary with the special tokens and all else that the pipeline names, and
// gives the pipeline their new ids.
func (j *job) reserve() *vocabulary {
	v, names := &vocabulary{ids: map[string]uint32{}}, map[uint32]string{}
	for _, t := range j.Model.Vocab {
		names[t.ID] = t.Text
	}
	var special []spec.AddedToken
	for _, a := range j.Added {
		names[a.ID] = a.Content
		if a.Special {
			a.ID, _ = v.add(a.Content)
			special = append(special, a)
		}
	}
	for _, text := range j.Special {
		if id, isNew := v.add(text); isNew {
			special = append(special, spec.AddedToken{ID: id, Content: text, Special: true})
		}
	}
	renumber := func(id *uint32) { *id, _ = v.add(cmp.Or(names[*id], fmt.Sprintf("<%d>", *id))) }
	for _, p := range j.PostProcessors {
		for _, items := range [][]spec.TemplateItem{p.Single, p.Pair} {
			for i := range items {
				items[i].IDs = slices.Clone(items[i].IDs)
				for k := range items[i].IDs {
					renumber(&items[i].IDs[k])
				}
			}
		}
	}
	if j.Padding != nil {
		renumber(&j.Padding.ID)
	}
	if m := &j.Model; m.UnkToken != "" {
		m.UnkID, _ = v.add(m.UnkToken)
	} else if m.HasUnk {
		renumber(&m.UnkID)
	}
	for b := 0; j.Model.ByteFallback && b < 256; b++ {
		v.add(fmt.Sprintf("<0x%02X>", b))
	}
	j.Added = special
	j.Model.Vocab, j.Model.Merges = nil, nil
	return v
}
