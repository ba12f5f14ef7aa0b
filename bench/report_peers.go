package main

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/tokgen/tokgen/bench/worker"
)

const (
	gigatoken = "gigatoken"
	reference = "tokenizers-0.23"

	// showcase is the model of the chart and of thread scaling, if it is measured. Every peer loads it.
	showcase = "gpt-oss"
)

var (
	gptModels   = list{"gpt2", "cl100k", "llama-3", "gpt-oss", "tekken", "deepseek", "qwen3"}
	otherModels = list{"llama-2", "gemma-3", "bert-base-uncased", "t5"}
)

// A pythonPeer is a loader of adapters.py.
type pythonPeer struct {
	name, loader string
	models       list // if set, the only ones on which it comes near the fastest peer
	slowOn       list
}

var pythonPeers = []pythonPeer{
	{name: gigatoken, loader: "gigatoken"},
	{name: "fastokens", loader: "fastokens"},
	{name: "tokenizers-1.0", loader: "tokenizers", slowOn: otherModels},
	{name: "tokie", loader: "tokie", models: list{"cl100k", "bert-base-uncased", "t5"}, slowOn: otherModels},
	{name: "quicktok", loader: "quicktok", models: list{"cl100k"}},
	{name: reference, loader: "reference"},
}

func (b *bench) peersReport() error {
	corpora, together, err := b.loadCorpora()
	if err != nil {
		return err
	}
	s := sheet{names: []string{ourName}}
	for _, peer := range pythonPeers {
		if b.peers.allows(peer.name) {
			s.names = append(s.names, peer.name)
		}
	}
	specs := b.models.or(slices.Concat(gptModels, otherModels)...)
	shown := specs[max(slices.Index(specs, showcase), 0)]
	for _, spec := range specs {
		g, ours, err := b.ours(spec)
		if err != nil {
			return err
		}
		contenders := append([]*contender{ours}, b.pythonContenders(g.model)...)
		if err := s.measureModel(b, g.name, contenders, corpora); err != nil {
			return err
		}
		if spec != shown {
			continue
		}
		if err := s.measureThreads(b, g.name, contenders, together); err != nil {
			return err
		}
	}
	s.summary().write(b.out)
	return os.WriteFile(filepath.Join(b.outDir, "peers.tsv"), s.tsv(), 0o644)
}

func (b *bench) pythonContenders(m model) []*contender {
	var contenders []*contender
	for _, peer := range pythonPeers {
		// A peer that is asked for by name runs on every model.
		if !slices.Contains(b.peers, peer.name) && (len(b.peers) > 0 || !peer.models.allows(m.name)) {
			continue
		}
		c := &contender{name: peer.name, command: []string{b.python, "peer.py", peer.loader, m.path}, forks: !b.fresh}
		if c.forks {
			c.command = append(c.command, "--fork")
		}
		if peer.name == reference {
			c.command[0], c.limit = b.referencePython, slowestLimit
		} else if slices.Contains(peer.slowOn, m.name) {
			c.limit = slowLimit
		}
		contenders = append(contenders, c)
	}
	return contenders
}

func (s *sheet) measureModel(b *bench, model string, contenders []*contender, corpora []corpus) error {
	defer unload(contenders)
	var tasks []string
	if b.regimes.allows(worker.Replay) || b.regimes.allows(worker.Decode) {
		tasks = append(tasks, worker.Passes)
	} else if b.regimes.allows(worker.Unseen) {
		tasks = append(tasks, worker.Unseen)
	}
	for _, task := range []string{worker.Short, worker.Grouped} {
		if b.regimes.allows(task) {
			tasks = append(tasks, task)
		}
	}
	for _, texts := range corpora {
		if len(tasks) == 0 {
			break
		}
		measured, err := b.measure(model, texts, contenders, tasks...)
		if err != nil {
			return err
		}
		s.cells = append(s.cells, measured)
	}
	if err := s.measureSteady(b, model, contenders); err != nil || !b.regimes.allows(worker.Footprint) {
		return err
	}
	texts := typical(corpora)
	footprint := newCell(model, texts.name, contenders)
	s.cells = append(s.cells, footprint)
	return footprint.sample(contenders, worker.Footprint, texts.documents, 1)
}

func (s *sheet) measureThreads(b *bench, model string, contenders []*contender, texts textSet) error {
	if !b.regimes.allows("threads") {
		return nil
	}
	contenders = unlimited(contenders)
	var counts []int
	for cores := 1; cores < 2*runtime.NumCPU(); cores *= 2 {
		counts = append(counts, min(cores, runtime.NumCPU()))
		s.cells = append(s.cells, newCell(model, strconv.Itoa(counts[len(counts)-1]), contenders))
	}
	for range b.rounds {
		for i, cores := range counts {
			if err := s.cells[len(s.cells)-len(counts)+i].sample(contenders, worker.Batch, texts, cores); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sheet) measureSteady(b *bench, model string, contenders []*contender) (err error) {
	if !b.regimes.allows(worker.Steady) {
		return nil
	}
	if b.long == nil {
		if b.long, err = b.loadSteady(); err != nil {
			return err
		}
	}
	for _, texts := range b.long {
		measured, err := b.measure(model, texts, unlimited(contenders), worker.Steady)
		if err != nil {
			return err
		}
		s.cells = append(s.cells, measured)
	}
	return nil
}

// unlimited leaves out the contenders that are too slow for a whole corpus.
func unlimited(contenders []*contender) []*contender {
	return slices.DeleteFunc(slices.Clone(contenders), func(con *contender) bool { return con.limit > 0 })
}
