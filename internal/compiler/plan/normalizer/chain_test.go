package normalizer

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
	"github.com/tokgen/tokgen/tables/normdata"
)

var bert = spec.Normalizer{Type: "BertNormalizer", CleanText: true, ChineseChars: true, StripAccents: true, Lowercase: true}

func replace(pattern string, regex bool, content string) spec.Normalizer {
	return spec.Normalizer{Type: "Replace", Pattern: spec.Pattern{Text: pattern, Regex: regex}, Content: content}
}

// precompiled returns a step with a small map like SentencePiece's.
func precompiled(tb testing.TB) spec.Normalizer {
	tb.Helper()
	data, err := answers.Testdata().Tokenizer("t5")
	require.NoError(tb, err)
	source, err := formats.Parse(data)
	require.NoError(tb, err)
	require.Equal(tb, "Precompiled", source.Normalizers[0].Type)
	return source.Normalizers[0]
}

// published returns chains shaped like those of well-known models.
func published(tb testing.TB) map[string][]spec.Normalizer {
	tb.Helper()
	return map[string][]spec.Normalizer{
		"qwen":  {{Type: "NFC"}},
		"bert":  {bert},
		"llama": {replace("▁", false, " "), {Type: "Prepend", Content: " "}},
		"clip":  {{Type: "NFC"}, replace(`\s+`, true, " "), {Type: "Lowercase"}},
		"t5":    {precompiled(tb), {Type: "Strip", Right: true}, replace(" {2,}", true, "▁")},
		"xlnet": {replace("``", false, `"`), replace("''", false, `"`), {Type: "NFKD"}, {Type: "StripAccents"}, precompiled(tb)},
	}
}

// allText joins a record's inputs.
func allText(r *record) string {
	var b strings.Builder
	for _, c := range r.Cases {
		b.WriteString(c.Text)
	}
	return b.String()
}

func TestProvenCutsChangeNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	proven := 0
	eachRecord(t, true, func(t *testing.T, r *record, run *runner) {
		chars := []rune(allText(r))
		some := func() string { // often nothing, since a text's ends are special
			i := rng.IntN(len(chars))
			return string(chars[i:min(len(chars), i+rng.IntN(2)*rng.IntN(5))])
		}
		for range 20 * len(r.Cases) {
			s := unit.Seam{Left: chars[rng.IntN(len(chars))], Right: chars[rng.IntN(len(chars))]}
			seams, ok := run.Cut([]unit.Seam{s}, s)
			if !ok {
				require.Len(t, seams, 1)
				continue
			}
			proven++
			x, y := some()+string(s.Left), string(s.Right)+some()
			left := run.text(x)
			right := strings.Clone(run.run(stage.Text{S: y}, true).S)
			whole := run.run(aligned(x+y, 0), false)
			_, last := edges(left)
			first, _ := edges(right)
			if left == "" || whole.S != left+right || first != none && !slices.Contains(seams[1:], unit.Seam{Left: last, Right: first}) ||
				slices.ContainsFunc(whole.Align[len(left):], func(s stage.Span) bool { return s.Start == 0 }) {
				require.Failf(t, "unsound cut", "%+q|%+q gives %+q|%+q, but whole %+q %v; seams %+q", x, y, left, right, whole.S, whole.Align, seams[1:])
			}
		}
	})
	assert.Greater(t, proven, 10000)
}

func TestOrdinarySeamsAreProven(t *testing.T) {
	for name, steps := range published(t) {
		chain := plan(t, steps...)
		for _, left := range "aZé7.)\"中，がカ한й" {
			for _, right := range " \n\t\r.,!。，" {
				_, ok := chain.Cut(nil, unit.Seam{Left: left, Right: right})
				assert.True(t, ok, "%s: %q %q", name, left, right)
			}
		}
	}
}

// Recorded texts are mostly too short for the vector kernels, so this test joins them up
// and compares the result with that of the parts.
func TestLongTextsEqualTheirProvenParts(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	filler := []string{"Plain Words\tand\n", "中文字", "Жук", "かな", "\xff", "\xe4\xb8", "\x80", "7"}
	eachRecord(t, true, func(t *testing.T, r *record, run *runner) {
		if _, ok := run.Cut(nil, unit.Seam{Left: '7', Right: '7'}); !ok {
			return
		}
		var whole, want strings.Builder
		add := func(part string) {
			part = "7" + part + "7"
			want.WriteString(run.run(stage.Text{S: part}, whole.Len() > 0).S)
			whole.WriteString(part)
		}
		for _, c := range r.Cases {
			for range rng.IntN(8) {
				add(filler[rng.IntN(len(filler))])
			}
			add(c.Text)
		}
		require.Equal(t, want.String(), run.text(whole.String()))
		got := run.run(aligned(whole.String(), 0), false)
		require.Equal(t, want.String(), got.S)
		require.Len(t, got.Align, len(got.S))
	})
}

