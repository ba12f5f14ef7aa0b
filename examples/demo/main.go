// Demo takes a tokenizer.json all the way to a running program: it generates a package in a
// scratch folder, builds it, and shows a sentence's tokens and the speed.
//
// Run it anywhere in the checkout:
//
//	go run ./examples/demo [-sentence TEXT] [-text FILE] [SOURCE]
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/tokgen/tokgen/gen"
)

func main() {
	d := demo{out: os.Stdout}
	flag.StringVar(&d.sentence, "sentence", "Tokenizers don't have to be slow: 1,000,000 thanks, tokgen!", "the `text` whose tokens are shown")
	flag.StringVar(&d.text, "text", "", "the `file` to measure on (default: part of Go's own source)")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./examples/demo [flags] [tokenizer.json | hf://org/model]")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 {
		flag.Usage()
		os.Exit(2)
	}
	d.source = flag.Arg(0)

	// Ctrl-C cancels the work, so that the scratch folder is still removed.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := d.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

type demo struct {
	source, sentence, text string
	out                    io.Writer
	scratch                string
}

func (d demo) run(ctx context.Context) error {
	checkout, err := goTool(ctx, ".", "list", "-m", "-f", "{{.Dir}}", "github.com/tokgen/tokgen")
	if err != nil {
		return err
	}
	if d.source == "" {
		d.source = filepath.Join(checkout, "examples", "gpt2", "tokenizer.json")
	}
	if d.scratch, err = os.MkdirTemp("", "tokgen-demo-"); err != nil {
		return err
	}
	defer os.RemoveAll(d.scratch)

	if err := d.generate(ctx); err != nil {
		return err
	}
	if err := d.build(ctx, checkout); err != nil {
		return err
	}
	if err := d.show(ctx); err != nil {
		return err
	}
	return d.measure(ctx)
}

// generate does what "tokgen generate -o mytok -cmd ." does.
func (d demo) generate(ctx context.Context) error {
	source, err := gen.Open(ctx, d.source, gen.OpenOptions{Log: os.Stderr})
	if err != nil {
		return err
	}
	start := time.Now()
	pkg, err := gen.Generate(source, gen.Options{Package: "mytok"})
	if err != nil {
		return fmt.Errorf("%s: %w", d.source, err)
	}
	command, err := gen.CommandFor("demo/mytok", gen.Small)
	if err != nil {
		return err
	}
	fmt.Fprintf(d.out, "Generated %d files from %s in %.1f s.\n", len(pkg), d.source, time.Since(start).Seconds())
	return gen.Write(
		gen.Folder{Path: filepath.Join(d.scratch, "mytok"), Files: pkg},
		gen.Folder{Path: d.scratch, Files: command},
	)
}

// build compiles the scratch module in a workspace with the checkout, which supplies the runtime.
func (d demo) build(ctx context.Context, checkout string) error {
	fmt.Fprintln(d.out, "Compiling them into a program...")
	start := time.Now()
	for _, args := range [][]string{
		{"mod", "init", "demo"},
		{"work", "init", ".", checkout},
		{"build", "-ldflags=-s", "-o", d.program(), "."},
	} {
		if _, err := goTool(ctx, d.scratch, args...); err != nil {
			return err
		}
	}
	info, err := os.Stat(d.program())
	if err != nil {
		return err
	}
	fmt.Fprintf(d.out, "Built a program of %.1f MB, which needs no other file, in %.1f s.\n",
		float64(info.Size())/1e6, time.Since(start).Seconds())
	return nil
}

func (d demo) show(ctx context.Context) error {
	fmt.Fprint(d.out, "\nA sentence's tokens and their ids:\n\n")
	if err := d.call(ctx, strings.NewReader(d.sentence), "show"); err != nil {
		return err
	}
	return d.call(ctx, strings.NewReader(d.sentence), "encode")
}

func (d demo) measure(ctx context.Context) error {
	name, file := d.text, d.text
	if file == "" {
		name, file = "part of Go's own source", filepath.Join(d.scratch, "sample.txt")
		if err := writeSample(ctx, file); err != nil {
			return err
		}
	}
	fmt.Fprintf(d.out, "\nSpeed on %s: ", name)
	if err := d.call(ctx, nil, "bench", file); err != nil {
		return err
	}
	fmt.Fprint(d.out, `
"First pass" is the unseen regime, the one to expect in production: one thread of a new process
reads the text once. The other rows replay that text with warm caches.
`)
	return nil
}

// program has the suffix that Windows needs and other systems ignore.
func (d demo) program() string { return filepath.Join(d.scratch, "mytok.exe") }

// call runs the generated program.
func (d demo) call(ctx context.Context, input io.Reader, args ...string) error {
	cmd := exec.CommandContext(ctx, d.program(), args...)
	cmd.Stdin = input
	cmd.Stdout, cmd.Stderr = d.out, os.Stderr
	return cmd.Run()
}
