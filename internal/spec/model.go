package spec

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// vocabulary gives the id of a token's text.
type vocabulary map[string]uint32

func readModel(o object) (Model, vocabulary) {
	m := Model{Type: modelType(o)}
	if m.Type == "Unigram" {
		vocab := readUnigram(o, &m)
		return m, vocab
	}
	var vocab vocabulary
	m.Vocab, vocab = readVocab(o.get("vocab"))
	switch m.Type {
	case "BPE":
		readBPE(o, &m, vocab)
	case "WordPiece":
		m.Prefix = o.get("continuing_subword_prefix").text()
		m.MaxWordChars = o.get("max_input_chars_per_word").count()
	}
	if unk := o.get("unk_token"); m.Type != "BPE" || !unk.null() {
		m.UnkToken = unk.text()
		m.UnkID, m.HasUnk = vocab[m.UnkToken]
	}
	return m, vocab
}

// modelType returns the declared type, or else the first that the reference would find
// all the members for.
func modelType(o object) string {
	switch {
	case o.has("type"):
		return knownType(o, "model", []string{"BPE", "Unigram", "WordLevel", "WordPiece"})
	case o.get("vocab").raw.Kind() == '[':
		return "Unigram"
	case o.has("merges"):
		return "BPE"
	case o.has("unk_token", "continuing_subword_prefix", "max_input_chars_per_word"):
		return "WordPiece"
	case o.has("unk_token"):
		return "WordLevel"
	}
	o.get("type").failf("missing, and the other members fit no kind of model")
	return ""
}

func tooLong(token string) string {
	return fmt.Sprintf("the token %s is longer than the limit of %d bytes", quote(token), maxTokenBytes)
}

func readVocab(n node) ([]Token, vocabulary) {
	var tokens []Token
	for text, raw := range n.rawMembers(MaxID + 1) {
		id, err := strconv.ParseUint(string(raw), 10, 32)
		if err != nil || id > MaxID {
			n.entry(text, raw).want(fmt.Sprintf("an id from 0 to %d", MaxID))
		}
		if len(text) > maxTokenBytes {
			n.failf("%s", tooLong(text))
		}
		tokens = append(tokens, Token{Text: text, ID: uint32(id)})
	}
	vocab := index(tokens)
	if len(vocab) < len(tokens) { // a repeated name keeps its last id
		tokens = slices.DeleteFunc(tokens, func(t Token) bool { return vocab[t.Text] != t.ID })
	}
	slices.SortFunc(tokens, byID)
	return slices.Compact(tokens), vocab
}

func byID(a, b Token) int {
	if a.ID != b.ID {
		return cmp.Compare(a.ID, b.ID)
	}
	return cmp.Compare(a.Text, b.Text)
}

func index(tokens []Token) vocabulary {
	vocab := make(vocabulary, len(tokens))
	for _, t := range tokens {
		vocab[t.Text] = t.ID
	}
	return vocab
}

func readBPE(o object, m *Model, vocab vocabulary) {
	if dropout := o.get("dropout"); !dropout.null() {
		if p, err := strconv.ParseFloat(string(dropout.raw), 64); err != nil {
			dropout.want("null")
		} else if p != 0 {
			dropout.failf("BPE dropout (%g) makes ids random and is not supported; set it to null", p)
		}
	}
	m.Prefix = optional(o.get("continuing_subword_prefix"), node.text, "")
	m.Suffix = optional(o.get("end_of_word_suffix"), node.text, "")
	m.FuseUnk = optional(o.get("fuse_unk"), node.flag, false)
	m.ByteFallback = optional(o.get("byte_fallback"), node.flag, false)
	m.IgnoreMerges = optional(o.get("ignore_merges"), node.flag, false)
	m.Merges = lastOfEachPair(readMerges(o.get("merges"), vocab, len(m.Prefix)))
}

