package main

import (
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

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

func TestTargetsShowMissesAndLeaveOutWhatWasNotMeasured(t *testing.T) {
	goals := newTargets()
	goals.atLeast("mean", 2, geometricMean([]float64{1, 9}))
	goals.atMost("size", 3, 3.5)
	goals.atLeast("unmeasured", 1, least(nil))
	var out strings.Builder
	goals.write(&out)
	assert.Equal(t, `
### Targets

| Measure | Target | Result |    Met |
| ------- | -----: | -----: | -----: |
| mean    |    ≥ 2 |   3.00 |    yes |
| size    |    ≤ 3 |   3.50 | **no** |
`, out.String())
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
