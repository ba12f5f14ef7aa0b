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
	chartHeight  = 380
	margin       = 20
	plotTop      = 90
	plotBottom   = chartHeight - 36
	groupGap     = 14
	legendStride = 130
)

// barColors stay apart for colour-blind readers. The first is tokgen's.
var barColors = []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#777777", "#d55e00", "#56b4e9"}

// chart draws a model's unseen speeds as a group of bars for each corpus, leaving out those whose
// ids differ. It returns nothing if there are no such speeds.
func chart(cells []cell, model string, names []string) string {
	cells = slices.DeleteFunc(slices.Clone(cells), func(c cell) bool {
		return c.model != model || math.IsNaN(c.scores[ourName].median(worker.Unseen))
	})
	speed := func(c cell, name string) float64 {
		if value := c.scores[name].median(worker.Unseen); !math.IsNaN(value) && !c.scores[name].differs {
			return value
		}
		return 0
	}
	top := 0.0
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		best := 0.0
		for _, c := range cells {
			best = max(best, speed(c, name))
		}
		top = max(top, best)
		return best == 0
	})
	if top == 0 {
		return ""
	}

	var svg canvas
	title := "Encoding unseen text with " + model + " on one core, in MB/s"
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" role="img">`+"\n", chartWidth, chartHeight)
	fmt.Fprintf(&svg, "<title>%s</title>\n", html.EscapeString(title))
	svg.box(0, 0, chartWidth, chartHeight, "#ffffff")
	svg.text(margin, 30, 17, "start", title)
	groupWidth := float64(chartWidth-2*margin) / float64(len(cells))
	barWidth := (groupWidth - groupGap) / float64(len(names))
	for i, c := range cells {
		svg.text(margin+groupWidth*(float64(i)+0.5), plotBottom+20, 13, "middle", c.corpus)
	}
	for n, name := range names {
		color := barColors[n%len(barColors)]
		svg.box(float64(margin+n*legendStride), 46, 12, 12, color)
		svg.text(float64(margin+n*legendStride+17), 57, 13, "start", name)
		for i, c := range cells {
			if value := speed(c, name); value > 0 {
				x := margin + groupWidth*float64(i) + groupGap/2 + barWidth*float64(n)
				height := (plotBottom - plotTop) * value / top
				svg.box(x, plotBottom-height, barWidth-1, height, color)
				svg.text(x+barWidth/2, plotBottom-height-4, 10, "middle", barLabel(value))
			}
		}
	}
	return svg.String() + "</svg>\n"
}

type canvas struct{ strings.Builder }

func (c *canvas) box(x, y, width, height float64, color string) {
	fmt.Fprintf(c, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`+"\n", x, y, width, height, color)
}

func (c *canvas) text(x, y float64, size int, anchor, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" font-size="%d" text-anchor="%s" fill="#222222">%s</text>`+"\n",
		x, y, size, anchor, html.EscapeString(text))
}

// barLabel keeps a figure as narrow as its bar.
func barLabel(value float64) string {
	if value < 10 {
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}
