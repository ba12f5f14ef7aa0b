package gguf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/format"
)

func (g *metadata) listedBPE(t *spec.Tokenizer, roles map[string][]uint32) error {
	const path = keyPrefix + "pre"
	name := g.text("pre")
	if g.text("model") == "gemma4" {
		name = "gemma4"
	} else if name == "" {
		// llama.cpp goes on with a pattern that few models were trained with.
		return cmp.Or(g.err, errors.New(path+": missing, so the file does not say how text is split; convert the model again, or use its tokenizer.json"))
	}
	i := slices.IndexFunc(preTokenizers, func(p preTokenizer) bool { return slices.Contains(strings.Fields(p.names), name) })
	if i < 0 {
		return fmt.Errorf("%s: unknown pre-tokenizer %s; use a later tokgen, or the model's tokenizer.json", path, spec.Quote(name))
	}
	pre := preTokenizers[i]
	t.Model = spec.Model{Type: "BPE", Vocab: g.Tokens, Merges: g.listedMerges(), IgnoreMerges: pre.flags&wholeWords != 0}
	if len(t.Model.Merges) == 0 {
		return cmp.Or(g.err, errors.New(keyPrefix+"merges: missing; use the model's tokenizer.json"))
	}
	g.prepare(t, name, pre.flags&marksSpaces != 0)
	for _, pattern := range pre.patterns {
		t.PreTokenizers = append(t.PreTokenizers, spec.Isolate(path, Pattern(pattern)))
	}
	t.PreTokenizers = append(t.PreTokenizers, g.markWords(name)...)
	if pre.flags&notBytes == 0 {
		g.spellBytes(t)
	} else {
		t.Decoders = step.MarkerDecoder(false)
		if name != "soprano" {
			t.Model.ByteFallback = true
		} else if unknown := roles["unknown"]; unknown != nil {
			t.Model.SetUnknown(g.Tokens[unknown[0]])
		}
	}
	if name == "gemma4" || name == "granite-embed-multi-311m" {
		delete(g.values, keyPrefix+"add_bos_token")
		pre.flags |= addsBOS
	}
	g.template(t, roles, pre.flags&addsBOS != 0, false)
	return nil
}

// listedMerges keeps the first of a repeated pair.
func (g *metadata) listedMerges() (merges []spec.Merge) {
	list, _ := g.get("merges", true, true)
	ids := spec.Index(g.Tokens)
	seen := make(map[spec.Merge]bool, list.count)
	for i, text := range list.texts() {
		_, first := utf8.DecodeRuneInString(text)
		left, right, _ := strings.Cut(text[first:], " ")
		left = text[:first] + left
		m, err := spec.Resolve(ids, left, right, left+right)
		if err != nil {
			g.failf("%smerges[%d]: %w", keyPrefix, i, err)
		} else if !seen[m] {
			merges = append(merges, m)
			seen[m] = true
		}
	}
	return merges
}

// prepare adds what comes before the patterns.
func (g *metadata) prepare(t *spec.Tokenizer, name string, marks bool) {
	switch name {
	case "raon":
		t.Normalizers = []spec.Normalizer{{Type: "NFC"}}
	case "soprano":
		t.Normalizers = []spec.Normalizer{step.ReplaceMatches(`\s+`, " "), {Type: "Lowercase"}}
	case "nemotron-3.5-embed":
		t.Normalizers = []spec.Normalizer{step.ReplaceText("[\u200C", "["), step.ReplaceText("<\u200C", "<")}
	}
	if g.text("model") == "whitespace" {
		t.PreTokenizers = []spec.PreTokenizer{{Type: "WhitespaceSplit"}}
		if g.flag("normalizer.lowercase", name != "whitespace") {
			t.Normalizers = append(t.Normalizers, spec.Normalizer{Type: "Lowercase"})
		}
	}
	if g.markWords(name) != nil {
		t.Normalizers = append(t.Normalizers, step.Prepend(step.Marker), step.ReplaceMatches(`\A▁(?=[\n ▁])`, ""), step.ReplaceMatches(`(?<=\n)(?=[^\n ▁])`, step.Marker))
	}
	if marks {
		t.Normalizers = append(t.Normalizers, step.ReplaceText(" ", step.Marker))
		if g.text("metaspace_prepend_scheme") == "first" {
			t.PreTokenizers = append(t.PreTokenizers, metaspace("first"))
		}
	}
}

// markWords returns the step that starts a piece at each marker, if the model has it.
func (g *metadata) markWords(name string) []spec.PreTokenizer {
	if scheme := g.text("metaspace_prepend_scheme"); scheme == "always" || scheme == "" && name == "mmbert" {
		return []spec.PreTokenizer{spec.Isolate("pre_tokenizer", `▁[^▁]*`)}
	}
	return nil
}

// spellBytes finishes a byte-level model.
func (g *metadata) spellBytes(t *spec.Tokenizer) {
	// llama.cpp drops a byte that is no token too, but does not merge its neighbours.
	ids := spec.Index(g.Tokens)
	var missing strings.Builder
	for b := range byte(0x80) {
		if _, ok := ids[string(format.ByteChar(b))]; !ok {
			fmt.Fprintf(&missing, `\x%02X`, b)
		}
	}
	if missing.Len() > 0 {
		t.PreTokenizers = append(t.PreTokenizers, spec.Isolate("pre_tokenizer", "["+missing.String()+"]"))
	}
	t.PreTokenizers = append(t.PreTokenizers, spec.PreTokenizer{Type: "ByteLevel"})
	t.Decoders = step.ByteLevelDecoder()

	// As in the tokenizer.json that the file was made from, an added token is not the model's own.
	outside := map[uint32]bool{}
	for _, a := range t.Added {
		outside[a.ID] = utf8.RuneCountInString(a.Content) > 1
	}
	for _, m := range t.Model.Merges {
		delete(outside, m.Left)
		delete(outside, m.Right)
		delete(outside, m.Result)
	}
	t.Model.Vocab = slices.DeleteFunc(slices.Clone(g.Tokens), func(token spec.Token) bool { return outside[token.ID] })
}
