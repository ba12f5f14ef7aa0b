package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tokgen/tokgen/bench/worker"
)

const baseSource = `package main

import (
	"github.com/tokgen/tokgen/bench/ours"
	"github.com/tokgen/tokgen/bench/%s/model"
)

func main() { ours.Serve(model.Tokenizer, nil) }
`

// quickReport compares the working tree with another commit.
func (b *bench) quickReport() error {
	b.corpora = b.corpora.or("english", "code", "chinese", "russian")
	b.regimes = b.regimes.or(worker.Unseen, worker.Replay, worker.Short, worker.Grouped)
	corpora, _, err := b.loadCorpora()
	if err != nil {
		return err
	}
	tree, err := checkOut(b.base)
	if err != nil {
		return err
	}
	s := sheet{names: []string{ourName, b.base}}
	for _, spec := range b.models.or("gpt2", showcase) {
		g, ours, err := b.ours(spec)
		if err != nil {
			return err
		}
		base, err := baseWorker(tree, g.model)
		if err == nil {
			err = s.measureModel(b, g.name, []*contender{ours, {name: b.base, command: []string{base}}}, corpora)
		}
		if err != nil {
			return err
		}
	}
	t := &table{title: "MB/s, and times " + b.base, labels: 2, header: append([]string{"Model", "Corpus"}, b.regimes...)}
	for _, c := range s.cells {
		row := []string{c.model, c.corpus}
		for _, regime := range b.regimes {
			row = append(row, c.scores[ourName].text(regime)+" "+number(c.lead(ourName, regime, b.base)))
		}
		if c.scores[b.base].differs {
			row[1] += " ≠"
		}
		t.add(row...)
	}
	t.write(b.out)
	return nil
}

// checkOut returns a folder with a commit's files and its generator, but today's workers.
func checkOut(commit string) (string, error) {
	hash, err := exec.Command("git", "rev-parse", "--short", "--verify", commit+"^{commit}").Output()
	if err != nil {
		return "", fmt.Errorf("-base: %q names no commit", commit)
	}
	tree, err := filepath.Abs(filepath.Join(workDir, strings.TrimSpace(string(hash))))
	if _, missing := os.Stat(filepath.Join(tree, "tokgen.exe")); err != nil || missing == nil {
		return tree, err
	}
	return tree, errors.Join(
		os.MkdirAll(tree, 0o755),
		runQuietly(exec.Command("git", "-C", "..", "archive", "-o", tree+".tar", commit)),
		runQuietly(exec.Command("tar", "-xf", tree+".tar", "-C", tree)),
		runQuietly(exec.Command("cp", "-R", "ours", "worker", filepath.Join(tree, "bench"))),
		goBuild(filepath.Join(tree, "tokgen.exe"), "-C", tree, "./cmd/tokgen"),
	)
}

func baseWorker(tree string, m model) (string, error) {
	dir := filepath.Join(tree, "bench", m.name)
	if _, err := os.Stat(dir + ".exe"); err == nil {
		return dir + ".exe", nil
	}
	return dir + ".exe", errors.Join(
		runQuietly(exec.Command(filepath.Join(tree, "tokgen.exe"), "generate", "-o", filepath.Join(dir, "model"), m.path)),
		os.WriteFile(filepath.Join(dir, "main.go"), fmt.Appendf(nil, baseSource, m.name), 0o644),
		goBuild(dir+".exe", "-C", dir, "."),
	)
}
