package main

import (
	"math"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/bench/worker"
)

// A ratio is a row of the summary: some of our figures over something, in some cells.
type ratio struct {
	title           string // BASE stands for the base's commit
	figures         list
	of              func(s sheet, c cell, figure string) float64
	models, corpora list // nil for all
}

func overPeers(s sheet, c cell, figure string) float64 { return c.lead(ourName, figure, s.peers()...) }

func overBase(s sheet, c cell, figure string) float64 { return c.lead(ourName, figure, s.base()) }

func overReference(_ sheet, c cell, figure string) float64 { return c.lead(ourName, figure, reference) }

func overOneCore(_ sheet, c cell, figure string) float64 {
	return c.scores[ourName].median(figure) / c.scores[ourName].median(worker.BatchOn(1))
}

var (
	warmFigures  = list{worker.Steady, worker.Short, worker.Grouped}
	speedFigures = slices.Concat(warmFigures, list{worker.Unseen, worker.Replay, worker.Decode})
)

var ratios = []ratio{
	{title: "GPT family, steady", figures: list{worker.Steady}, of: overPeers, models: gptModels},
	{title: "GPT family, steady, to BASE", figures: list{worker.Steady}, of: overBase, models: gptModels},
	{title: "GPT family, short, batch against batch", figures: list{worker.Grouped}, of: overPeers, models: gptModels},
	{title: "GPT family, short, call against call", figures: list{worker.Short}, of: overPeers, models: gptModels},
	{title: "GPT family, unseen", figures: list{worker.Unseen}, of: overPeers, models: gptModels},
	{
		title: "The four that every peer loads, on four corpora", figures: list{worker.Unseen}, of: overPeers,
		models: list{"gpt2", "gpt-oss", "deepseek", "qwen3"}, corpora: list{"english", "code", "chinese", "russian"},
	},
	{title: "Every cell of every model, to BASE", figures: speedFigures, of: overBase},
	{title: "Two threads, steady, to one", figures: list{worker.BatchOn(2)}, of: overOneCore},
	{title: "GPT family, replay", figures: list{worker.Replay}, of: overPeers, models: gptModels},
	{title: "GPT family, decode", figures: list{worker.Decode}, of: overPeers, models: gptModels},
	{title: "Other models, steady and short", figures: warmFigures, of: overPeers, models: otherModels},
	{title: "Other models, unseen", figures: list{worker.Unseen}, of: overPeers, models: otherModels},
	{title: "Other models, replay", figures: list{worker.Replay}, of: overPeers, models: otherModels},
	{title: "Other models, unseen, to tokenizers 0.23.3", figures: list{worker.Unseen}, of: overReference, models: otherModels},
}

func (s sheet) summary() *table {
	t := &table{labels: 2, header: []string{"Times the fastest peer", "Worst cell", "Worst", "Mean"}}
	for _, r := range ratios {
		s.summarize(t, r)
	}
	return t
}

// summarize adds r's row to t, unless no cell has its figures.
func (s sheet) summarize(t *table, r ratio) {
	var leads []float64
	var worst string
	for _, c := range s.cells {
		for _, figure := range r.figures {
			lead := r.of(s, c, figure)
			if !r.models.allows(c.model) || !r.corpora.allows(c.corpus) || math.IsNaN(lead) {
				continue
			}
			leads = append(leads, lead)
			if lead > slices.Min(leads) {
				continue
			}
			worst = c.model + ", " + c.corpus
			if len(r.figures) > 1 {
				worst += ", " + figure
			}
		}
	}
	if leads != nil {
		title := strings.ReplaceAll(r.title, "BASE", strings.TrimPrefix(s.base(), basePrefix))
		t.add(title, worst, number(slices.Min(leads)), number(geometricMean(leads)))
	}
}
