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
	if t.title != "" {
		fmt.Fprintf(w, "\n### %s\n\n%s\n\n", t.title, t.note)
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
