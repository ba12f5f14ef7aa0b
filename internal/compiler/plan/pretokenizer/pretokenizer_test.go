package pretokenizer

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

var answersPath = flag.String("answers", "testdata/answers.jsonl.gz", "a file that conformance/record_steps.py wrote")

// pipeline runs steps as the engine does.
type pipeline struct {
	steps []Step
	bufs  []stage.Buffer
	p     stage.Pieces
	whole [2]uint32
}

func newPipeline(t *testing.T, components []spec.PreTokenizer, fold bool) *pipeline {
	t.Helper()
	steps, err := Build(new(unit.Unit), components, fold)
	require.NoError(t, err)
	return &pipeline{steps: steps, bufs: make([]stage.Buffer, len(steps))}
}

func (r *pipeline) run(text stage.Text, first bool) {
	r.whole[1] = uint32(len(text.S))
	r.p = stage.Pieces{Text: text, Starts: r.whole[:1], Ends: r.whole[1:], Tiled: true}
	for i, s := range r.steps {
		s.Stage.Split(&r.p, &r.bufs[i], first)
	}
}

// split returns the pieces of text, after checking what stage.Pieces promises.
func (r *pipeline) split(t *testing.T, text stage.Text, first bool) (pieces []string, spans [][2]int) {
	t.Helper()
	r.run(text, first)
	pieces, spans = []string{}, [][2]int{}
	var at uint32
	for i, start := range r.p.Starts {
		end := r.p.Ends[i]
		if start < at || end <= start || r.p.Tiled && start != at {
			require.Fail(t, "malformed pieces", "%q: %+v", text.S, r.p)
		}
		pieces, at = append(pieces, strings.Clone(r.p.S[start:end])), end
		if text.Align != nil {
			spans = append(spans, [2]int{r.p.Align[start].Start, r.p.Align[end-1].End})
		}
	}
	require.True(t, !r.p.Tiled || int(at) == len(r.p.S))
	return pieces, spans
}

// aligned returns s as an original text.
func aligned(s string) stage.Text {
	text := stage.Text{S: s}
	for i := 0; i < len(s); {
		_, n := utf8.DecodeRuneInString(s[i:])
		text.Align = append(text.Align, slices.Repeat([]stage.Span{{Start: i, End: i + n}}, n)...)
		i += n
	}
	return text
}

type recording struct {
	Tokenizer json.RawMessage
	Cases     []struct {
		Text   string
		Pieces []string
		Spans  [][2]int
	}
	components []spec.PreTokenizer
	folded     *pipeline
	unfolded   *pipeline // the same one where folding changes nothing
}

// recordings are planned once for all tests.
var recordings []recording

func recorded(t *testing.T) []recording {
	t.Helper()
	if recordings != nil {
		return recordings
	}
	all, err := answers.ReadLines[recording](*answersPath)
	require.NoError(t, err)
	for i := range all {
		r := &all[i]
		parsed, err := formats.Parse(r.Tokenizer)
		require.NoError(t, err)
		r.components = parsed.PreTokenizers
		r.folded = newPipeline(t, r.components, true)
		r.unfolded = r.folded
		if last := r.components[len(r.components)-1].Type; last == "ByteLevel" || last == "Metaspace" {
			r.unfolded = newPipeline(t, r.components, false)
		}
	}
	recordings = all
	return all
}

// unfold respells the pieces of a folded pipeline as the reference has them.
func unfold(last spec.PreTokenizer, pieces []string) []string {
	for i, piece := range pieces {
		switch last.Type {
		case "ByteLevel":
			pieces[i] = format.ToAlphabet(piece)
		case "Metaspace":
			pieces[i] = strings.ReplaceAll(piece, " ", string(last.Char))
		}
	}
	return pieces
}

func TestPiecesAndSpansEqualTheReference(t *testing.T) {
	for _, r := range recorded(t) {
		needsAlign := slices.ContainsFunc(r.components[1:], func(c spec.PreTokenizer) bool { return c.PrependScheme == "first" })
		for _, p := range []*pipeline{r.unfolded, r.folded} {
			for _, c := range r.Cases {
				pieces, spans := p.split(t, aligned(c.Text), true)
				if !needsAlign {
					unaligned, _ := p.split(t, stage.Text{S: c.Text}, true)
					require.Equal(t, pieces, unaligned, "%q in %s", c.Text, r.Tokenizer)
				}
				if p == r.folded {
					pieces = unfold(r.components[len(r.components)-1], pieces)
				}
				require.Equal(t, c.Pieces, pieces, "%q in %s", c.Text, r.Tokenizer)
				require.Equal(t, c.Spans, spans, "%q in %s", c.Text, r.Tokenizer)
			}
		}
	}
}

