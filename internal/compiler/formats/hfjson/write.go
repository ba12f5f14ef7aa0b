package hfjson

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// members is a JSON object: names and values in turn.
type members []any

// Write returns t as a tokenizer.json. It warns where that format cannot say what t does.
func Write(t *spec.Tokenizer) (data []byte, warnings []string, err error) {
	w := writer{Tokenizer: t, names: map[uint32]string{}}
	for _, token := range t.Model.Vocab {
		w.names[token.ID] = token.Text
	}
	for _, a := range t.Added {
		w.names[a.ID] = a.Content
	}
	file := members{
		"version", "1.0", "truncation", w.truncation(), "padding", w.padding(), "added_tokens", each(t.Added, w.added),
		"normalizer", sequence("normalizers", each(t.Normalizers, w.normalizer), false),
		"pre_tokenizer", sequence("pretokenizers", each(t.PreTokenizers, preTokenizerJSON), false),
		"post_processor", sequence("processors", each(t.PostProcessors, w.postProcessor), false),
		"decoder", sequence("decoders", each(w.decoders(), decoderJSON), t.HasDecoder),
		"model", w.model(),
	}
	var out bytes.Buffer
	err = encode(jsontext.NewEncoder(&out, jsontext.WithIndent("  ")), file)
	return out.Bytes(), slices.Compact(w.warnings), err
}

func encode(e *jsontext.Encoder, value any) error {
	all := func(open jsontext.Token, values []any, end jsontext.Token) error {
		err := e.WriteToken(open)
		for i := 0; i < len(values) && err == nil; i++ {
			err = encode(e, values[i])
		}
		return cmp.Or(err, e.WriteToken(end))
	}
	switch v := value.(type) {
	case members:
		return all(jsontext.BeginObject, v, jsontext.EndObject)
	case []any:
		return all(jsontext.BeginArray, v, jsontext.EndArray)
	case jsontext.Value:
		return e.WriteValue(v)
	case string:
		return e.WriteToken(jsontext.String(v))
	case bool:
		return e.WriteToken(jsontext.Bool(v))
	case int:
		return e.WriteToken(jsontext.Int(int64(v)))
	case uint32:
		return e.WriteToken(jsontext.Uint(uint64(v)))
	}
	return e.WriteToken(jsontext.Null)
}

func each[T any](items []T, spell func(T) any) []any {
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = spell(item)
	}
	return values
}

// orNull returns null for a zero value.
func orNull[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}

func sequence(list string, steps []any, evenIfEmpty bool) any {
	switch {
	case len(steps) == 1:
		return steps[0]
	case len(steps) == 0 && !evenIfEmpty:
		return nil
	}
	return members{"type", "Sequence", list, steps}
}

type writer struct {
	*spec.Tokenizer
	names    map[uint32]string
	warnings []string
}

func (w *writer) warn(what string) {
	w.warnings = append(w.warnings, "a tokenizer.json cannot "+what)
}

func direction(left bool) string {
	if left {
		return "Left"
	}
	return "Right"
}

func (w *writer) truncation() any {
	c := w.Truncation
	if c == nil {
		return nil
	}
	return members{"direction", direction(c.Left), "max_length", c.MaxLength, "strategy", c.Strategy, "stride", c.Stride}
}

func (w *writer) padding() any {
	p := w.Padding
	if p == nil {
		return nil
	}
	var strategy any = "BatchLongest"
	if p.Fixed {
		strategy = members{"Fixed", p.Length}
	}
	return members{
		"strategy", strategy, "direction", direction(p.Left), "pad_to_multiple_of", orNull(p.MultipleOf),
		"pad_id", p.ID, "pad_type_id", p.TypeID, "pad_token", w.names[p.ID],
	}
}

func (w *writer) added(a spec.AddedToken) any {
	// The reference would normalize the token too, and then find it only after a space.
	if a.Verbatim && slices.ContainsFunc(w.Normalizers, func(n spec.Normalizer) bool { return n.Type == "Prepend" }) {
		a.Normalized = false
		w.warn("match user-defined symbols as SentencePiece does, so ids differ in a text that has one")
	}
	return members{
		"id", a.ID, "content", a.Content, "single_word", a.SingleWord, "lstrip", a.LStrip, "rstrip", a.RStrip,
		"normalized", a.Normalized, "special", a.Special,
	}
}

