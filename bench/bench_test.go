package main

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/bench/worker"
)

func unseen(samples ...float64) *score {
	return &score{samples: map[string][]float64{worker.Unseen: samples}}
}

func TestLeadIsOverTheFastestPeer(t *testing.T) {
	wrong := unseen(1000)
	wrong.differs = true
	c := cell{"m", "c", map[string]*score{
		ourName: unseen(900, 1, 600), "fast": unseen(100, 300), "slow": unseen(5), "wrong": wrong,
		"refuses": {failure: "cannot load"},
	}}
	assert.Equal(t, 3.0, c.lead(ourName, worker.Unseen, "absent", "refuses", "fast", "slow"))
	assert.Equal(t, 0.6, c.lead(ourName, worker.Unseen, "fast", "wrong"))
	assert.True(t, math.IsNaN(c.lead(ourName, worker.Unseen, "absent", "refuses")))
	assert.Equal(t, []string{"m", "c", "600", "1000 ≠", "cannot load", "-"},
		c.row(worker.Unseen, []string{ourName, "wrong", "refuses", "absent"}))
}

func TestSummaryNamesTheWorstCell(t *testing.T) {
	var out strings.Builder
	readSheet([]byte("figure\tmodel\tcorpus\ttokgen\tpeer\nunseen\tgpt2\ta\t90\t10 ≠\nunseen\tgpt2\tb\t5\t5\nunseen\tgpt2\tc\t5\tfails\n")).summary().write(&out)
	assert.Contains(t, out.String(), "| GPT family, unseen     | gpt2, b    |  1.00 | 3.00 |")
}

func TestTheBaseIsNoPeer(t *testing.T) {
	s := readSheet([]byte("figure\tmodel\tcorpus\ttokgen\tpeer\ttokgen@v1\n" +
		"steady\tgpt2\ta\t60\t20\t30\nshort\tgpt2\ta\t9\t10\t18\n" +
		"batch-1\tgpt2\ta\t50\t-\t-\nbatch-2\tgpt2\ta\t90\t-\t-\n"))
	assert.Equal(t, [][]string{
		{"GPT family, steady", "gpt2, a", "3.00", "3.00"},
		{"GPT family, steady, to v1", "gpt2, a", "2.00", "2.00"},
		{"GPT family, short, call against call", "gpt2, a", "0.90", "0.90"},
		{"Every cell of every model, to v1", "gpt2, a, short", "0.50", "1.00"},
		{"Two threads, steady, to one", "gpt2, a", "1.80", "1.80"},
	}, s.summary().rows)
	assert.Contains(t, s.chart("gpt2"), "0.90×, slower")
	assert.NotContains(t, s.chart("gpt2"), "v1")
}

func TestTheWarmRegimesShareNoText(t *testing.T) {
	var documents []string
	for _, part := range []struct {
		letter string
		count  int
	}{{"w", 5000}, {"t", 2000}, {"s", 130}, {"g", 130}} {
		documents = append(documents, slices.Repeat([]string{strings.Repeat(part.letter, 10_000)}, part.count)...)
	}
	long := worker.SplitLong(cutLong(documents))
	assert.Len(t, long.Warm, 5000)
	assert.Len(t, long.Timed, 2000)
	assert.Equal(t, 1_300_000, strings.Count(strings.Join(long.Short, ""), "s"))
	assert.Equal(t, 1_300_000, strings.Count(strings.Join(long.Grouped, ""), "g"))
	assert.Nil(t, cutLong(documents[1:]))
}

func TestTheManualIsDrawnFromItsData(t *testing.T) {
	files, err := drawn()
	require.NoError(t, err)
	for name, want := range files {
		got, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got), "run make bench-docs")
	}
}

func TestShortTextsHoldWholeCharacters(t *testing.T) {
	text := strings.Repeat("a天😀é", 100)
	texts := cutShort(text)
	assert.Equal(t, text, strings.Join(texts, ""))
	for _, short := range texts[:len(texts)-1] {
		assert.True(t, utf8.ValidString(short))
		assert.InDelta(t, shortSize+1.5, len(short), 1.5)
	}
}

func TestChartKeepsFileNamesAsText(t *testing.T) {
	svg := sheet{[]string{ourName, "absent"}, []cell{{"m", "<script>", map[string]*score{ourName: unseen(7)}}}}.chart("m")
	assert.Contains(t, svg, "&lt;script&gt;")
	assert.NotContains(t, svg, "absent")
}
