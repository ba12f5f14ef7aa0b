package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// basePrefix starts the name of the contender that is tokgen at another commit. It is no peer.
const basePrefix = ourName + "@"

const baseSource = `package main

import (
	"github.com/tokgen/tokgen/bench/ours"
	"github.com/tokgen/tokgen/bench/%s/model"
)

func main() { ours.Serve(model.Tokenizer, nil) }
`

func (b *bench) baseName() string { return basePrefix + b.base }

// baseContender builds a model's worker from the commit of -base.
func (b *bench) baseContender(m model) (*contender, error) {
	tree, err := checkOut(b.base)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(tree, "bench", m.name)
	if _, missing := os.Stat(dir + ".exe"); missing != nil {
		generate := exec.Command(filepath.Join(tree, "tokgen.exe"), "generate", "-o", filepath.Join(dir, "model"), m.path)
		if err := runQuietly(generate); err != nil {
			return nil, err
		}
	}
	// The worker is built every time, since its body is today's.
	return &contender{name: b.baseName(), command: []string{dir + ".exe"}}, errors.Join(
		runQuietly(exec.Command("cp", "-R", "ours", "worker", filepath.Join(tree, "bench"))),
		os.WriteFile(filepath.Join(dir, "main.go"), fmt.Appendf(nil, baseSource, m.name), 0o644),
		goBuild(dir+".exe", "-C", dir, "."),
	)
}

// checkOut returns a folder with a commit's files and its generator.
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
		goBuild(filepath.Join(tree, "tokgen.exe"), "-C", tree, "./cmd/tokgen"),
	)
}
