package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/bench/worker"
)

// loadReport times package load: its speed beside generated code, and its start beside the peers'.
func (b *bench) loadReport() error {
	program, cache := loadedProgram, filepath.Join(workDir, "cache")
	corpora, _, err := b.loadCorpora()
	if err = errors.Join(err, goBuild(program, "./loaded")); err != nil {
		return err
	}
	const name = "loaded"
	speeds := &table{title: "Unseen speed of a loaded model, as a share of the generated one's", labels: 1, header: []string{"Model"}}
	for _, texts := range corpora {
		speeds.header = append(speeds.header, texts.name)
	}
	var starts *table
	for _, spec := range b.models.or(gptModels...) {
		g, ours, err := b.ours(spec)
		if err != nil {
			return err
		}
		row := []string{g.name}
		for _, texts := range corpora {
			c, err := b.measure(g.name, texts, []*contender{ours, {name: name, command: []string{program, "-cache", cache, g.path}}}, worker.Unseen)
			if err != nil {
				return err
			} else if c.scores[name].differs {
				return fmt.Errorf("%s has other ids when it is loaded", g.name)
			}
			row = append(row, number(c.lead(name, worker.Unseen, ourName)))
		}
		if speeds.add(row...); starts == nil || g.name == showcase {
			if starts, err = b.starts(g.model, program, cache); err != nil {
				return err
			}
		}
	}
	speeds.write(b.out)
	starts.write(b.out)
	return nil
}

func (b *bench) starts(m model, program, cache string) (*table, error) {
	empty := filepath.Join(workDir, "empty")
	contenders := []*contender{
		{name: "tokgen, warm cache", command: []string{program, "-time", "-cache", cache, m.path}},
		{name: "tokgen, cold cache", command: []string{program, "-time", "-cache", empty, m.path}},
	}
	for _, peer := range b.pythonContenders(m) {
		contenders = append(contenders, &contender{name: peer.name, command: append(peer.command[:4], "--time")})
	}
	times := make([][]float64, len(contenders))
	for range b.rounds {
		for i, c := range contenders {
			out, err := exec.Command(c.command[0], c.command[1:]...).Output()
			seconds, notNumber := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
			if err := errors.Join(err, notNumber, os.RemoveAll(empty)); err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			times[i] = append(times[i], 1e3*seconds)
		}
	}
	t := &table{title: "From " + m.name + "'s tokenizer.json to the first ids, on all cores", labels: 1, header: []string{"Loader", "ms"}}
	for i, c := range contenders {
		t.add(c.name, number(median(times[i])))
	}
	return t, nil
}
