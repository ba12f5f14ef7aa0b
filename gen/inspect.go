package gen

import (
	"fmt"
	"math"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/format"
)

// Report describes a tokenizer and what tokgen makes of it.
type Report struct {
	SHA256     string     `json:"sha256"`
	Pipeline   []Step     `json:"pipeline"`
	Vocabulary Vocabulary `json:"vocabulary"`
	Facts      []Fact     `json:"facts"`
	Tables     []Table    `json:"tables"`
	BlobBytes  int        `json:"blob_bytes"` // the tables with their padding and directory
}

// Step is one component of the pipeline.
type Step struct {
	Stage  string `json:"stage"` // normalizer, pre_tokenizer, model, post_processor or decoder
	Type   string `json:"type"`
	Detail string `json:"detail,omitempty"`
}

// Vocabulary counts tokens. Lengths are in bytes of text, over the model's own tokens.
type Vocabulary struct {
	Size       int     `json:"size"` // ids in use, the added tokens' included
	LargestID  uint32  `json:"largest_id"`
	Added      int     `json:"added"`
	Special    int     `json:"special"`
	Merges     int     `json:"merges"`
	LeastBytes int     `json:"least_bytes"`
	MeanBytes  float64 `json:"mean_bytes"`
	MostBytes  int     `json:"most_bytes"`
}

// Fact is a finding of the compiler: a regex's family, states and atoms, or a shortcut
// that was proven or left out.
type Fact struct {
	Topic string `json:"topic"`
	Text  string `json:"text"`
}

// Table is one section of the generated package's data.
type Table struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
}

// Inspect compiles source and reports on it. It refuses what [Generate] refuses.
func Inspect(source Source, o Options) (*Report, error) {
	p, err := compile(source, o)
	if err != nil {
		return nil, err
	}
	r := &Report{
		SHA256:     source.SHA256(),
		Pipeline:   describePipeline(p.Spec),
		Vocabulary: describeVocabulary(p.Spec),
		BlobBytes:  len(p.Data),
	}
	for _, f := range p.Unit.Facts {
		r.Facts = append(r.Facts, Fact(f))
	}
	for _, s := range p.Sections {
		r.Tables = append(r.Tables, Table{Name: s.Name, Bytes: s.Len})
	}
	return r, nil
}

func describeVocabulary(t *spec.Tokenizer) Vocabulary {
	byteLevel := slices.ContainsFunc(t.PreTokenizers, func(p spec.PreTokenizer) bool { return p.Type == "ByteLevel" }) ||
		slices.ContainsFunc(t.Normalizers, func(n spec.Normalizer) bool { return n.Type == "ByteLevel" })
	var ids []uint32
	var lengths []int
	total := 0
	for _, token := range t.Model.Vocab {
		if byteLevel {
			token.Text, _ = format.FromAlphabet(token.Text)
		}
		ids, lengths = append(ids, token.ID), append(lengths, len(token.Text))
		total += len(token.Text)
	}
	v := Vocabulary{Added: len(t.Added), Merges: len(t.Model.Merges)}
	if len(lengths) > 0 {
		v.LeastBytes, v.MostBytes = slices.Min(lengths), slices.Max(lengths)
		v.MeanBytes = math.Round(100*float64(total)/float64(len(lengths))) / 100
	}
	for _, token := range t.Added {
		ids = append(ids, token.ID)
		if token.Special {
			v.Special++
		}
	}
	slices.Sort(ids)
	if ids = slices.Compact(ids); len(ids) > 0 {
		v.Size, v.LargestID = len(ids), ids[len(ids)-1]
	}
	return v
}

func describePipeline(t *spec.Tokenizer) []Step {
	var steps []Step
	add := func(stage, typ string, d details) { steps = append(steps, Step{stage, typ, d.String()}) }
	for _, n := range t.Normalizers {
		add("normalizer", n.Type, details{}.
			flag("clean_text", n.CleanText).flag("handle_chinese_chars", n.ChineseChars).
			flag("strip_accents", n.StripAccents).flag("lowercase", n.Lowercase).
			flag("left", n.Left).flag("right", n.Right).pattern(n.Pattern).text("content", n.Content).
			flag(fmt.Sprintf("%d bytes", len(n.Charsmap)), len(n.Charsmap) > 0))
	}
	for _, p := range t.PreTokenizers {
		add("pre_tokenizer", p.Type, details{}.
			flag("add_prefix_space", p.AddPrefixSpace).flag("use_regex", p.UseRegex).
			flag(p.Behavior, p.Behavior != "").flag("invert", p.Invert).pattern(p.Pattern).
			marker(p.Char, p.PrependScheme).flag("split", p.Split).flag("individual_digits", p.IndividualDigits).
			flag(fmt.Sprint("length ", p.Length), p.Length > 0))
	}
	m := t.Model
	add("model", m.Type, details{}.
		text("unk_token", m.UnkToken).flag(fmt.Sprint("unk_id ", m.UnkID), m.HasUnk).
		text("prefix", m.Prefix).text("suffix", m.Suffix).
		flag("fuse_unk", m.FuseUnk).flag("byte_fallback", m.ByteFallback).flag("ignore_merges", m.IgnoreMerges))
	for _, p := range t.PostProcessors {
		add("post_processor", p.Type, details{}.flag("trim_offsets", p.TrimOffsets).flag("add_prefix_space", p.AddPrefixSpace))
	}
	for _, d := range t.Decoders {
		add("decoder", d.Type, details{}.
			pattern(d.Pattern).text("content", d.Content).text("affix", d.Affix).
			marker(d.Char, d.PrependScheme).flag("cleanup", d.Cleanup).flag("denormalizer", d.Pieces.Denormalizer != ""))
	}
	return steps
}