func patternJSON(p spec.Pattern) any {
	if p.Regex {
		return members{"Regex", p.Text}
	}
	return members{"String", p.Text}
}

func (w *writer) normalizer(n spec.Normalizer) any {
	m := members{"type", n.Type}
	switch n.Type {
	case "BertNormalizer":
		return append(m, "clean_text", n.CleanText, "handle_chinese_chars", n.ChineseChars, "strip_accents", n.StripAccents, "lowercase", n.Lowercase)
	case "Strip":
		return append(m, "strip_left", n.Left, "strip_right", n.Right)
	case "Replace":
		return append(m, "pattern", patternJSON(n.Pattern), "content", n.Content)
	case "Prepend":
		return append(m, "prepend", n.Content)
	case "SentencePiece":
		w.warn("normalize as SentencePiece does, so ids may differ at combining characters")
		fallthrough
	case "Precompiled":
		return members{"type", "Precompiled", "precompiled_charsmap", base64.StdEncoding.EncodeToString(n.Charsmap)}
	}
	return m
}

func byteLevelJSON(prefixSpace, trim, regex bool) any {
	return members{"type", "ByteLevel", "add_prefix_space", prefixSpace, "trim_offsets", trim, "use_regex", regex}
}

func preTokenizerJSON(p spec.PreTokenizer) any {
	m := members{"type", p.Type}
	switch p.Type {
	case "ByteLevel":
		return byteLevelJSON(p.AddPrefixSpace, true, p.UseRegex)
	case "Split":
		return append(m, "pattern", patternJSON(p.Pattern), "behavior", p.Behavior, "invert", p.Invert)
	case "Punctuation":
		return append(m, "behavior", p.Behavior)
	case "Metaspace":
		return append(m, "replacement", string(p.Char), "prepend_scheme", p.PrependScheme, "split", p.Split)
	case "CharDelimiterSplit":
		return append(m, "delimiter", string(p.Char))
	case "Digits":
		return append(m, "individual_digits", p.IndividualDigits)
	case "FixedLength":
		return append(m, "length", p.Length)
	}
	return m
}

func (w *writer) postProcessor(p spec.PostProcessor) any {
	m := members{"type", p.Type}
	switch p.Type {
	case "ByteLevel":
		return byteLevelJSON(p.AddPrefixSpace, p.TrimOffsets, true)
	case "RobertaProcessing":
		m = append(m, "trim_offsets", p.TrimOffsets, "add_prefix_space", p.AddPrefixSpace)
		fallthrough
	case "BertProcessing":
		cls, sep := p.Single[0].IDs[0], p.Single[2].IDs[0]
		return append(m, "sep", []any{w.names[sep], sep}, "cls", []any{w.names[cls], cls})
	}
	specials := map[string][]uint32{}
	item := func(i spec.TemplateItem) any {
		if i.Sequence != 0 {
			return members{"Sequence", members{"id", string(i.Sequence), "type_id", i.TypeID}}
		}
		var name string
		for _, id := range i.IDs {
			name += w.names[id]
		}
		for ids, taken := specials[name]; taken && !slices.Equal(ids, i.IDs); ids, taken = specials[name] {
			name += "'"
		}
		specials[name] = i.IDs
		return members{"SpecialToken", members{"id", name, "type_id", i.TypeID}}
	}
	m = append(m, "single", each(p.Single, item), "pair", each(p.Pair, item))
	var list members
	for _, name := range slices.Sorted(maps.Keys(specials)) {
		ids := specials[name]
		list = append(list, name, members{"id", name, "ids", each(ids, func(id uint32) any { return id }), "tokens", each(ids, w.name)})
	}
	return append(m, "special_tokens", list)
}

func (w *writer) name(id uint32) any { return w.names[id] }

