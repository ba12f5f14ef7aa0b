// Command bench measures generated packages and prints Markdown tables. It runs in its own folder:
//
//	bench go      against the Go peers, with the time of each stage
//	bench peers   against the fastest tokenizers in any language
//	bench quick   against another commit, on a few cells
//	bench profile the stages and the misses of each cell
//	bench limits  generation, binary size, cold start, memory and hostile input
//	bench bulk    `dataset` as a whole process, beside gigatoken
//	bench docs    measures nothing, and draws the manual's summary and chart from docs/peers.tsv
//
// docs/internals/testing.md gives the method.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A list is a comma-separated flag.
type list []string

func (l *list) String() string { return strings.Join(*l, ",") }

func (l *list) Set(value string) error {
	*l = strings.FieldsFunc(value, func(r rune) bool { return r == ',' })
	return nil
}

// allows reports whether a filter lets name through. An empty one lets everything through.
func (l *list) allows(name string) bool { return len(*l) == 0 || slices.Contains(*l, name) }

// allowsAny reports whether a filter lets one of the names through.
func (l *list) allowsAny(names ...string) bool { return slices.ContainsFunc(names, l.allows) }

// or returns the list, or defaults if it is empty.
func (l *list) or(defaults ...string) []string {
	if len(*l) == 0 {
		return defaults
	}
	return *l
}

// A bench is one run: its flags, and where the report goes.
type bench struct {
	data, texts, outDir     string
	python, referencePython string
	models, corpora         list
	regimes, peers, steady  list
	base                    string
	rounds                  int
	reuse, fresh            bool
	bulk                    bulkFlags

	out  io.Writer
	long []corpus // of the warm regimes, once loaded
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.data, "data", "../../shared", "the conformance data `folder`, with models/ and corpus/")
	flag.StringVar(&b.texts, "texts", "", "a `folder` of text files, gzipped or not, each one a corpus (default: corpus/ of -data)")
	flag.StringVar(&b.outDir, "o", "../build/bench", "the `folder` for the report")
	flag.StringVar(&b.python, "python", "python3", "the `interpreter` that has the packages of requirements.txt")
	flag.StringVar(&b.referencePython, "reference-python", "python3", "the `interpreter` that has tokenizers 0.23.3")
	flag.Var(&b.models, "models", "`names` from -data, or NAME=TOKENIZER_JSON")
	flag.Var(&b.corpora, "corpora", "only these `names` from -texts")
	flag.Var(&b.peers, "peers", "only the peers with these `names`")
	flag.Var(&b.regimes, "regimes", "only these `parts`. peers: unseen, replay, decode, short, grouped, steady, footprint, threads. limits: generate, profiles, crowd, stores, spans, hostile. bulk: growth, peer, batch, cores, serial")
	flag.Var(&b.steady, "steady", "the `corpora` of the warm regimes, each NAME=PATH:PATH... with 73 MB of text files")
	flag.StringVar(&b.base, "base", "", "a `commit` for peers, bulk and quick to compare with (default for quick: HEAD)")
	flag.IntVar(&b.rounds, "rounds", 3, "how many processes each median is taken over")
	flag.BoolVar(&b.reuse, "reuse", false, "keep the generated packages of the last run")
	flag.BoolVar(&b.fresh, "fresh", false, "load a Python peer again for each pass, in place of a fork")
	flag.StringVar(&b.bulk.prose, "prose", "", "for bulk, the `PATH:PATH...` with English text")
	flag.StringVar(&b.bulk.code, "code", "", "for bulk, the `PATH:PATH...` with source code")
	flag.StringVar(&b.bulk.chinese, "chinese", "", "for bulk, the `PATH:PATH...` with Chinese text")
	flag.IntVar(&b.bulk.megabytes, "megabytes", 160, "for bulk, the most text to take for a corpus")
	flag.StringVar(&b.bulk.inputs, "inputs", filepath.Join(workDir, "bulk"), "for bulk, the `folder` that keeps the prepared files")
	flag.StringVar(&b.bulk.memory, "memory", "/dev/shm", "for bulk, a memory-backed `folder` for the output")
	flag.Parse()

	reports := map[string]func() error{
		"go": b.goReport, "peers": b.peersReport, "quick": b.quickReport, "profile": b.profileReport,
		"limits": b.limitsReport, "load": b.loadReport, "bulk": b.bulkReport, "docs": drawDocs,
	}
	report := reports[flag.Arg(0)]
	if flag.NArg() != 1 || report == nil || b.rounds < 1 {
		log.Print("usage: bench [flags] go|peers|quick|profile|limits|load|bulk|docs")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := b.run(flag.Arg(0), report); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b *bench) run(name string, report func() error) error {
	if b.texts == "" {
		b.texts = filepath.Join(b.data, "corpus")
	}
	if err := errors.Join(os.MkdirAll(workDir, 0o755), os.MkdirAll(b.outDir, 0o755)); err != nil {
		return err
	}
	if err := goBuild(tokgenProgram, "-C", "..", "./cmd/tokgen"); err != nil {
		return err
	}
	var text bytes.Buffer
	b.out = io.MultiWriter(os.Stdout, &text)
	fmt.Fprintf(b.out, "%s. Medians of %d processes.\n\n", machine(), b.rounds)
	if err := report(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.outDir, name+".md"), text.Bytes(), 0o644)
}
