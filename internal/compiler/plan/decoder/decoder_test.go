package decoder

import (
	"bytes"
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/decode"
)

var answersPath = flag.String("answers", "testdata/answers.jsonl.gz", "a file that conformance/record_steps.py wrote")

type answer struct {
	IDs  []uint32
	Skip bool
	Text string
}

// A subject is a planned decoder with the reference's answers for it.
type subject struct {
	*decode.Decoder
	spec   *spec.Tokenizer
	tokens []Token
	cases  []answer
}

func subjects(t *testing.T) []subject {
	t.Helper()
	recordings, err := answers.ReadLines[struct {
		Tokenizer json.RawMessage
		Cases     []answer
	}](*answersPath)
	require.NoError(t, err)
	var all []subject
	for _, r := range recordings {
		s := subject{cases: r.Cases}
		s.spec, err = formats.Parse(r.Tokenizer)
		require.NoError(t, err)
		vocab := s.spec.Model.Vocab
		s.tokens = make([]Token, vocab[len(vocab)-1].ID+1)
		for _, v := range vocab {
			s.tokens[v.ID] = Token{Text: v.Text, Known: true}
		}
		for _, a := range s.spec.Added {
			s.tokens[a.ID].Special = a.Special
		}
		d, err := Build(new(unit.Unit), s.spec, s.tokens)
		require.NoError(t, err)
		s.Decoder = &d
		all = append(all, s)
	}
	return all
}

func (s subject) allKnown(ids []uint32) bool {
	return !slices.ContainsFunc(ids, func(id uint32) bool { return int(id) >= len(s.tokens) || !s.tokens[id].Known })
}

// unplanned returns the same decoder with nothing precomputed.
func (s subject) unplanned(t *testing.T) *decode.Decoder {
	t.Helper()
	actions, err := lower(s.spec)
	require.NoError(t, err)
	u, p, d := new(unit.Unit), planner{tokens: s.tokens}, &decode.Decoder{Apart: len(actions) > 0}
	require.NoError(t, p.precompute())
	p.store(d)
	d.Steps, err = chain(u, actions)
	require.NoError(t, err)
	return d
}

func TestTextEqualsTheReference(t *testing.T) {
	for _, s := range subjects(t) {
		for _, d := range []*decode.Decoder{s.Decoder, s.unplanned(t)} {
			for _, c := range s.cases {
				text, known := d.Text(c.IDs, c.Skip)
				require.Equal(t, c.Text, text, "%v with %+v", c.IDs, s.spec.Decoders)
				require.Equal(t, s.allKnown(c.IDs), known)
			}
		}
	}
}

func TestAppendWritesExactBytesAndNoMore(t *testing.T) {
	for _, s := range subjects(t) {
		slow := s.unplanned(t)
		for _, c := range s.cases {
			slowly, _ := slow.Append(nil, c.IDs, c.Skip)
			if !strings.ContainsRune(c.Text, utf8.RuneError) {
				require.Equal(t, c.Text, string(slowly))
			}
			want := "<" + string(slowly)
			for _, spare := range []int{0, len(want) / 2, len(want) - 1, len(want) + 40} {
				dst := append([]byte("<"), bytes.Repeat([]byte{'?'}, spare)...)
				got, known := s.Append(dst[:1:1+spare], c.IDs, c.Skip)
				require.Equal(t, want, string(got), "%v with %+v", c.IDs, s.spec.Decoders)
				require.Equal(t, s.allKnown(c.IDs), known)
				if len(want) <= len(dst) {
					require.Equal(t, want+strings.Repeat("?", len(dst)-len(want)), string(dst))
				}
			}
		}
	}
}

// streamed returns what each id adds to a stream, and last what Flush adds.
func streamed(d *decode.Decoder, ids []uint32, skip bool) []string {
	stream := d.NewStream(skip)
	var parts []string
	for range 2 { // Flush must leave no trace
		parts = nil
		for _, id := range ids {
			part, _ := stream.Append(nil, id)
			parts = append(parts, string(part))
		}
		parts = append(parts, string(stream.Flush(nil)))
	}
	return parts
}

func TestStreamEqualsTheReference(t *testing.T) {
	for _, s := range subjects(t) {
		fallback := slices.ContainsFunc(s.spec.Decoders, func(d spec.Decoder) bool { return d.Type == "ByteFallback" })
		for _, d := range []*decode.Decoder{s.Decoder, s.unplanned(t)} {
			for _, c := range s.cases {
				parts := streamed(d, c.IDs, c.Skip)
				require.False(t, slices.ContainsFunc(parts, func(p string) bool { return !utf8.ValidString(p) }))
				if !fallback || !strings.ContainsRune(c.Text, utf8.RuneError) {
					require.Equal(t, c.Text, strings.Join(parts, ""), "%v with %+v", c.IDs, s.spec.Decoders)
				}
			}
		}
	}
}

