package normalizer

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"flag"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

var answersFile = flag.String("answers", "testdata/answers.jsonl.gz", "output of conformance/record_normalizers.py")

// A record is the reference's answers for one chain: cases, or the digest of a sweep.
type record struct {
	Tokenizer json.RawMessage
	Cases     []struct {
		Text, Normalized string
		Spans            []int // start and end of each normalized character, in characters
	}
	Probe, SHA256 string
	Last          rune

	name  string
	chain *Chain
}

var recorded = sync.OnceValues(func() ([]*record, error) {
	data, err := answers.ReadFile(*answersFile)
	if err != nil {
		return nil, err
	}
	var records []*record
	chains := map[string]*Chain{}
	for line := range bytes.Lines(data) {
		r := &record{name: strconv.Itoa(len(records))}
		if err := json.Unmarshal(line, r); err != nil {
			return nil, err
		}
		source, err := formats.Parse(r.Tokenizer)
		if err != nil {
			return nil, err
		}
		for _, step := range source.Normalizers {
			r.name += " " + step.Type
		}
		if r.chain = chains[string(r.Tokenizer)]; r.chain == nil {
			if r.chain, err = Build(new(unit.Unit), source.Normalizers); err != nil {
				return nil, err
			}
			chains[string(r.Tokenizer)] = r.chain
		}
		records = append(records, r)
	}
	return records, nil
})

// eachRecord runs test on the records with cases, or else on the sweeps.
func eachRecord(t *testing.T, cases bool, test func(*testing.T, *record, *runner)) {
	records, err := recorded()
	require.NoError(t, err)
	require.NotEmpty(t, records)
	for _, r := range records {
		if cases == (r.Probe == "") {
			t.Run(r.name, func(t *testing.T) { test(t, r, newRunner(r.chain)) })
		}
	}
}

// runner drives a chain as the engine does.
type runner struct {
	*Chain
	buffers []stage.Buffer
}

func newRunner(c *Chain) *runner { return &runner{c, make([]stage.Buffer, len(c.Stages))} }

func plan(tb testing.TB, steps ...spec.Normalizer) *runner {
	tb.Helper()
	c, err := Build(new(unit.Unit), steps)
	require.NoError(tb, err)
	return newRunner(c)
}

func (r *runner) run(text stage.Text, continued bool) stage.Text {
	for i, s := range r.Stages {
		text = s.Normalize(text, &r.buffers[i], continued)
	}
	return text
}

func (r *runner) text(s string) string { return strings.Clone(r.run(stage.Text{S: s}, false).S) }

// aligned counts spans in characters, from first.
func aligned(s string, first int) stage.Text {
	text := stage.Text{S: s, Align: make([]stage.Span, 0, len(s))}
	for ; s != ""; first++ {
		_, size := utf8.DecodeRuneInString(s)
		for range size {
			text.Align = append(text.Align, stage.Span{Start: first, End: first + 1})
		}
		s = s[size:]
	}
	return text
}

func TestCasesEqualTheReference(t *testing.T) {
	const segmentStart = 7
	eachRecord(t, true, func(t *testing.T, r *record, run *runner) {
		for _, c := range r.Cases {
			require.Equal(t, c.Normalized, run.text(c.Text), "%+q", c.Text)
			got := run.run(aligned(c.Text, segmentStart), false)
			require.Equal(t, c.Normalized, got.S, "%+q", c.Text)
			require.Len(t, got.Align, len(got.S))
			spans := []int{}
			for i, char := range got.S {
				require.Equal(t, got.Align[i], got.Align[i+utf8.RuneLen(char)-1])
				spans = append(spans, got.Align[i].Start-segmentStart, got.Align[i].End-segmentStart)
			}
			require.Equal(t, c.Spans, spans, "%+q to %+q", c.Text, got.S)
		}
	})
}

func TestEveryCharacterEqualsTheReference(t *testing.T) {
	eachRecord(t, false, func(t *testing.T, r *record, run *runner) {
		digest, parts := sha256.New(), strings.Split(r.Probe, "{}")
		var text []byte
		for first := rune(0); first < r.Last; first += 1024 {
			text = text[:0]
			for c := first; c < first+1024 && utf8.ValidRune(c); c++ {
				text = append(text, parts[0]...)
				for _, part := range parts[1:] {
					text = append(utf8.AppendRune(text, c), part...)
				}
			}
			digest.Write([]byte(run.text(string(text))))
		}
		require.Equal(t, r.SHA256, hex.EncodeToString(digest.Sum(nil)))
	})
}