func TestWarmStepsDoNotAllocate(t *testing.T) {
	eachRecord(t, true, func(t *testing.T, r *record, run *runner) {
		text := aligned(allText(r), 0)
		assert.Zero(t, testing.AllocsPerRun(2, func() {
			run.run(text, false)
			run.run(stage.Text{S: text.S}, false)
		}))
	})
}

func TestUnchangedTextIsBorrowed(t *testing.T) {
	for name, steps := range published(t) {
		text := strings.Repeat("plain жук, ", 9) + "end"
		got := plan(t, steps...).run(stage.Text{S: text}, true).S
		assert.Same(t, unsafe.StringData(text), unsafe.StringData(got), name)
	}
}

func TestIsSpaceEqualsTheReference(t *testing.T) {
	var spaces []rune
	for r := range rune(utf8.MaxRune + 1) {
		if normfmt.IsSpace(r) {
			spaces = append(spaces, r)
		}
	}
	assert.Equal(t, slices.Collect(normdata.Space.Set().All()), spaces)
}

func TestBadBytes(t *testing.T) {
	const text = "A\xff\u0301\xe4\xb8 \xed\xa0\x80\xc0\x80É\xc3"
	assert.Equal(t, "a e", plan(t, bert).text(text))
	assert.Equal(t, text, plan(t, spec.Normalizer{Type: "NFC"}).text(text))
	assert.Equal(t, text, plan(t, spec.Normalizer{Type: "Nmt"}, precompiled(t)).text(text))
	assert.Equal(t, "a\xff\u0301\xe4\xb8 \xed\xa0\x80\xc0\x80é\xc3", plan(t, spec.Normalizer{Type: "Lowercase"}).text(text))
}

// A quadratic step would not finish.
func TestLongRunOfMarks(t *testing.T) {
	const n = 200_000
	text := "a" + strings.Repeat("\u0301\u0323", n)
	want := "\u1EA1" + strings.Repeat("\u0323", n-1) + strings.Repeat("\u0301", n)
	assert.Zero(t, strings.Compare(want, plan(t, spec.Normalizer{Type: "NFC"}).text(text)))
	assert.Zero(t, strings.Compare(text, plan(t, precompiled(t)).text(text)))
	assert.Equal(t, "a", plan(t, bert).text(text))
}

func TestLargeResultsAreNotFused(t *testing.T) {
	doubling := plan(t, slices.Repeat([]spec.Normalizer{replace("a", false, "aa")}, 10)...)
	assert.Equal(t, "b"+strings.Repeat("a", 1024), doubling.text("ba"))
	assert.Len(t, plan(t, bert, spec.Normalizer{Type: "Nmt"}).Stages, 1)
}

func TestSpaceRunsEqualTheGeneralSearch(t *testing.T) {
	for _, content := range []string{"", "▁", "longer than a word"} {
		special, general := plan(t, replace(" {2,}", true, content)), plan(t, replace("  +", true, content))
		for n := range 40 {
			text := aligned(strings.Repeat(strings.Repeat(" ", n)+"a b", 3)+strings.Repeat(" ", n%3), 0)
			assert.Equal(t, general.run(text, false), special.run(text, false))
		}
	}
}

func TestTablesAreRepeatable(t *testing.T) {
	steps := []spec.Normalizer{{Type: "Lowercase"}, {Type: "NFKC"}, {Type: "NFKD"}, {Type: "StripAccents"}, precompiled(t)}
	stamp := func() string { return format.Write(&plan(t, steps...).Stages, func(any) int { return 0 }).Stamp }
	first := stamp()
	assert.Equal(t, first, stamp())
}

func TestFormsKeepASpaceASpace(t *testing.T) {
	seam := unit.Seam{Left: 'a', Right: ' '}
	for _, name := range []string{"NFC", "NFD", "NFKC", "NFKD"} {
		seams, _ := plan(t, spec.Normalizer{Type: name}).Cut(nil, seam)
		assert.Equal(t, []unit.Seam{seam}, seams, name)
	}
}

func TestRefusals(t *testing.T) {
	bad := replace("(", true, "")
	bad.Path = "normalizer"
	_, err := Build(new(unit.Unit), []spec.Normalizer{bad})
	require.ErrorContains(t, err, "normalizer.pattern: ")
	_, err = Build(new(unit.Unit), slices.Repeat([]spec.Normalizer{bad}, MaxSteps+1))
	require.EqualError(t, err, "normalizer: more than 256 normalizers")
}

func BenchmarkPublished(b *testing.B) {
	for name, steps := range published(b) {
		run := plan(b, steps...)
		for language, sentence := range map[string]string{
			"english": "The Senate met on Monday, and it did not vote.\n",
			"chinese": "今天的会议讨论了三个问题，但是没有得出结论。",
		} {
			text := stage.Text{S: strings.Repeat(sentence, 4096/len(sentence))}
			b.Run(name+"/"+language, func(b *testing.B) {
				b.SetBytes(int64(len(text.S)))
				for b.Loop() {
					run.run(text, false)
				}
			})
		}
	}
}