func TestLongSequencesEqualTheSlowPath(t *testing.T) {
	for _, s := range subjects(t)[:12] {
		var ids []uint32
		for _, c := range s.cases {
			ids = append(ids, c.IDs...)
		}
		ids = slices.Repeat(ids, 40_000/len(ids)+1)
		want, _ := s.unplanned(t).Text(ids, true)
		got, _ := s.Text(ids, true)
		require.Equal(t, want, got)
	}
}

func plan(t *testing.T, decoders []spec.Decoder, texts []string) (*decode.Decoder, []uint32) {
	t.Helper()
	var tokens []Token
	var ids []uint32
	for id, text := range texts {
		tokens, ids = append(tokens, Token{Text: text, Known: true}), append(ids, uint32(id))
	}
	d, err := Build(new(unit.Unit), &spec.Tokenizer{HasDecoder: true, Decoders: decoders}, tokens)
	require.NoError(t, err)
	return &d, ids
}

var (
	llama = []spec.Decoder{
		{Type: "Replace", Pattern: spec.Pattern{Text: "▁"}, Content: " "},
		{Type: "ByteFallback"},
		{Type: "Fuse"},
		{Type: "Strip", Content: " ", Start: 1},
	}
	byteLevel = spec.Decoder{Type: "ByteLevel"}
	squeeze   = spec.Decoder{Type: "Replace", Pattern: spec.Pattern{Text: " +", Regex: true}, Content: " "}
)

func TestStreamSendsCharactersAtOnce(t *testing.T) {
	for _, c := range []struct {
		decoders      []spec.Decoder
		tokens, parts string // separated by |
	}{
		{[]spec.Decoder{byteLevel}, "aä|¸|Ńä|b|ä¸", "a||中|\uFFFDb||\uFFFD"},
		{llama, "▁a|<0xC3>|<0xA9>|<0xE4>|<0x41>|<0x42>|▁b|<0xE4>", "a||é||\uFFFD\uFFFD|\uFFFD| b||\uFFFD"},
		{llama, "<0x20>|<0xFF>", "|\uFFFD\uFFFD|"},
		{llama, "|<0xC3>||<0xA9>", "||\uFFFD|\uFFFD|"},
		{[]spec.Decoder{{Type: "BPEDecoder", Affix: "</w>"}}, "a|b</w>|c</w>", "a|b| c|"},
		{[]spec.Decoder{byteLevel, squeeze}, "aĠ|Ġ|Ġb|Ġ", "a|| b|| "},
		{[]spec.Decoder{byteLevel, {Type: "Strip", Content: " ", Start: 2, Stop: 1}}, "Ġ|ĠĠaĠ|Ġ", "| a| |"},
	} {
		d, ids := plan(t, c.decoders, strings.Split(c.tokens, "|"))
		assert.Equal(t, c.parts, strings.Join(streamed(d, ids, false), "|"), c.tokens)
	}
}

func TestPublishedChainsNeedNoSteps(t *testing.T) {
	for _, s := range subjects(t)[:8] {
		assert.Empty(t, s.Steps, "%+v", s.spec.Decoders)
	}
}

func TestStripUsesUpAShortToken(t *testing.T) {
	d, ids := plan(t, []spec.Decoder{{Type: "Strip", Content: "a", Start: 1, Stop: 2}}, []string{"a", "", "aab"})
	text, _ := d.Text(ids, false)
	assert.Equal(t, "ab", text)
}

func TestLaterStepsSeeWholeCharacters(t *testing.T) {
	around := spec.Decoder{Type: "CTC", Cleanup: true} // its empty delimiter is found around every character
	d, ids := plan(t, []spec.Decoder{{Type: "CTC"}, byteLevel, around}, []string{"ä¸", "Ń", "ä"})
	raw, _ := d.Append(nil, ids, false)
	assert.Equal(t, " 中 \xe4 ", string(raw))
}

func TestLimits(t *testing.T) {
	double := spec.Decoder{Path: "decoder", Type: "Replace", Pattern: spec.Pattern{Text: "a"}, Content: "aa"}
	for count, want := range map[int]string{11: "over 1024 times", 0: "at most 64 decoders"} {
		decoders := append(slices.Repeat([]spec.Decoder{double}, count), slices.Repeat([]spec.Decoder{{Type: "Fuse"}}, 65)...)
		_, err := Build(new(unit.Unit), &spec.Tokenizer{HasDecoder: true, Decoders: decoders}, nil)
		assert.ErrorContains(t, err, want)
	}
}
