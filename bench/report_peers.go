package main

import (
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"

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
	corpora, _, err := b.loadCorpora()
	if err != nil {
		return err
	}
	s := sheet{names: []string{ourName}}
	for _, peer := range pythonPeers {
		if b.peers.allows(peer.name) {
			s.names = append(s.names, peer.name)
		}
	}
	if b.base != "" {
		s.names = append(s.names, b.baseName())
	}
	specs := b.models.or(slices.Concat(gptModels, otherModels)...)
	shown := specs[max(slices.Index(specs, showcase), 0)]
	for _, spec := range specs {
		g, own, err := b.oursAndBase(spec)
		if err != nil {
			return err
		}
		contenders := slices.Concat(own, b.pythonContenders(g.model))
		if err := s.measureModel(b, g.name, contenders, corpora); err != nil {
			return err
		}
		if spec != shown {
			continue
		}
		if err := s.measureThreads(b, g.name, unlimited(contenders), own); err != nil {
			return err
		}
	}
	s.summary().write(b.out)
	return os.WriteFile(filepath.Join(b.outDir, "peers.tsv"), s.tsv(), 0o644)
}

// oursAndBase returns our contender, and that of -base if there is one.
func (b *bench) oursAndBase(spec string) (generated, []*contender, error) {
	g, ours, err := b.ours(spec)
	if err != nil || b.base == "" {
		return g, []*contender{ours}, err
	}
	base, err := b.baseContender(g.model)
	return g, []*contender{ours, base}, err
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
	if b.regimes.allowsAny(worker.Steady, worker.Short, worker.Grouped) {
		long, err := b.loadLong()
		if err != nil {
			return err
		}
		if err := s.measureEach(b, model, unlimited(contenders), long, worker.Warm); err != nil {
			return err
		}
	}
	if b.regimes.allowsAny(worker.Unseen, worker.Replay, worker.Decode) {
		task := worker.Unseen
		if b.regimes.allowsAny(worker.Replay, worker.Decode) {
			task = worker.Passes
		}
		if err := s.measureEach(b, model, contenders, corpora, task); err != nil {
			return err
		}
	}
	if !b.regimes.allows(worker.Footprint) {
		return nil
	}
	texts := typical(corpora)
	footprint := newCell(model, texts.name, contenders)
	s.cells = append(s.cells, footprint)
	return footprint.sample(contenders, worker.Footprint, texts.documents, 1)
}

func (s *sheet) measureEach(b *bench, model string, contenders []*contender, corpora []corpus, task string) error {
	for _, texts := range corpora {
		measured, err := b.measure(model, texts, contenders, task)
		if err != nil {
			return err
		}
		s.cells = append(s.cells, measured)
	}
	return nil
}

// measureThreads gives all contenders the first corpus, and only our own the others: a peer has to
// load again for each pass.
func (s *sheet) measureThreads(b *bench, model string, contenders, own []*contender) error {
	if !b.regimes.allows("threads") {
		return nil
	}
	long, err := b.loadLong()
	if err != nil {
		return err
	}
	for _, texts := range long {
		log.Printf("%s, %s, threads", model, texts.name)
		c := newCell(model, texts.name, contenders)
		for range b.rounds {
			for cores := 1; cores < 2*runtime.NumCPU(); cores *= 2 {
				if err := c.sample(contenders, worker.Batch, texts.documents, min(cores, runtime.NumCPU())); err != nil {
					return err
				}
			}
		}
		s.cells = append(s.cells, c)
		contenders = own
	}
	return nil
}

// unlimited leaves out the contenders that are too slow for a whole corpus.
func unlimited(contenders []*contender) []*contender {
	return slices.DeleteFunc(slices.Clone(contenders), func(con *contender) bool { return con.limit > 0 })
}
