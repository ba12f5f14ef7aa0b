package main

import (
	"log"
	"slices"

	"github.com/tokgen/tokgen/bench/worker"
)

// A profiled is a row of the profile.
type profiled struct {
	*score
	labels []string
}

// profileReport says where the engine's time goes in each cell.
func (b *bench) profileReport() error {
	var rows []profiled
	for _, spec := range b.models.or(gptModels...) {
		g, ours, err := b.ours(spec)
		if err != nil {
			return err
		}
		for _, regime := range []string{worker.Steady, worker.Short, worker.Unseen} {
			corpora, err := b.corporaOf(regime)
			if err != nil {
				return err
			}
			for _, texts := range corpora {
				log.Printf("%s, %s, %s", g.name, regime, texts.name)
				s, err := b.alone(g.name, ours, worker.Profile+regime, texts, 1)
				if err != nil {
					return err
				}
				rows = append(rows, profiled{s, []string{g.name, regime, texts.name}})
			}
		}
	}
	profileTable(rows).write(b.out)
	return nil
}

// corporaOf returns nothing for a regime that is not chosen.
func (b *bench) corporaOf(regime string) ([]corpus, error) {
	switch {
	case !b.regimes.allows(regime):
		return nil, nil
	case regime == worker.Unseen:
		corpora, _, err := b.loadCorpora()
		return corpora, err
	default:
		return b.loadLong()
	}
}

func profileTable(rows []profiled) *table {
	var figures []string
	for _, row := range rows {
		for _, figure := range row.figures {
			if !slices.Contains(figures, figure) {
				figures = append(figures, figure)
			}
		}
	}
	t := &table{
		title:  "Profile",
		note:   "The stages are in ns a byte. Reading the clock adds to each, most of all for short texts.",
		labels: 3,
		header: append([]string{"Model", "Regime", "Corpus"}, figures...),
	}
	for _, row := range rows {
		texts := row.labels
		for _, figure := range figures {
			texts = append(texts, row.text(figure))
		}
		t.add(texts...)
	}
	return t
}