var fragments = []string{
	" ", " ", " ", "\n", "\t", "\u3000", "a", "e", "x", "E", "s", "1", "23", "٣", "-", ".", "'", "_", "▁", "é", "中", "か", "，",
	"\u0301", "\U00050000", "\xff", "\xe2\x96",
}

func randomText(rng *rand.Rand, most int) string {
	var b strings.Builder
	for range 1 + rng.IntN(most) {
		b.WriteString(fragments[rng.IntN(len(fragments))])
	}
	return b.String()
}

func TestAHeadGivesThePiecesOfAWholeAlignment(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	pieces := func(p *pipeline, text stage.Text) (list []string) {
		p.run(text, true)
		for i, start := range p.p.Starts {
			list = append(list, strings.Clone(p.p.S[start:p.p.Ends[i]]), strconv.FormatBool(p.p.At(int(start)).Start == 0))
		}
		return list
	}
	for _, r := range recorded(t) {
		for range 30 {
			p := []*pipeline{r.unfolded, r.folded}[rng.IntN(2)]
			text := aligned(randomText(rng, 8))
			_, size := utf8.DecodeRuneInString(text.S)
			head := stage.Text{S: text.S, Align: text.Align[:size]}
			require.Equal(t, pieces(p, text), pieces(p, head), "%q in %s", text.S, r.Tokenizer)
		}
	}
}

func TestProvenSeamsHold(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var seen [3]int
	for _, r := range recorded(t) {
		p := []*pipeline{r.unfolded, r.folded}[rng.IntN(2)]
		for range 150 {
			left, right := randomText(rng, 5), randomText(rng, 5)
			var seam unit.Seam
			seam.Left, _ = utf8.DecodeLastRuneInString(left)
			seam.Right, _ = utf8.DecodeRuneInString(right)
			after, verdict := Cut(p.steps, seam)
			if seen[verdict]++; verdict == unit.Unproven {
				continue
			}
			whole, _ := p.split(t, aligned(left+right), true)
			a, _ := p.split(t, aligned(left), true)
			b, _ := p.split(t, stage.Text{S: right}, false)
			if verdict == unit.Joined && len(a)+len(b) == len(whole)+1 {
				n := len(a) - 1
				require.True(t, after.Left == utf8.RuneError || strings.HasSuffix(a[n], string(after.Left)))
				require.True(t, after.Right == utf8.RuneError || strings.HasPrefix(b[0], string(after.Right)))
				a[n], b = a[n]+b[0], b[1:]
			}
			require.Equal(t, whole, append(a, b...), "%q|%q in %s", left, right, r.Tokenizer)
		}
	}
	assert.Greater(t, slices.Min(seen[:]), 1000, "every verdict is tried")
}

func family(t *testing.T, name string) *pipeline {
	t.Helper()
	source, err := answers.Testdata().Tokenizer(name)
	require.NoError(t, err)
	parsed, err := formats.Parse(source)
	require.NoError(t, err)
	return newPipeline(t, parsed.PreTokenizers, true)
}

func TestUsualSeamsAreProven(t *testing.T) {
	for _, name := range []string{"gpt2", "cl100k", "llama3", "o200k", "tekken", "deepseek", "qwen", "clip", "bert"} {
		steps := family(t, name).steps
		for _, s := range []string{"a ", "a,", "a\n", "1 ", ". ", "中，", "я "} {
			_, verdict := Cut(steps, unit.Seam{Left: []rune(s)[0], Right: []rune(s)[1]})
			assert.Equal(t, unit.Separated, verdict, "%s at %q", name, s)
		}
	}
	_, verdict := Cut(family(t, "t5").steps, unit.Seam{Left: 'a', Right: ' '})
	assert.Equal(t, unit.Separated, verdict)
	seam, verdict := Cut(family(t, "mistral").steps, unit.Seam{Left: '▁', Right: '，'})
	assert.Equal(t, unit.Joined, verdict)
	assert.Equal(t, unit.Seam{Left: ' ', Right: '，'}, seam)
}

func TestWarmStepsDoNotAllocate(t *testing.T) {
	text := aligned(randomText(rand.New(rand.NewPCG(3, 4)), 200))
	for _, r := range recorded(t) {
		p := r.folded
		allocs := testing.AllocsPerRun(1, func() {
			p.run(text, true)
			p.run(stage.Text{S: text.S}, true)
		})
		assert.Zero(t, allocs, "%s", r.Tokenizer)
	}
}

func TestPatternErrorStartsWithItsPath(t *testing.T) {
	_, err := Build(new(unit.Unit), []spec.PreTokenizer{{Path: "pre_tokenizer", Type: "Split", Pattern: spec.Pattern{Text: "(", Regex: true}}}, false)
	require.Error(t, err)
	assert.Regexp(t, `^pre_tokenizer\.pattern: `, err.Error())
}
