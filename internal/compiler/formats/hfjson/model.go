package hfjson

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

func readModel(o jsondoc.Object) (spec.Model, spec.Vocabulary) {
	m := spec.Model{Type: modelType(o)}
	if m.Type == "Unigram" {
		vocab := readUnigram(o, &m)
		return m, vocab
	}
	var vocab spec.Vocabulary
	m.Vocab, vocab = ReadVocab(o.Get("vocab"))
	switch m.Type {
	case "BPE":
		readBPE(o, &m, vocab)
	case "WordPiece":
		m.Prefix = o.Get("continuing_subword_prefix").Text()
		m.MaxWordChars = o.Get("max_input_chars_per_word").Count()
	}
	if unk := o.Get("unk_token"); m.Type != "BPE" || !unk.Null() {
		m.UnkToken = unk.Text()
		m.UnkID, m.HasUnk = vocab[m.UnkToken]
	}
	return m, vocab
}

// modelType returns the declared type, or else the first that the reference would find
// all the members for.
func modelType(o jsondoc.Object) string {
	switch {
	case o.Has("type"):
		return knownType(o, "model", []string{"BPE", "Unigram", "WordLevel", "WordPiece"})
	case o.Get("vocab").Raw.Kind() == '[':
		return "Unigram"
	case o.Has("merges"):
		return "BPE"
	case o.Has("unk_token", "continuing_subword_prefix", "max_input_chars_per_word"):
		return "WordPiece"
	case o.Has("unk_token"):
		return "WordLevel"
	}
	o.Get("type").Failf("missing, and the other members fit no kind of model")
	return ""
}

// ReadVocab reads an object that gives an id for each text, and returns its tokens in order of id.
func ReadVocab(n jsondoc.Node) ([]spec.Token, spec.Vocabulary) {
	tokens := make([]spec.Token, 0, min(bytes.Count(n.Raw, []byte(`":`)), spec.MaxID))
	for text, raw := range n.RawMembers(spec.MaxID + 1) {
		id, err := strconv.ParseUint(string(raw), 10, 32)
		if err != nil || id > spec.MaxID {
			n.Entry(text, raw).Want(fmt.Sprintf("an id from 0 to %d", spec.MaxID))
		}
		if len(text) > spec.MaxTokenBytes {
			n.Failf("%s", spec.TooLong(text))
		}
		tokens = append(tokens, spec.Token{Text: text, ID: uint32(id)})
	}
	vocab := spec.Index(tokens)
	if len(vocab) < len(tokens) { // a repeated name keeps its last id
		tokens = slices.DeleteFunc(tokens, func(t spec.Token) bool { return vocab[t.Text] != t.ID })
	}
	slices.SortFunc(tokens, spec.ByID)
	return slices.Compact(tokens), vocab
}

func readBPE(o jsondoc.Object, m *spec.Model, vocab spec.Vocabulary) {
	if dropout := o.Get("dropout"); !dropout.Null() {
		if p, err := strconv.ParseFloat(string(dropout.Raw), 64); err != nil {
			dropout.Want("null")
		} else if p != 0 {
			dropout.Failf("BPE dropout (%g) makes ids random and is not supported; set it to null", p)
		}
	}
	m.Prefix = o.Get("continuing_subword_prefix").TextOr("")
	m.Suffix = o.Get("end_of_word_suffix").TextOr("")
	m.FuseUnk = o.Get("fuse_unk").FlagOr(false)
	m.ByteFallback = o.Get("byte_fallback").FlagOr(false)
	m.IgnoreMerges = o.Get("ignore_merges").FlagOr(false)
	m.Merges = spec.LastOfEachPair(readMerges(o.Get("merges"), vocab, len(m.Prefix)))
}

func readUnigram(o jsondoc.Object, m *spec.Model) spec.Vocabulary {
	list := o.Get("vocab")
	for i, raw := range list.RawItems(spec.MaxID + 1) {
		parts, ok := jsondoc.Pair(raw)
		if !ok || parts[0].Kind() != '"' || parts[1].Kind() != jsontext.KindNumber {
			list.Item(i, raw).Failf(`want a token and its score, as ["a", -1.5]`)
			break
		}
		t := spec.Token{Text: string(jsondoc.Unquote(parts[0])), ID: uint32(i)}
		if t.Score, ok = parseScore(parts[1]); !ok {
			list.Item(i, raw).Failf("the score %.40s is out of range", []byte(parts[1]))
		}
		if len(t.Text) > spec.MaxTokenBytes {
			list.Item(i, raw).Failf("%s", spec.TooLong(t.Text))
		}
		m.Vocab = append(m.Vocab, t)
	}
	m.ByteFallback = o.Get("byte_fallback").FlagOr(false)
	m.FuseUnk = true
	if unk := o.Get("unk_id"); !unk.Null() {
		m.UnkID, m.HasUnk = unk.ID(), true
		if int(m.UnkID) >= len(m.Vocab) {
			unk.Failf("id %d is out of range for a vocabulary of %d tokens", m.UnkID, len(m.Vocab))
		}
	}
	return spec.Index(m.Vocab)
}