// readMerges resolves the merge list. The reference cuts the prefix's length from every
// right part, whether or not the part starts with the prefix.
func readMerges(list node, vocab vocabulary, prefixLen int) []Merge {
	var (
		merges  []Merge
		joined  []byte
		spelled jsontext.Kind
		d       jsontext.Decoder
	)
	for i, raw := range list.rawItems(maxMerges) {
		if i == 0 {
			spelled = raw.Kind()
		}
		if spelled == '"' && raw.Kind() == '"' && bytes.HasPrefix(unquote(raw), []byte("#version")) {
			continue
		}
		left, right, ok := mergeParts(raw, &d)
		if !ok {
			list.item(i, raw).want(`two tokens, as "a b" or ["a", "b"]`)
			break
		}
		if raw.Kind() != spelled {
			list.item(i, raw).failf("merges must be all strings or all pairs")
		}
		if len(right) < prefixLen {
			list.item(i, raw).failf("%s is shorter than continuing_subword_prefix", quote(string(right)))
			break
		}
		joined = append(append(joined[:0], left...), right[prefixLen:]...)
		id := func(token []byte) uint32 {
			id, ok := vocab[string(token)]
			if !ok {
				list.item(i, raw).failf("the merge of %s and %s needs %s, which is not in the vocabulary",
					quote(string(left)), quote(string(right)), quote(string(token)))
			}
			return id
		}
		merges = append(merges, Merge{Left: id(left), Right: id(right), Result: id(joined)})
	}
	return merges
}

func mergeParts(raw jsontext.Value, d *jsontext.Decoder) (left, right []byte, ok bool) {
	if raw.Kind() == '"' {
		left, right, ok = bytes.Cut(unquote(raw), []byte(" "))
		return left, right, ok && bytes.IndexByte(right, ' ') < 0
	}
	parts, ok := pair(raw, d)
	if !ok || parts[0].Kind() != '"' || parts[1].Kind() != '"' {
		return nil, nil, false
	}
	return unquote(parts[0]), unquote(parts[1]), true
}

func lastOfEachPair(merges []Merge) []Merge {
	key := func(m Merge) uint64 { return uint64(m.Left)<<32 | uint64(m.Right) }
	last := make(map[uint64]int32, len(merges))
	for i, m := range merges {
		last[key(m)] = int32(i)
	}
	if len(last) == len(merges) {
		return merges
	}
	kept := merges[:0]
	for i, m := range merges {
		if last[key(m)] == int32(i) {
			kept = append(kept, m)
		}
	}
	return kept
}

func readUnigram(o object, m *Model) vocabulary {
	list := o.get("vocab")
	var d jsontext.Decoder
	for i, raw := range list.rawItems(MaxID + 1) {
		parts, ok := pair(raw, &d)
		if !ok || parts[0].Kind() != '"' || parts[1].Kind() != jsontext.KindNumber {
			list.item(i, raw).failf(`want a token and its score, as ["a", -1.5]`)
			break
		}
		t := Token{Text: string(unquote(parts[0])), ID: uint32(i)}
		if t.Score, ok = parseScore(parts[1]); !ok {
			list.item(i, raw).failf("the score %.40s is out of range", []byte(parts[1]))
		}
		if len(t.Text) > maxTokenBytes {
			list.item(i, raw).failf("%s", tooLong(t.Text))
		}
		m.Vocab = append(m.Vocab, t)
	}
	m.ByteFallback = optional(o.get("byte_fallback"), node.flag, false)
	m.FuseUnk = true
	if unk := o.get("unk_id"); !unk.null() {
		m.UnkID, m.HasUnk = unk.id(), true
		if int(m.UnkID) >= len(m.Vocab) {
			unk.failf("id %d is out of range for a vocabulary of %d tokens", m.UnkID, len(m.Vocab))
		}
	}
	return index(m.Vocab)
}

// merge resolves a merge of a model without a prefix.
func (v vocabulary) merge(left, right string) (Merge, error) {
	var ids [3]uint32
	for i, text := range [...]string{left, right, left + right} {
		id, ok := v[text]
		if ids[i] = id; !ok {
			return Merge{}, fmt.Errorf("the merge of %s and %s needs %s, which is not in the vocabulary", quote(left), quote(right), quote(text))
		}
	}
	return Merge{ids[0], ids[1], ids[2]}, nil
}
