// Package hfjson reads and writes the tokenizer.json of Hugging Face tokenizers.
package hfjson

import (
	"cmp"
	"math"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// controlsMember is tokgen's own member of the model, where the reference passes over what it does
// not know. It lists control tokens that nothing else in the file shows to be so. To mark them
// special instead would drop them from text that is decoded without special tokens.
const controlsMember = "control_tokens"

// Is reports whether root is that of a tokenizer.json.
func Is(root jsondoc.Object) bool { return root.Get("model").Raw.Kind() == '{' }

// Read reads a tokenizer.json. A fault is left in root's report.
func Read(root jsondoc.Object) *spec.Tokenizer {
	if version := root.Get("version"); version.Raw != nil && version.Text() != "1.0" {
		version.Want(`"1.0"`)
	}
	t := &spec.Tokenizer{
		Normalizers:    normalizers.read(root.Get("normalizer")),
		PreTokenizers:  preTokenizers.read(root.Get("pre_tokenizer")),
		PostProcessors: postProcessors.read(root.Get("post_processor")),
		Decoders:       decoders.read(root.Get("decoder")),
		HasDecoder:     root.Has("decoder"),
		Truncation:     jsondoc.Optional(root.Get("truncation"), readTruncation, nil),
		Padding:        jsondoc.Optional(root.Get("padding"), readPadding, nil),
	}
	var vocab spec.Vocabulary
	model := root.Get("model").Object()
	t.Model, vocab = readModel(model)
	if model.Has(controlsMember) {
		for n := range model.Get(controlsMember).Items() {
			t.Controls = append(t.Controls, n.Text())
		}
	}
	if root.Has("added_tokens") {
		t.Added = readAdded(root.Get("added_tokens"), vocab, len(t.Model.Vocab))
	}
	return t
}

func readAdded(list jsondoc.Node, vocab spec.Vocabulary, size int) []spec.AddedToken {
	var tokens []spec.AddedToken
	for n := range list.Items() {
		o := n.Object()
		o.Get("id").UpTo(math.MaxUint32)
		tokens = append(tokens, spec.AddedToken{
			Path:       n.Path,
			Content:    o.Get("content").Text(),
			Special:    o.Get("special").Flag(),
			Normalized: o.Get("normalized").Flag(),
			SingleWord: o.Get("single_word").Flag(),
			LStrip:     o.Get("lstrip").Flag(),
			RStrip:     o.Get("rstrip").Flag(),
		})
	}
	tokens, err := spec.NumberAdded(tokens, vocab, size)
	list.Err = cmp.Or(list.Err, err)
	return tokens
}

func isLeft(direction jsondoc.Node) bool { return direction.OneOf("Left", "Right") == "Left" }

func readTruncation(n jsondoc.Node) *spec.Truncation {
	o := n.Object()
	return &spec.Truncation{
		MaxLength: o.Get("max_length").Count(),
		Stride:    o.Get("stride").Count(),
		Strategy:  o.Get("strategy").OneOf("LongestFirst", "OnlyFirst", "OnlySecond"),
		Left:      jsondoc.Optional(o.Get("direction"), isLeft, false),
	}
}

func readPadding(n jsondoc.Node) *spec.Padding {
	o := n.Object()
	length := func(n jsondoc.Node) int { return int(n.UpTo(spec.MaxPadding)) }
	p := &spec.Padding{
		MultipleOf: jsondoc.Optional(o.Get("pad_to_multiple_of"), length, 0),
		Left:       isLeft(o.Get("direction")),
		ID:         o.Get("pad_id").ID(),
		TypeID:     o.Get("pad_type_id").UpTo(math.MaxUint32),
	}
	if strategy := o.Get("strategy"); strategy.Raw.Kind() == '{' {
		_, value := strategy.Variant("Fixed")
		p.Fixed, p.Length = true, length(value)
	} else if strategy.Raw.Kind() != '"' || strategy.Text() != "BatchLongest" {
		strategy.Want(`"BatchLongest" or {"Fixed": N}`)
	}
	return p
}
