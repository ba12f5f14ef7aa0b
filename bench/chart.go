package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/bench/worker"
)

// The chart's geometry, in pixels.
const (
	chartWidth   = 860
	headHeight   = 72
	panelHeight  = 240
	plotTop      = 46 // within a panel
	plotBottom   = panelHeight - 50
	margin       = 20
	groupGap     = 14
	legendStride = 130
)

// barColors stay apart for colour-blind readers. The first is tokgen's.
var barColors = []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#777777", "#d55e00", "#56b4e9"}

const (
	inkColor  = "#222222"
	lossColor = "#c00000"
)

// A panel shows one figure, as a group of bars for each corpus.
type panel struct{ figure, title string }

var panelRows = [][]panel{
	{
		{worker.Steady, "Warm, 10 kB documents"},
		{worker.Short, "Warm, 130 bytes, a call each"},
		{worker.Grouped, "Warm, 130 bytes, in batches"},
	},
	{{worker.Unseen, "A fresh process, 10 kB documents"}},
}

// chart draws a model's speeds beside the peers'.
func (s sheet) chart(model string) string {
	var body canvas
	var legend []string
	y := float64(headHeight)
	for _, row := range panelRows {
		row = slices.DeleteFunc(slices.Clone(row), func(p panel) bool { return s.only(model, p.figure).cells == nil })
		for i, p := range row {
			part := s.only(model, p.figure)
			width := float64(chartWidth-margin) / float64(len(row))
			body.panel(part, p, s.color, margin+width*float64(i), y, width-margin)
			legend = append(legend, part.names...)
		}
		if len(row) > 0 {
			y += panelHeight
		}
	}

	var svg canvas
	title := "Encoding unseen text with " + model + " on one core: MB/s, and times the fastest peer"
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %.0f" font-family="sans-serif" role="img">`+"\n", chartWidth, y)
	fmt.Fprintf(&svg, "<title>%s</title>\n", html.EscapeString(title))
	svg.box(0, 0, chartWidth, y, "#ffffff")
	svg.text(margin, 30, 17, "start", inkColor, title)
	x := float64(margin)
	for _, name := range s.names {
		if slices.Contains(legend, name) {
			svg.box(x, 46, 12, 12, s.color(name))
			svg.text(x+17, 57, 13, "start", inkColor, name)
			x += legendStride
		}
	}
	return svg.String() + body.String() + "</svg>\n"
}

func (s sheet) color(name string) string {
	return barColors[slices.Index(s.names, name)%len(barColors)]
}

// only returns the cells of a model that have a figure, and the peers that have it there.
func (s sheet) only(model, figure string) sheet {
	has := func(c cell, name string) bool { return !math.IsNaN(c.scores[name].median(figure)) }
	part := sheet{names: []string{ourName}}
	for _, c := range s.cells {
		if c.model == model && has(c, ourName) {
			part.cells = append(part.cells, c)
		}
	}
	for _, name := range s.peers() {
		if slices.ContainsFunc(part.cells, func(c cell) bool { return has(c, name) }) {
			part.names = append(part.names, name)
		}
	}
	return part
}

func (c *canvas) panel(s sheet, p panel, color func(name string) string, left, top, width float64) {
	c.text(left, top+20, 14, "start", inkColor, p.title)
	best := 0.0
	for _, group := range s.cells {
		for _, name := range s.names {
			if value := group.scores[name].median(p.figure); value > best {
				best = value
			}
		}
	}
	bottom := top + plotBottom
	groupWidth := width / float64(len(s.cells))
	barWidth := (groupWidth - groupGap) / float64(len(s.names))
	for i, group := range s.cells {
		start := left + groupWidth*float64(i)
		for n, name := range s.names {
			if value := group.scores[name].median(p.figure); value > 0 {
				x := start + groupGap/2 + barWidth*float64(n)
				height := (plotBottom - plotTop) * value / best
				c.box(x, bottom-height, barWidth-1, height, color(name))
				c.text(x+barWidth/2, bottom-height-4, 10, "middle", inkColor, barLabel(value))
			}
		}
		middle := start + groupWidth/2
		c.text(middle, bottom+17, 13, "middle", inkColor, group.corpus)
		switch lead := overPeers(s, group, p.figure); {
		case lead < 1:
			c.text(middle, bottom+34, 13, "middle", lossColor, number(lead)+"×, slower")
		case lead >= 1:
			c.text(middle, bottom+34, 13, "middle", color(ourName), number(lead)+"×")
		}
	}
}

type canvas struct{ strings.Builder }

func (c *canvas) box(x, y, width, height float64, color string) {
	fmt.Fprintf(c, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`+"\n", x, y, width, height, color)
}

func (c *canvas) text(x, y float64, size int, anchor, color, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" font-size="%d" text-anchor="%s" fill="%s">%s</text>`+"\n",
		x, y, size, anchor, color, html.EscapeString(text))
}

// barLabel keeps a figure as narrow as its bar.
func barLabel(value float64) string {
	if value < 10 {
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}
