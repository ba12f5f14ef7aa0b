package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/conformance/answers"
)

const (
	// workDir is inside this module, so that what is generated there can import its packages.
	// The underscore hides it from ./... patterns.
	workDir    = "_work"
	workImport = "github.com/tokgen/tokgen/bench/" + workDir

	tokgenProgram  = workDir + "/tokgen.exe"
	goPeersProgram = workDir + "/gopeers.exe"
)

const (
	workerSource = `package main

import (
	"github.com/tokgen/tokgen/bench/ours"
	"github.com/tokgen/tokgen/bench/ours/stages"
	model "%s"
)

func main() { ours.Serve(model.Tokenizer, stages.Of(model.Tokenizer)) }
`
	counterSource = `package main

import model "%s"

func main() { println(model.Count("The ferry left the harbour at seven.")) }
`
	emptySource = "package main\n\nfunc main() {}\n"
)

// A model is a tokenizer.json that lies unpacked in workDir.
type model struct {
	name, path string
}

// openModel takes a name from the data folder, or NAME=PATH.
func (b *bench) openModel(spec string) (model, error) {
	name, source, named := strings.Cut(spec, "=")
	if !named {
		source = filepath.Join(b.data, "models", name+".json")
	}
	data, err := answers.ReadFile(source)
	if err != nil {
		return model{}, err
	}
	m := model{name, filepath.Join(workDir, name+".json")}
	return m, os.WriteFile(m.path, data, 0o644)
}

// A generated is the package of one model and profile.
type generated struct {
	model
	profile string
}

func (g generated) folder() string { return g.name + "-" + g.profile }

func (g generated) command() *exec.Cmd {
	dir := filepath.Join(workDir, g.folder(), "model")
	return exec.Command(tokgenProgram, "generate", "-o", dir, "-profile", g.profile, g.path)
}

// generate opens a model and generates its package, unless -reuse finds one.
func (b *bench) generate(spec, profile string) (generated, error) {
	m, err := b.openModel(spec)
	if err != nil {
		return generated{}, err
	}
	g := generated{m, profile}
	if _, err := os.Stat(filepath.Join(workDir, g.folder(), "model")); err == nil && b.reuse {
		return g, nil
	}
	return g, runQuietly(g.command())
}

// program builds a main package from a source that imports g.
func (g generated) program(name, source string, flags ...string) (string, error) {
	source = fmt.Sprintf(source, workImport+"/"+g.folder()+"/model")
	return buildProgram(filepath.Join(g.folder(), name), source, flags...)
}

// contender builds g's worker with the given build tags.
func (g generated) contender(name, tags string) (*contender, error) {
	program, err := g.program("worker"+tags, workerSource, "-tags="+tags)
	return &contender{name: name, command: []string{program}}, err
}

// ours generates a model with the fast profile and builds its worker.
func (b *bench) ours(spec string) (generated, *contender, error) {
	g, err := b.generate(spec, "fast")
	if err != nil {
		return g, nil, err
	}
	c, err := g.contender(ourName, "")
	return g, c, err
}

func buildProgram(folder, source string, flags ...string) (string, error) {
	dir := filepath.Join(workDir, folder)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o644); err != nil {
		return "", err
	}
	return dir + ".exe", goBuild(dir+".exe", append(flags, "./"+dir)...)
}

// goBuild runs go build with args, of which the last is the package.
func goBuild(program string, args ...string) error {
	program, err := filepath.Abs(program)
	if err != nil {
		return err
	}
	last := len(args) - 1
	args = slices.Concat([]string{"build"}, args[:last], []string{"-buildvcs=false", "-o", program}, args[last:])
	return runQuietly(exec.Command("go", args...))
}

func runQuietly(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
