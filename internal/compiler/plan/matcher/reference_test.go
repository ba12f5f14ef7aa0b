package matcher_test

import (
	"compress/gzip"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/plan/matcher"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

var (
	answersFile = flag.String("answers", "testdata/matches.jsonl.gz", "a `file` from conformance/record_regex.py")
	scale       = flag.Int("scale", 1, "how many times more patterns to emit and to cut")
)

// An answer is what the reference does with one pattern.
type answer struct {
	Pattern string
	Listed  bool // from patterns.txt, so it may not be refused
	Invalid bool
	Cases   []outcome
}

type outcome struct {
	Text     string
	Spans    [][2]int // in characters, without the empty matches
	Replaced string   // has @ for each match
}

func readAnswers(t *testing.T) []answer {
	file, err := os.Open(*answersFile)
	require.NoError(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	var answers []answer
	for d := json.NewDecoder(unzipped); d.More(); {
		var a answer
		require.NoError(t, d.Decode(&a))
		answers = append(answers, a)
	}
	return answers
}

func build(t *testing.T, u *unit.Unit, pattern string) *matcher.Matcher {
	m, err := matcher.Build(u, spec.Pattern{Text: pattern, Regex: true})
	require.NoError(t, err, pattern)
	return m
}

func find(m *matcher.Matcher, text string) []uint32 {
	return m.Stage.AppendMatches([]uint32{}, text, &stage.Buffer{})
}

func outcomeOf(m *matcher.Matcher, text string) outcome {
	o := outcome{Text: text, Spans: [][2]int{}}
	var gaps []string
	last := uint32(0)
	for match := range slices.Chunk(find(m, text), 2) {
		if match[0] < match[1] {
			o.Spans = append(o.Spans, [2]int{utf8.RuneCountInString(text[:match[0]]), utf8.RuneCountInString(text[:match[1]])})
		}
		gaps, last = append(gaps, text[last:match[0]]), match[1]
	}
	o.Replaced = strings.Join(append(gaps, text[last:]), "@")
	return o
}

func TestMatchesEqualReference(t *testing.T) {
	valid, accepted := 0, 0
	for _, a := range readAnswers(t) {
		m, err := matcher.Build(&unit.Unit{}, spec.Pattern{Text: a.Pattern, Regex: true})
		if a.Invalid {
			assert.Error(t, err, "%q", a.Pattern)
			continue
		}
		if valid++; err != nil {
			assert.False(t, a.Listed, "%q: %v", a.Pattern, err)
			t.Logf("refused %q: %v", a.Pattern, err)
			continue
		}
		accepted++
		for _, want := range a.Cases {
			if !assert.Equal(t, want, outcomeOf(m, want.Text), "%q", a.Pattern) {
				break
			}
		}
	}
	t.Logf("accepted %d of %d valid patterns", accepted, valid)
	assert.Greater(t, accepted, valid*3/4)
}
