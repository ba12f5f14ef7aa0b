package match

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/plan/response/pattern"
)

type found struct {
	Start  int               `json:"start"`
	End    int               `json:"end"`
	Groups map[string]string `json:"groups"`
}

func compile(t *testing.T, source string) *Matcher {
	c, err := pattern.Compile(source)
	require.NoError(t, err, source)
	return New(c.Pattern)
}

// search finds every match. A text that drips grows by a character whenever the matcher waits.
func search(m *Matcher, text []byte, drips bool) (all []found, spent bool) {
	m.Reset()
	all = []found{}
	shown := 0
	for at := 0; at <= len(text); {
		_, size := utf8.DecodeRune(text[at:])
		whole := !drips || shown > len(text)
		known := text
		if !whole {
			known = text[:shown]
		}
		switch m.Try(known, at, whole) {
		case Spent:
			return all, true
		case Waiting:
			_, size = utf8.DecodeRune(text[shown:])
			shown += max(size, 1)
			continue
		case Yes:
			f := found{at, m.End, map[string]string{}}
			for _, name := range m.Groups() {
				if start, end, ok := m.Group(name); ok {
					f.Groups[name] = string(text[start:end])
				}
			}
			all = append(all, f)
			if m.End > at {
				size = m.End - at
			}
		}
		at += max(size, 1)
		shown = max(shown, at)
	}
	return all, false
}

func TestMatchesArePythonsHoweverTheTextComes(t *testing.T) {
	type text struct {
		Text    string  `json:"text"`
		Matches []found `json:"matches"`
	}
	cases, err := answers.ReadLines[struct {
		Pattern string `json:"pattern"`
		Texts   []text `json:"texts"`
	}]("testdata/matches.jsonl.gz")
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	for _, c := range cases {
		m := compile(t, c.Pattern)
		for _, want := range c.Texts {
			got, _ := search(m, []byte(want.Text), false)
			assert.Equal(t, want.Matches, got, "%s in %q", c.Pattern, want.Text)
			steps := m.steps
			got, _ = search(m, []byte(want.Text), true)
			assert.Equal(t, want.Matches, got, "%s in %q, as it drips", c.Pattern, want.Text)
			assert.Equal(t, steps, m.steps, "%s in %q", c.Pattern, want.Text)
		}
	}
}

func TestASearchIsLinear(t *testing.T) {
	for source, unit := range map[string]string{
		`\s*<call>`:                   " ",
		`(?:a|aa)+b`:                  "a",
		`(?=.*?</t>)`:                 "</t",
		`<p=(?P<k>\w+)>\s*.*?\s*</p>`: "<p=k>  ",
	} {
		m := compile(t, source)
		text := []byte(strings.Repeat(unit, 5000))
		all, spent := search(m, text, true)
		assert.Empty(t, all, source)
		assert.False(t, spent, source)
		assert.Less(t, m.steps, int64(20*len(text)), source)
	}
}

func TestAPatternWithoutMemosRunsOutOfSteps(t *testing.T) {
	m := compile(t, `<(\w+)>.*?</\1>`)
	text := []byte(strings.Repeat("<a>", 5000))
	_, spent := search(m, text, false)
	assert.True(t, spent)
	assert.LessOrEqual(t, m.steps, int64(stepsAtFirst+stepsPerByte*len(text)+1))
}

func TestASpacerHidesAMarker(t *testing.T) {
	all, _ := search(compile(t, `<a>|\[.*?]`), []byte("<\xffa\xff> [<\xffa\xff>]"), true)
	assert.Equal(t, []found{{6, 13, map[string]string{}}}, all)
}