// decoders spells SentencePiece's decoding as steps that equal it on the ids of any text.
func (w *writer) decoders() []spec.Decoder {
	if len(w.Decoders) != 1 || w.Decoders[0].Type != "SentencePiece" {
		return w.Decoders
	}
	how := w.Decoders[0].Pieces
	if how.Denormalizer != "" {
		w.warn("apply SentencePiece's denormalizer, so decoded text differs")
	}
	return step.MarkerDecoder(how.Unmarks)
}

func decoderJSON(d spec.Decoder) any {
	m := members{"type", d.Type}
	switch d.Type {
	case "ByteLevel":
		return byteLevelJSON(true, true, true)
	case "BPEDecoder":
		return append(m, "suffix", d.Affix)
	case "WordPiece":
		return append(m, "prefix", d.Affix, "cleanup", d.Cleanup)
	case "Metaspace":
		return append(m, "replacement", string(d.Char), "prepend_scheme", d.PrependScheme, "split", true)
	case "CTC":
		return append(m, "pad_token", d.PadToken, "word_delimiter_token", d.WordDelimiter, "cleanup", d.Cleanup)
	case "Replace":
		return append(m, "pattern", patternJSON(d.Pattern), "content", d.Content)
	case "Strip":
		return append(m, "content", d.Content, "start", d.Start, "stop", d.Stop)
	}
	return m
}

func (w *writer) model() any {
	m := &w.Model
	out := members{"type", m.Type}
	if len(w.Controls) > 0 {
		out = append(out, controlsMember, each(w.Controls, func(text string) any { return text }))
	}
	switch m.Type {
	case "Unigram":
		return append(out, w.unigram()...)
	case "WordLevel":
		return append(out, "unk_token", m.UnkToken, "vocab", w.vocab())
	case "WordPiece":
		return append(out, "unk_token", m.UnkToken, "continuing_subword_prefix", m.Prefix, "max_input_chars_per_word", m.MaxWordChars, "vocab", w.vocab())
	}
	texts := make(map[uint32]string, len(m.Vocab))
	for _, t := range m.Vocab {
		texts[t.ID] = t.Text
	}
	return append(out, "dropout", nil, "unk_token", orNull(m.UnkToken), "continuing_subword_prefix", orNull(m.Prefix),
		"end_of_word_suffix", orNull(m.Suffix), "fuse_unk", m.FuseUnk, "byte_fallback", m.ByteFallback, "ignore_merges", m.IgnoreMerges,
		"vocab", w.vocab(), "merges", each(m.Merges, func(g spec.Merge) any { return []any{texts[g.Left], texts[g.Right]} }))
}

// vocab takes in the added tokens if the reference would give them other ids outside it.
func (w *writer) vocab() (out members) {
	tokens, vocab := slices.Clone(w.Model.Vocab), spec.Index(w.Model.Vocab)
	numbered, _ := spec.NumberAdded(w.Added, vocab, len(tokens))
	if !slices.Equal(numbered, w.Added) {
		for _, a := range w.Added {
			if _, ok := vocab[a.Content]; !ok {
				tokens = append(tokens, spec.Token{Text: a.Content, ID: a.ID})
			}
		}
		slices.SortFunc(tokens, spec.ByID)
	}
	for _, t := range tokens {
		out = append(out, t.Text, t.ID)
	}
	return out
}

func (w *writer) unigram() members {
	m := &w.Model
	least := 0.0
	for _, t := range m.Vocab {
		if !t.Hidden {
			least = min(least, t.Score)
		}
	}
	if m.Narrow {
		w.warn("round scores as SentencePiece does, so ids may differ where two ways to split a word score almost the same")
	}
	if slices.ContainsFunc(m.Vocab, func(t spec.Token) bool { return t.Hidden }) {
		w.warn("keep a Unigram model from its own special tokens, so ids may differ in a text that spells one")
	}
	var unknown any
	if m.HasUnk {
		unknown = m.UnkID
	}
	return members{"unk_id", unknown, "byte_fallback", m.ByteFallback, "vocab", each(m.Vocab, func(t spec.Token) any {
		if t.Hidden {
			t.Score = least
		}
		return []any{t.Text, jsontext.Value(spellScore(t.Score))}
	})}
}
