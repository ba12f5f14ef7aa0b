// Package gguf reads the tokenizer in a GGUF file's metadata, so that it gives llama.cpp's ids.
package gguf

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/piece"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

const separator = "seperator" //nolint:misspell // as in the format

// roleKeys has the keys for RoleNames.
var roleKeys = []string{"bos", "eos", "padding", "unknown", "cls", separator, "mask"}

// models has, for each of llama.cpp's tokenizers, its default ids for roleKeys and its reader.
var models = map[string]struct {
	ids  [7]int
	read func(*metadata, *spec.Tokenizer, map[string][]uint32) error
}{
	"llama":      {[7]int{1, 2, -1, 0, -1, -1, -1}, (*metadata).scoredBPE},
	"bert":       {[7]int{101, -1, 0, 100, -1, 102, 103}, (*metadata).wordPiece},
	"t5":         {[7]int{-1, 1, 0, 2, -1, -1, -1}, (*metadata).unigram},
	"gpt2":       {[7]int{-1, -1, -1, -1, -1, -1, -1}, (*metadata).listedBPE},
	"gemma4":     {[7]int{-1, -1, -1, -1, -1, -1, -1}, (*metadata).listedBPE},
	"whitespace": {[7]int{-1, -1, -1, -1, -1, -1, -1}, (*metadata).listedBPE},
}

// Parse reads a GGUF file as the tokenizer that gives llama.cpp's ids.
func Parse(data []byte) (*spec.Tokenizer, error) {
	g := &metadata{reader: reader{data: data}}
	g.values = g.entries()
	if g.err != nil {
		return nil, g.err
	}
	name := g.text("model")
	model, known := models[name]
	g.readPieces()
	switch {
	case g.err != nil:
		return nil, g.err
	case len(g.Tokens) == 0:
		return nil, errors.New("the GGUF file has no tokenizer; of a model in several files, give the first")
	case !known:
		return nil, fmt.Errorf("%smodel: %s is not supported; supported: %s", keyPrefix, spec.Quote(name), strings.Join(slices.Sorted(maps.Keys(models)), ", "))
	}
	t := &spec.Tokenizer{HasDecoder: true, Settings: spec.Settings{Tokens: map[string]string{}}}
	roles := map[string][]uint32{}
	for i, key := range roleKeys {
		roles[key] = g.ids(key, model.ids[i])
	}
	stops := g.markControls(roles["eos"])
	t.Added = g.addedTokens()
	if err := cmp.Or(model.read(g, t, roles), g.err); err != nil {
		return nil, err
	}
	for i, key := range roleKeys {
		for _, id := range roles[key] {
			t.Settings.Tokens[spec.RoleNames()[i]] = g.Tokens[id].Text
		}
	}
	t.Settings.Stops = stops
	templates := map[string]spec.Template{}
	for name, key := range map[string]string{"default": "tokenizer.chat_template", "tool_use": "tokenizer.chat_template.tool_use"} {
		if text := g.text("." + key); text != "" {
			templates[name] = spec.Template{Origin: key, Text: strings.ToValidUTF8(text, "\uFFFD")}
		}
	}
	t.Settings.SetTemplates(templates)
	return t, g.err
}

func (g *metadata) readPieces() {
	texts, _ := g.get("tokens", true, true)
	scores, hasScores := g.get("scores", false, true)
	kinds, hasKinds := g.get("token_type", false, true)
	if hasScores && scores.count < texts.count || hasKinds && kinds.count < texts.count {
		g.failf("%stokens: some have no score or no type", keyPrefix)
	}
	for id, text := range texts.texts() {
		kind := piece.Normal
		if hasKinds {
			kind = piece.Kind(kinds.number(id))
		}
		if text == "" {
			text = fmt.Sprintf("[EMPTY_%d]", id)
		}
		g.Add(text, float32(scores.number(id)), kind)
	}
	g.err = cmp.Or(g.err, g.Check())
}
