package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/tokgen/tokgen/bench/worker"
)

const (
	stripped    = "-ldflags=-s -w"
	coldStarts  = 201
	hostileSize = 1_000_000
)

// hostileModels has every model type and each way of splitting.
var hostileModels = []string{
	"gpt2", "cl100k", "gpt-oss", "deepseek", "qwen3", "llama-2", "gemma-3", "bert-base-uncased", "t5",
	"wordlevel=../conformance/testdata/wordlevel.json",
}

var hostileRuns = []struct{ name, unit string }{
	{"a", "a"}, {"spaces", " "}, {"line feeds", "\n"}, {"digits", "7"}, {"Han", "天"}, {"marks", "\u0301"},
}

func (b *bench) limitsReport() error {
	// Generation goes first, while this process is small: a child's peak memory starts at its parent's.
	parts := []struct {
		name    string
		measure func() (*table, error)
	}{{"generate", b.generation}, {"profiles", b.profiles}, {"crowd", b.crowd}, {"stores", b.stores}, {"spans", b.spans}, {"hostile", b.hostile}}
	for _, part := range parts {
		if b.regimes.allows(part.name) {
			t, err := part.measure()
			if err != nil {
				return err
			}
			t.write(b.out)
		}
	}
	return nil
}

func (b *bench) generation() (*table, error) {
	t := &table{title: "Generation", note: "One run on all cores.", labels: 1, header: []string{"Model", "Seconds", "Peak MB"}}
	for _, spec := range b.models.or("gpt-oss", "gemma-3") {
		m, err := b.openModel(spec)
		if err != nil {
			return nil, err
		}
		cmd, begin := generated{m, "fast"}.command(), time.Now()
		if err := runQuietly(cmd); err != nil {
			return nil, err
		}
		seconds, megabytes := time.Since(begin).Seconds(), peakMegabytes(cmd.ProcessState)
		t.add(m.name, number(seconds), number(megabytes))
	}
	return t, nil
}

// A weight is what one profile of one model costs and gives.
type weight struct {
	megabytes, coldStart, rss, speed, lead float64
}

func (b *bench) profiles() (*table, error) {
	corpora, _, err := b.loadCorpora()
	if err != nil {
		return nil, err
	}
	texts := typical(corpora)
	t := &table{
		title: "Profiles",
		note: "Size and cold start are those of a stripped program that counts one sentence; cold start is its time beyond " +
			"an empty program's. RSS and speed are for the unseen " + texts.name + " corpus on one core.",
		labels: 2,
		header: []string{"Model", "Profile", "Size, MB", "Cold start, ms", "Peak RSS, MB", "MB/s", "× tiktoken-go"},
	}
	for _, spec := range b.models.or("gpt2", "gpt-oss") {
		for _, profile := range []string{"fast", "small"} {
			g, err := b.generate(spec, profile)
			if err != nil {
				return nil, err
			}
			w, err := b.weigh(g, texts)
			if err != nil {
				return nil, err
			}
			t.add(g.name, profile, number(w.megabytes), number(w.coldStart), number(w.rss), number(w.speed), number(w.lead))
		}
	}
	return t, nil
}

func (b *bench) weigh(g generated, texts corpus) (w weight, err error) {
	counter, err := g.program("counter", counterSource, stripped)
	if err != nil {
		return w, err
	}
	info, err := os.Stat(counter)
	if err != nil {
		return w, err
	}
	w.megabytes = float64(info.Size()) / 1e6
	if w.coldStart, err = coldStart(counter); err != nil {
		return w, err
	}
	ours, err := g.contender(ourName, "")
	if err != nil {
		return w, err
	}
	peers, err := b.goPeers(g.name, tiktokenGo)
	if err != nil {
		return w, err
	}
	c, err := b.measure(g.folder(), texts, append([]*contender{ours}, peers...), worker.Unseen, worker.Footprint)
	w.rss, w.speed = c.scores[ourName].median(worker.RSS), c.scores[ourName].median(worker.Unseen)
	w.lead = c.lead(ourName, worker.Unseen, tiktokenGo)
	return w, err
}

// coldStart returns how many milliseconds longer than an empty program a program runs.
func coldStart(program string) (float64, error) {
	empty, err := buildProgram("empty", emptySource, stripped)
	if err != nil {
		return 0, err
	}
	times := map[string][]float64{}
	for range coldStarts {
		for _, path := range []string{program, empty} {
			begin := time.Now()
			if err := exec.Command(path).Run(); err != nil {
				return 0, err
			}
			times[path] = append(times[path], time.Since(begin).Seconds()*1e3)
		}
	}
	return median(times[program]) - median(times[empty]), nil
}

func (b *bench) hostile() (*table, error) {
	t := &table{
		title:  "Hostile input",
		note:   "One run of a single character: the milliseconds for 10 MB, and in brackets how many times the cost of 1 MB that is.",
		labels: 1,
		header: []string{"Model"},
	}
	inputs := make([][2]textSet, len(hostileRuns))
	for i, run := range hostileRuns {
		t.header = append(t.header, run.name)
		for j, size := range []int{hostileSize, 10 * hostileSize} {
			inputs[i][j] = newTextSet(fmt.Sprint("hostile.", i, ".", j), []string{strings.Repeat(run.unit, size/len(run.unit))})
		}
	}
	for _, spec := range b.models.or(hostileModels...) {
		g, ours, err := b.ours(spec)
		if err != nil {
			return nil, err
		}
		log.Printf("%s, hostile input", g.name)
		row := []string{g.name}
		for _, pair := range inputs {
			milliseconds, growth, err := b.growth(ours, pair)
			if err != nil {
				return nil, err
			}
			row = append(row, number(milliseconds)+" ("+number(growth)+")")
		}
		t.add(row...)
	}
	return t, nil
}

// growth returns the time for the larger of two inputs, and its ratio to that for a tenth of it.
func (b *bench) growth(ours *contender, inputs [2]textSet) (milliseconds, growth float64, err error) {
	var speeds [2]float64
	for i, texts := range inputs {
		c := newCell("", "", []*contender{ours})
		for range b.rounds {
			if err := c.sample([]*contender{ours}, worker.Unseen, texts, 1); err != nil {
				return 0, 0, err
			}
		}
		speeds[i] = c.scores[ourName].median(worker.Unseen)
	}
	return 10 * hostileSize / 1e3 / speeds[1], 10 * speeds[0] / speeds[1], nil
}
