package main

import (
	"math"
	"os"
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
	svg := chart([]cell{{"m", "<script>", map[string]*score{ourName: unseen(7)}}}, "m", []string{ourName, "absent"})
	assert.Contains(t, svg, "&lt;script&gt;")
	assert.NotContains(t, svg, "absent")
}
