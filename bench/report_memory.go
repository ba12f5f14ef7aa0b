package main

import (
	"fmt"
	"strings"

	"github.com/tokgen/tokgen/bench/worker"
)

const spansSize = 8e6

var spansModels = list{"gpt-oss", "qwen3", "llama-2", "gemma-3", "bert-base-uncased", "t5", "xlnet-base-cased", "modernbert", "clip-base"}

func (b *bench) crowd() (*table, error) {
	t := &table{
		title: "Many models and goroutines", labels: 1, header: []string{"Models", "GOMAXPROCS", "Peak MB"},
		note: "64 goroutines share all corpora, and encode each document with every model. The peak leaves out the blobs and the text.",
	}
	_, together, err := b.loadCorpora()
	if err != nil {
		return nil, err
	}
	var imports, tokenizers string
	specs := b.models.or("gpt2", "gpt-oss", "qwen3", "llama-2", "bert-base-uncased")
	for i, spec := range specs {
		g, err := b.generate(spec, "fast")
		if err != nil {
			return nil, err
		}
		imports += fmt.Sprintf("import m%d %q\n", i, workImport+"/"+g.folder()+"/model")
		tokenizers += fmt.Sprintf("m%d.Tokenizer, ", i)
	}
	program, err := buildProgram("crowd", "package main\nimport \"github.com/tokgen/tokgen/bench/ours\"\n"+imports+"func main() { ours.ServeCrowd("+tokenizers+") }")
	if err != nil {
		return nil, err
	}
	for _, procs := range []int{2, 64} {
		result, err := (&contender{command: []string{program}}).ask(worker.Crowd, together, procs)
		if err != nil {
			return nil, err
		}
		t.add(strings.Join(specs, ", "), fmt.Sprint(procs), number(result.Figures[0].Value))
	}
	return t, nil
}

func (b *bench) stores() (*table, error) {
	const procs = 64
	t := &table{
		title: "Storing in a crowd", labels: 2, header: []string{"Model", "Corpus", "Stores lost, %", "Serial time, %"},
		note: "64 goroutines share a corpus, with GOMAXPROCS 64 and an empty cache. Serial time is that of mapping tables, over the processor time.",
	}
	long, err := b.loadLong()
	if err != nil {
		return nil, err
	}
	g, ours, err := b.ours(b.models.or(showcase)[0])
	if err != nil {
		return nil, err
	}
	for _, texts := range long {
		s, err := b.alone(g.name, ours, worker.Stores, texts, procs)
		if err != nil {
			return nil, err
		}
		t.add(g.name, texts.name, s.text(worker.Lost), s.text(worker.Serial))
	}
	return t, nil
}

func (b *bench) spans() (*table, error) {
	corpora, _, err := b.loadCorpora()
	if err != nil {
		return nil, err
	}
	texts := typical(corpora)
	t := &table{
		title: "Spans", note: "EncodeSpans of 8 MB of " + texts.name + " in one call, with warm caches.",
		labels: 1, header: []string{"Model", "Times the cost of Encode", "MB beyond the result"},
	}
	for _, spec := range b.models.or(spansModels...) {
		g, ours, err := b.ours(spec)
		if err != nil {
			return nil, err
		}
		ours.limit = spansSize
		c, err := b.measure(g.name, texts, []*contender{ours}, worker.Spans)
		if err != nil {
			return nil, err
		}
		s := c.scores[ourName]
		t.add(g.name, number(s.median(worker.Unseen)/s.median(worker.Spans)), s.text(worker.SpansRSS))
	}
	return t, nil
}
