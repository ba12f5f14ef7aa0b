package tok_test

import (
	"encoding/json"
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/runtime/tok"
)

var tensorAnswers = flag.String("tensors", "testdata/tensors.jsonl.gz", "a file that conformance/record_tensors.py wrote")

type tensorRow struct {
	Input       int      `json:"input"`
	IDs         []int64  `json:"ids"`
	TypeIDs     []int64  `json:"type_ids"`
	Mask        []int64  `json:"mask"`
	SpecialMask []int64  `json:"special_mask"`
	Sequences   []uint8  `json:"sequences"`
	Spans       [][2]int `json:"spans"`
}

type tensorCase struct {
	First, Second []string
	Layout        *tok.Layout // nil for the stored one
	ParseSpecial  bool        `json:"parse_special"`
	Fails         bool
	Rows          []tensorRow
}

func rowsOf(t *tok.Tensors) []tensorRow {
	var rows []tensorRow
	for r, input := range t.Inputs {
		i, j := r*t.Cols, (r+1)*t.Cols
		row := tensorRow{input, t.IDs[i:j], t.TypeIDs[i:j], t.Mask[i:j], t.SpecialMask[i:j], t.Sequences[i:j], [][2]int{}}
		for _, s := range t.Spans[min(i, len(t.Spans)):min(j, len(t.Spans))] {
			row.Spans = append(row.Spans, [2]int{s.Start, s.End})
		}
		rows = append(rows, row)
	}
	return rows
}

// withFields returns a small tokenizer, if one is named, with some top-level fields replaced.
func withFields(t *testing.T, name string, fields map[string]json.RawMessage) *tok.Tokenizer {
	t.Helper()
	file := map[string]json.RawMessage{}
	if name != "" {
		source, err := answers.Testdata().Tokenizer(name)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(source, &file))
	}
	maps.Copy(file, fields)
	source, err := json.Marshal(file)
	require.NoError(t, err)
	return gentest.Load(t, source)
}

func TestTensorsEqualTheReference(t *testing.T) {
	suites, err := answers.ReadLines[struct {
		Base   string
		Fields map[string]json.RawMessage
		Cases  []tensorCase
	}](*tensorAnswers)
	require.NoError(t, err)
	var dst tok.Tensors // shared, so that what one call leaves behind would show in the next
	for _, suite := range suites {
		tokenizer := withFields(t, suite.Base, suite.Fields)
		for _, c := range suite.Cases {
			view, layout := tokenizer.With(tok.Options{ParseSpecial: c.ParseSpecial}), tokenizer.Layout()
			if c.Layout != nil {
				layout = *c.Layout
			}
			for _, layout.Spans = range []bool{true, false} {
				err := view.EncodeTensors(&dst, c.First, c.Second, layout)
				require.Equal(t, c.Fails, err != nil, "%q %q %+v: %v", c.First, c.Second, layout, err)
				require.Equal(t, c.Rows, rowsOf(&dst), "%q %q %+v %s", c.First, c.Second, layout, suite.Fields["post_processor"])
				require.Len(t, dst.IDs, dst.Rows*dst.Cols)
				for i := range c.Rows {
					c.Rows[i].Spans = [][2]int{}
				}
			}
		}
	}
}

