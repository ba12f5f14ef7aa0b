package spec

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tokgen/tokgen/internal/compiler/pairs"
	"github.com/tokgen/tokgen/internal/engine/spread"
	"github.com/tokgen/tokgen/internal/format"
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
	tokens := make([]Token, 0, min(bytes.Count(n.raw, []byte(`":`)), MaxID))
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
	// Only the start of each batch is noted here, which is little work for one core.
	const batch = 1 << 12
	var starts []jsontext.Value
	count := 0
	for i, raw := range list.rawItems(maxMerges) {
		if count++; i%batch == 0 {
			starts = append(starts, raw[:cap(raw)])
		}
	}
	merges, faults := make([]Merge, count), make([]report, len(starts))
	spread.Ranges(count, batch, func(from, to int) {
		r := mergeReader{node{path: list.path, report: &faults[from/batch]}, vocab, prefixLen, starts[0].Kind(), nil}
		raw, rest := firstValue(starts[from/batch])
		for i := from; i < to && !r.failed(); i++ {
			merges[i] = r.read(i, raw)
			raw, rest = firstValue(rest)
		}
	})
	for _, f := range faults {
		list.err = cmp.Or(list.err, f.err)
	}
	return slices.DeleteFunc(merges, func(m Merge) bool { return m.Result == format.NoID })
}

type mergeReader struct {
	node
	vocab     vocabulary
	prefixLen int
	spelled   jsontext.Kind
	joined    []byte
}

// read gives a version line the Result format.NoID.
func (r *mergeReader) read(i int, raw jsontext.Value) Merge {
	left, right, ok := mergeParts(raw)
	switch {
	case r.spelled == '"' && raw.Kind() == '"' && bytes.HasPrefix(left, []byte("#version")):
		return Merge{Result: format.NoID}
	case !ok:
		r.item(i, raw).want(`two tokens, as "a b" or ["a", "b"]`)
	case raw.Kind() != r.spelled:
		r.item(i, raw).failf("merges must be all strings or all pairs")
	case len(right) < r.prefixLen:
		r.item(i, raw).failf("%s is shorter than continuing_subword_prefix", quote(string(right)))
	default:
		r.joined = append(append(r.joined[:0], left...), right[r.prefixLen:]...)
		m, err := resolve(r.vocab, left, right, r.joined)
		if err != nil {
			r.item(i, raw).failf("%v", err)
		}
		return m
	}
	return Merge{}
}

func mergeParts(raw jsontext.Value) (left, right []byte, ok bool) {
	if raw.Kind() == '"' {
		left, right, ok = bytes.Cut(unquote(raw), []byte(" "))
		return left, right, ok && bytes.IndexByte(right, ' ') < 0
	}
	parts, ok := pair(raw)
	if !ok || parts[0].Kind() != '"' || parts[1].Kind() != '"' {
		return nil, nil, false
	}
	return unquote(parts[0]), unquote(parts[1]), true
}

func lastOfEachPair(merges []Merge) []Merge {
	seen, first := pairs.New[bool](len(merges)), len(merges)
	for _, m := range slices.Backward(merges) {
		if repeated := seen.Put(pairs.Of(m.Left, m.Right)); !*repeated {
			first--
			merges[first], *repeated = m, true
		}
	}
	return merges[first:]
}

func readUnigram(o object, m *Model) vocabulary {
	list := o.get("vocab")
	for i, raw := range list.rawItems(MaxID + 1) {
		parts, ok := pair(raw)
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

// resolve finds the ids of a merge's texts.
func resolve[Text string | []byte](v vocabulary, left, right, result Text) (Merge, error) {
	var ids [3]uint32
	for i, text := range [...]Text{left, right, result} {
		id, ok := v[string(text)]
		if ids[i] = id; !ok {
			return Merge{}, fmt.Errorf("the merge of %s and %s needs %s, which is not in the vocabulary",
				quote(string(left)), quote(string(right)), quote(string(text)))
		}
	}
	return Merge{ids[0], ids[1], ids[2]}, nil
}
