package main

import (
	"slices"

	"github.com/tokgen/tokgen/bench/worker"
)

const (
	pureGo     = "purego"
	tiktokenGo = "tiktoken-go"
	pkoukk     = "pkoukk"
)

// encodings names the models that the Go peers have built in.
var encodings = map[string]string{"gpt2": "r50k_base", "cl100k": "cl100k_base", "gpt-oss": "o200k_base"}

// goPeers returns those of the named Go peers that are chosen and have the model.
func (b *bench) goPeers(model string, names ...string) ([]*contender, error) {
	var peers []*contender
	for _, name := range names {
		if encodings[model] != "" && b.peers.allows(name) {
			peers = append(peers, &contender{name: name, command: []string{goPeersProgram, name, encodings[model]}, limit: slowestLimit})
		}
	}
	return peers, goBuild(goPeersProgram, "./gopeers")
}

func (b *bench) goReport() error {
	corpora, _, err := b.loadCorpora()
	if err != nil {
		return err
	}
	var cells []cell
	for _, spec := range b.models.or("cl100k") {
		measured, err := b.measureWithGoPeers(spec, corpora)
		if err != nil {
			return err
		}
		cells = append(cells, measured...)
	}
	goTable(cells).write(b.out)
	return nil
}

func (b *bench) measureWithGoPeers(spec string, corpora []corpus) ([]cell, error) {
	g, ours, err := b.ours(spec)
	if err != nil {
		return nil, err
	}
	portable, err := g.contender(pureGo, "purego")
	if err != nil {
		return nil, err
	}
	peers, err := b.goPeers(g.name, tiktokenGo, pkoukk)
	if err != nil {
		return nil, err
	}
	cells := make([]cell, len(corpora))
	for i, texts := range corpora {
		if cells[i], err = b.measure(g.name, texts, append([]*contender{ours, portable}, peers...), worker.Unseen); err != nil {
			return nil, err
		}
		for range b.rounds {
			if err := cells[i].sample([]*contender{ours}, worker.Stages, texts.documents, 1); err != nil {
				return nil, err
			}
		}
	}
	return cells, nil
}

func goTable(cells []cell) *table {
	var stages []string
	for _, c := range cells {
		for _, figure := range c.scores[ourName].figures {
			if figure != worker.Unseen && !slices.Contains(stages, figure) {
				stages = append(stages, figure)
			}
		}
	}
	names := []string{ourName, pureGo, tiktokenGo, pkoukk}
	t := &table{
		title:  "Against the Go peers",
		note:   "Unseen text on one core, in MB/s; ≠ marks ids that differ. The stages are tokgen's, in ns a byte.",
		labels: 2,
		header: slices.Concat([]string{"Model", "Corpus"}, names, []string{"× tiktoken-go"}, stages),
	}
	for _, c := range cells {
		row := append(c.row(worker.Unseen, names), number(c.lead(ourName, worker.Unseen, tiktokenGo)))
		for _, stage := range stages {
			row = append(row, c.scores[ourName].text(stage))
		}
		t.add(row...)
	}
	return t
}