func TestTensorsExplainWhatCannotWork(t *testing.T) {
	bert := withFields(t, "bert", nil)
	long := []string{strings.Repeat("a ", 30_000)}
	for want, c := range map[string]tensorCase{
		"as many second texts as first": {First: long, Second: []string{}, Layout: &tok.Layout{}},
		"cannot be negative":            {First: long, Layout: &tok.Layout{PadTo: -1}},
		"unknown Strategy 3":            {First: long, Layout: &tok.Layout{Strategy: 3}},
		"no second text to cut (row 0)": {First: long, Layout: &tok.Layout{MaxLength: 8, Strategy: tok.OnlySecond}},
		"leaves no room for the other":  {First: long, Second: long, Layout: &tok.Layout{MaxLength: 8, Strategy: tok.OnlyFirst}},
		"Stride 6 must be below the 6":  {First: long, Layout: &tok.Layout{MaxLength: 8, Stride: 6, Overflow: true}},
		"more than 134217728 cells":     {First: long, Layout: &tok.Layout{PadTo: math.MaxInt, PadMultiple: math.MaxInt}},
		"more than 30001 cells":         {First: long, Layout: &tok.Layout{MaxCells: 30_001}},
		"use a smaller batch or Layout": {First: long, Second: long, Layout: &tok.Layout{MaxLength: 5, Overflow: true}},
	} {
		dst := tok.Tensors{Rows: 1}
		assert.ErrorContains(t, bert.EncodeTensors(&dst, c.First, c.Second, *c.Layout), want)
		assert.Zero(t, dst.Rows)
	}
	assert.Error(t, bert.EncodeTensors(nil, long, nil, tok.Layout{}))

	const a = `{"Sequence":{"id":"A","type_id":0}}`
	single := withFields(t, "bert", map[string]json.RawMessage{
		"post_processor": json.RawMessage(`{"type":"TemplateProcessing","single":[` + a + `],"pair":[` + a + `],"special_tokens":{}}`),
	})
	assert.NoError(t, single.EncodeTensors(new(tok.Tensors), long, nil, tok.Layout{}))
	assert.ErrorContains(t, single.EncodeTensors(new(tok.Tensors), long, long, tok.Layout{}), "post_processor.pair: a template must use $B once")
}

func TestTensorsWithoutAStoredLayout(t *testing.T) {
	roberta := withFields(t, "roberta", nil)
	pad, _ := roberta.ID("<pad>")
	layout := roberta.Layout()
	require.Equal(t, tok.Layout{PadID: pad}, layout)

	var dst tok.Tensors
	require.NoError(t, roberta.EncodeTensors(&dst, nil, nil, layout))
	assert.Zero(t, dst.Rows)

	layout.PadTo = 3
	require.NoError(t, roberta.EncodeTensors(&dst, []string{"", "one two three"}, nil, layout))
	assert.Equal(t, roberta.Count("one two three")+2, dst.Cols, "a row longer than PadTo widens them all")
}

func TestTensorsOfManyJobsEqualThoseOfEachInput(t *testing.T) {
	s, rng := loadSubject(t, "roberta"), rand.New(rand.NewPCG(1, 2))
	first, second := make([]string, 400), make([]string, 400)
	for i := range first {
		first[i], second[i] = s.text(rng, rng.IntN(20)), s.text(rng, rng.IntN(400))
	}
	layout := tok.Layout{MaxLength: 200, PadTo: 200, Overflow: true, Stride: 3, Spans: true}
	var all tok.Tensors
	require.NoError(t, s.EncodeTensors(&all, first, second, layout))
	var want []tensorRow
	for i := range first {
		var one tok.Tensors
		require.NoError(t, s.EncodeTensors(&one, first[i:i+1], second[i:i+1], layout))
		for _, row := range rowsOf(&one) {
			row.Input = i
			want = append(want, row)
		}
	}
	require.Greater(t, len(want), len(first))
	require.Equal(t, want, rowsOf(&all))
}

func TestTensorsSayWhichRowsAreCut(t *testing.T) {
	bert, rng := withFields(t, "bert", nil), rand.New(rand.NewPCG(3, 4))
	var dst tok.Tensors
	for range 300 {
		words := [2]int{rng.IntN(1 << rng.IntN(11)), rng.IntN(1 << rng.IntN(11))}
		first, second := []string{strings.Repeat("a ", words[0])}, []string{strings.Repeat("a ", words[1])}
		tokens := words[0] + words[1] + 3
		if rng.IntN(2) == 0 {
			second = nil
			tokens = words[0] + 2
		}
		layout := tok.Layout{MaxLength: 3 + rng.IntN(128), TruncateLeft: rng.IntN(2) == 0, Overflow: second == nil && rng.IntN(2) == 0}
		require.NoError(t, bert.EncodeTensors(&dst, first, second, layout))
		require.Len(t, dst.Truncated, dst.Rows)
		for _, got := range dst.Truncated {
			require.Equal(t, tokens > layout.MaxLength && !layout.Overflow, got, "%v %+v", words, layout)
		}
	}
}
