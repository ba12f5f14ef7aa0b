package matcher_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/plan/matcher"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

const cl100k = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`

func literal(t *testing.T, u *unit.Unit, text string) *matcher.Matcher {
	m, err := matcher.Build(u, spec.Pattern{Text: text})
	require.NoError(t, err)
	return m
}

func TestLiterals(t *testing.T) {
	u := &unit.Unit{}
	assert.Equal(t, []uint32{1, 3, 3, 5}, find(literal(t, u, ".."), "a.....b"))
	assert.Empty(t, u.Automata, "a literal needs no automaton")
	assert.Equal(t, []uint32{0, 0, 1, 1, 3, 3}, find(literal(t, u, ""), "aé"))
	assert.Empty(t, find(literal(t, u, ""), ""))
	assert.Equal(t, []uint32{0, 2, 2, 6}, find(literal(t, u, "(\uFFFD"), "(\xff(\uFFFD"))
}

func TestBadBytesAreCharacters(t *testing.T) {
	assert.Equal(t, []uint32{0, 1, 1, 2, 2, 4, 4, 5}, find(build(t, &unit.Unit{}, "."), "\xe4\xb8é\x80"))
}

// A quadratic search would not finish these.
func TestSearchIsLinear(t *testing.T) {
	const n = 600_000
	for _, c := range []struct {
		pattern, text string
		matches       int
	}{
		{`\s+$`, strings.Repeat(" ", n) + "a", 0},
		{`\s+$`, strings.Repeat("\u3000", n/3) + "a", 0},
		{`\s*[\r\n]+|\s`, strings.Repeat(" ", n), n},
		{`(?:a{7})*b|a`, strings.Repeat("a", n), n},
		{`(?:a|aa)*b|`, strings.Repeat("a", n), n + 1},
		{`\d{1,3}(?=(?:\d{3})*\b)`, strings.Repeat("1", n), n / 3},
	} {
		assert.Equal(t, c.matches, len(find(build(t, &unit.Unit{}, c.pattern), c.text))/2, c.pattern)
	}
}

func TestWarmSearchAllocatesNothing(t *testing.T) {
	m, buf := build(t, &unit.Unit{}, `\d(?=\d\d)|\s+$`), &stage.Buffer{}
	dst := m.Stage.AppendMatches(nil, "1234  ", buf)
	assert.Zero(t, testing.AllocsPerRun(10, func() { dst = m.Stage.AppendMatches(dst[:0], "1234  ", buf) }))
}

func TestSeamsOfKnownPatterns(t *testing.T) {
	u := &unit.Unit{}
	gpt, groups, space := build(t, u, cl100k), build(t, u, `\d{1,3}(?=(?:\d{3})*\b)`), literal(t, u, " ")
	cut := func(ends, starts matcher.Often) matcher.Cut {
		return matcher.Cut{Independent: true, Ends: ends, Starts: starts}
	}
	for _, c := range []struct {
		m           *matcher.Matcher
		left, right rune
		want        matcher.Cut
	}{
		{gpt, 'a', ' ', cut(matcher.Always, matcher.Always)},
		{gpt, '中', '。', cut(matcher.Always, matcher.Always)},
		{gpt, '\n', 'a', cut(matcher.Always, matcher.Always)},
		{gpt, '.', '\n', matcher.Cut{}},
		{gpt, ' ', '1', matcher.Cut{}},
		{groups, 'a', ' ', cut(matcher.Never, matcher.Never)},
		{groups, '1', ' ', cut(matcher.Always, matcher.Never)},
		{groups, '1', 'a', matcher.Cut{}},
		{space, 'a', ' ', cut(matcher.Never, matcher.Always)},
		{literal(t, u, "aba"), 'a', 'a', cut(matcher.Sometimes, matcher.Sometimes)},
		{literal(t, u, "aba"), 'b', 'a', matcher.Cut{}},
	} {
		assert.Equal(t, c.want, c.m.Seam(unit.Seam{Left: c.left, Right: c.right}), "%q %q", c.left, c.right)
	}
}

// acceptedAnswers returns the first of the recorded patterns that compile, with their matchers.
func acceptedAnswers(t *testing.T, u *unit.Unit, most int) (answers []answer, matchers []*matcher.Matcher) {
	for _, a := range readAnswers(t) {
		if m, err := matcher.Build(u, spec.Pattern{Text: a.Pattern, Regex: true}); err == nil {
			if answers, matchers = append(answers, a), append(matchers, m); len(answers) == most {
				break
			}
		}
	}
	return answers, matchers
}

func TestProvenSeamsHold(t *testing.T) {
	holds := func(o matcher.Often, fact bool) bool { return o == matcher.Sometimes || fact == (o == matcher.Always) }
	proven := 0
	answers, matchers := acceptedAnswers(t, &unit.Unit{}, 120**scale)
	for i, m := range matchers {
		for _, c := range answers[i].Cases {
			text, whole := []rune(c.Text), find(m, c.Text)
			for at := 1; at < len(text); at++ {
				cut := m.Seam(unit.Seam{Left: text[at-1], Right: text[at]})
				if !cut.Independent {
					continue
				}
				proven++
				size := uint32(len(string(text[:at])))
				left, right := find(m, c.Text[:size]), find(m, c.Text[size:])
				for j := range right {
					right[j] += size
				}
				ok := slices.Equal(whole, slices.Concat(left, right)) &&
					holds(cut.Ends, slices.Contains(left, size)) && holds(cut.Starts, slices.Contains(right, size))
				require.True(t, ok, "%q at %d of %q: %+v", answers[i].Pattern, at, c.Text, cut)
			}
		}
	}
	assert.Greater(t, proven, 1000)
}
