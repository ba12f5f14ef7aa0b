package main

import (
	"cmp"

	"github.com/tokgen/tokgen/bench/worker"
)

// quickReport compares the working tree with another commit.
func (b *bench) quickReport() error {
	b.base = cmp.Or(b.base, "HEAD")
	b.corpora = b.corpora.or("english", "code", "chinese", "russian")
	b.regimes = b.regimes.or(worker.Steady, worker.Short, worker.Grouped, worker.Unseen, worker.Replay)
	corpora, _, err := b.loadCorpora()
	if err != nil {
		return err
	}
	s := sheet{names: []string{ourName, b.baseName()}}
	for _, spec := range b.models.or("gpt2", showcase) {
		g, contenders, err := b.oursAndBase(spec)
		if err != nil {
			return err
		}
		if err := s.measureModel(b, g.name, contenders, corpora); err != nil {
			return err
		}
	}
	cells := &table{title: "Cells", note: "MB/s, and times " + b.base + ".", labels: 2, header: append([]string{"Model", "Corpus"}, b.regimes...)}
	for _, c := range s.cells {
		row := []string{c.model, c.corpus}
		for _, regime := range b.regimes {
			text := c.scores[ourName].text(regime)
			if text != missing {
				text += " " + number(c.lead(ourName, regime, b.baseName()))
			}
			row = append(row, text)
		}
		if c.scores[b.baseName()].differs {
			row[1] += " ≠"
		}
		cells.add(row...)
	}
	cells.write(b.out)

	summary := &table{title: "Regimes", note: "Means are geometric.", labels: 2, header: []string{"Times " + b.base, "Worst cell", "Worst", "Mean"}}
	for _, regime := range b.regimes {
		s.summarize(summary, ratio{title: regime, figures: list{regime}, of: overBase})
	}
	summary.write(b.out)
	return nil
}
