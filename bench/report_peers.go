package main

import (
	"cmp"
	"math"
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

var regimes = []struct{ figure, title, note string }{
	{worker.Unseen, "Unseen", "The first pass of a process over 10 kB documents."},
	{worker.Replay, "Replay", "The second pass over the same documents."},
	{worker.Short, "Short", "Unseen texts of 130 bytes. tokgen makes a call for each; a peer gets batches if those are faster."},
	{worker.Decode, "Decode", "The ids of the first 100 documents, a call for each."},
}

// A comparison is everything that is measured against the Python peers.
type comparison struct {
	peers      []string
	cells      []cell
	footprints []cell
	threads    []cell // with the number of cores for a corpus name
}

func (b *bench) peersReport() error {
	corpora, together, err := b.loadCorpora()
	if err != nil {
		return err
	}
	var c comparison
	for _, peer := range pythonPeers {
		if b.peers.allows(peer.name) {
			c.peers = append(c.peers, peer.name)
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
		if err := c.measureModel(b, g.name, contenders, corpora); err != nil {
			return err
		}
		if spec != shown {
			continue
		}
		if err := c.measureThreads(b, g.name, contenders, together); err != nil {
			return err
		}
		if svg := chart(c.cells, g.name, c.names()); svg != "" {
			if err := os.WriteFile(filepath.Join(b.outDir, "peers.svg"), []byte(svg), 0o644); err != nil {
				return err
			}
		}
	}
	for _, t := range c.tables(b.regimes) {
		t.write(b.out)
	}
	return nil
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

func (c *comparison) names() []string { return append([]string{ourName}, c.peers...) }

func (c *comparison) measureModel(b *bench, model string, contenders []*contender, corpora []corpus) error {
	defer unload(contenders)
	var tasks []string
	if b.regimes.allows(worker.Replay) || b.regimes.allows(worker.Decode) {
		tasks = append(tasks, worker.Passes)
	} else if b.regimes.allows(worker.Unseen) {
		tasks = append(tasks, worker.Unseen)
	}
	if b.regimes.allows(worker.Short) {
		tasks = append(tasks, worker.Short)
	}
	for _, texts := range corpora {
		if len(tasks) == 0 {
			break
		}
		measured, err := b.measure(model, texts, contenders, tasks...)
		if err != nil {
			return err
		}
		c.cells = append(c.cells, measured)
	}
	if !b.regimes.allows(worker.Footprint) {
		return nil
	}
	texts := typical(corpora)
	footprint := newCell(model, texts.name, contenders)
	c.footprints = append(c.footprints, footprint)
	return footprint.sample(contenders, worker.Footprint, texts.documents, 1)
}

func (c *comparison) measureThreads(b *bench, model string, contenders []*contender, texts textSet) error {
	if !b.regimes.allows("threads") {
		return nil
	}
	contenders = slices.DeleteFunc(slices.Clone(contenders), func(con *contender) bool { return con.limit > 0 })
	var counts []int
	for cores := 1; cores < 2*runtime.NumCPU(); cores *= 2 {
		counts = append(counts, min(cores, runtime.NumCPU()))
		c.threads = append(c.threads, newCell(model, strconv.Itoa(counts[len(counts)-1]), contenders))
	}
	for range b.rounds {
		for i, cores := range counts {
			if err := c.threads[i].sample(contenders, worker.Batch, texts, cores); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *comparison) tables(chosen list) []*table {
	plain := func(title, note, column, figure string, cells []cell) *table {
		t := &table{title: title, note: note, labels: 2, header: append([]string{"Model", cmp.Or(column, "Corpus")}, c.names()...)}
		for _, cell := range cells {
			t.add(cell.row(figure, c.names())...)
		}
		return t
	}
	tables := []*table{&c.targets().table}
	for _, regime := range regimes {
		if !chosen.allows(regime.figure) {
			continue
		}
		note := regime.note + " MB/s of text on one core. ≠ marks a peer whose ids differ."
		t := plain(regime.title, note, "", regime.figure, c.cells)
		t.header = append(t.header, "× fastest peer")
		for i, cell := range c.cells {
			t.rows[i] = append(t.rows[i], number(cell.lead(ourName, regime.figure, c.peers...)))
		}
		tables = append(tables, t)
	}
	const interpreter = " One process each. A peer's figure includes the Python interpreter."
	return append(tables,
		plain("Time to first token", "Milliseconds from the start of the process."+interpreter, "", worker.First, c.footprints),
		plain("Peak RSS", "Megabytes, after the corpus, or a slow peer's part of it, is read and encoded a document at a time."+interpreter, "", worker.RSS, c.footprints),
		plain("Threads", "MB/s for all corpora, unseen, in one batch call.", "Cores", worker.Batch, c.threads),
	)
}

func (c *comparison) targets() *targets {
	gpt := func(figure string) []float64 { return leads(c.cells, gptModels, nil, ourName, figure, c.peers...) }
	worst := func(models, corpora list, peers ...string) float64 {
		return least(leads(c.cells, models, corpora, ourName, worker.Unseen, peers...))
	}
	scaling := math.NaN()
	if len(c.threads) > 1 {
		scaling = c.threads[1].scores[ourName].median(worker.Batch) / c.threads[0].scores[ourName].median(worker.Batch)
	}
	t := newTargets()
	t.note = "Ratios to the fastest peer of each cell, unless one is named. A mean is geometric."
	t.atLeast("GPT models, unseen, worst cell", 1, least(gpt(worker.Unseen)))
	t.atLeast("GPT models, unseen, mean", 1.5, geometricMean(gpt(worker.Unseen)))
	t.atLeast("GPT models, unseen chinese and japanese, worst cell, to gigatoken", 2, worst(gptModels, list{"chinese", "japanese"}, gigatoken))
	t.atLeast("GPT models, replay, mean", 1, geometricMean(gpt(worker.Replay)))
	t.atLeast("GPT models, short, mean", 2, geometricMean(gpt(worker.Short)))
	t.atLeast("GPT models, short, worst cell", 2, least(gpt(worker.Short)))
	t.atLeast("GPT models, decode, mean", 3, geometricMean(gpt(worker.Decode)))
	t.atLeast("GPT models, decode, worst cell", 3, least(gpt(worker.Decode)))
	t.atLeast("Two threads, to one", 1.8, scaling)
	t.atLeast("Other models, unseen, worst cell", 1, worst(otherModels, nil, c.peers...))
	t.atLeast("Other models, unseen english and code, worst cell, to "+reference, 50, worst(otherModels, list{"english", "code"}, reference))
	t.atLeast("Other models, unseen chinese, worst cell, to "+reference, 15, worst(otherModels, list{"chinese"}, reference))
	return t
}
