package train

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/hfjson"
	"github.com/tokgen/tokgen/internal/compiler/formats/tiktoken"
	"github.com/tokgen/tokgen/internal/compiler/plan"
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
	src.NoChat = true // a template is only copied, so it need not be one that tokgen can run
	like, err := src.Parse()
	if err != nil {
		return err
	}
	terminal.Warn(log, like.Warnings)
	if err := plan.Configure(like); err != nil {
		return err
	}
	// What makes these control tokens, a template or their place outside the vocabulary, is not in the result.
	if like.Controls, err = plan.OrdinaryControls(like); err != nil {
		return err
	}
	j.Tokenizer = like
	j.beside = src.Beside
	data, inexact, err := hfjson.Write(like)
	switch {
	case err != nil || len(inexact) == 0:
		return err
	case j.Extend > 0:
		return fmt.Errorf("-extend cannot keep its ids: %s; extend the model's own tokenizer.json", inexact[0])
	}
	// A new vocabulary has no ids to keep, and learns from the very pipeline that is written.
	if j.Tokenizer, err = formats.Parse(data); err != nil {
		return err
	}
	j.Settings = like.Settings
	return nil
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

// reserve starts a vocabulary with the control tokens and all else that the pipeline or the
// settings name, and gives those their new ids.
func (j *job) reserve() *vocabulary {
	v, names := &vocabulary{ids: map[string]uint32{}}, map[uint32]string{}
	for _, t := range j.Model.Vocab {
		names[t.ID] = t.Text
	}
	keeps := map[string]bool{}
	roles := slices.Sorted(maps.Values(j.Settings.Tokens))
	for _, text := range slices.Concat(j.Controls, roles) {
		keeps[text] = true
	}
	var added []spec.AddedToken
	for _, a := range j.Added {
		names[a.ID] = a.Content
		if a.Special || keeps[a.Content] || slices.Contains(j.Settings.Stops, a.ID) {
			a.ID, _ = v.add(a.Content)
			added = append(added, a)
		}
	}
	for _, text := range j.Special {
		if id, isNew := v.add(text); isNew {
			added = append(added, spec.AddedToken{ID: id, Content: text, Special: true})
		} else {
			added[id].Special = true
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
	j.reserveSettings(v, roles, names)
	j.Added = added
	j.Model.Vocab, j.Model.Merges = nil, nil
	return v
}

// reserveSettings gives each role and stop a place in v, even one that is an ordinary token.
func (j *job) reserveSettings(v *vocabulary, roles []string, names map[uint32]string) {
	for _, text := range roles {
		if text != "" {
			v.add(text)
		}
	}
	var stops []uint32
	for _, old := range j.Settings.Stops {
		if text, ok := names[old]; ok {
			id, _ := v.add(text)
			stops = append(stops, id)
		}
	}
	j.Settings.Stops = stops
	reserved := map[uint32]uint32{}
	for old, text := range names {
		if id, ok := v.ids[text]; ok {
			reserved[old] = id
		}
	}
	j.renumber = func(old uint32) (uint32, bool) {
		id, ok := reserved[old]
		return id, ok
	}
}
