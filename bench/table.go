package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

const missing = "-"

// A table is Markdown that also lines up in a terminal.
type table struct {
	title, note string
	labels      int // how many columns, from the left, hold words and not figures
	header      []string
	rows        [][]string
}

func (t *table) add(row ...string) { t.rows = append(t.rows, row) }

// write writes nothing if there are no rows.
func (t *table) write(w io.Writer) {
	if len(t.rows) == 0 {
		return
	}
	fmt.Fprintf(w, "\n### %s\n\n", t.title)
	if t.note != "" {
		fmt.Fprintf(w, "%s\n\n", t.note)
	}
	widths := make([]int, len(t.header))
	for _, row := range append([][]string{t.header}, t.rows...) {
		for i, text := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(text), len("--:"))
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		rule[i] = strings.Repeat("-", width-1) + ":"
		if i < t.labels {
			rule[i], widths[i] = strings.Repeat("-", width), -width
		}
	}
	for _, row := range append([][]string{t.header, rule}, t.rows...) {
		for i, text := range row {
			fmt.Fprintf(w, "| %*s ", widths[i], text)
		}
		fmt.Fprintln(w, "|")
	}
}

// number keeps about three digits.
func number(value float64) string {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return missing
	case size < 10:
		return strconv.FormatFloat(value, 'f', 2, 64)
	case size < 100:
		return strconv.FormatFloat(value, 'f', 1, 64)
	default:
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
}

// targets is the table of the project's goals. A goal that this run did not measure gets no row.
type targets struct{ table }

func newTargets() *targets {
	return &targets{table{title: "Targets", labels: 1, header: []string{"Measure", "Target", "Result", "Met"}}}
}

func (t *targets) atLeast(measure string, target, result float64) {
	t.judge(measure, fmt.Sprint("≥ ", target), result, result >= target)
}

func (t *targets) atMost(measure string, target, result float64) {
	t.judge(measure, fmt.Sprint("≤ ", target), result, result <= target)
}

func (t *targets) judge(measure, target string, result float64, met bool) {
	if !math.IsNaN(result) {
		t.add(measure, target, number(result), map[bool]string{true: "yes", false: "**no**"}[met])
	}
}
