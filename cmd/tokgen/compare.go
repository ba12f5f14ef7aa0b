package main

import (
	"context"
	"flag"
	"fmt"
	"slices"

	"github.com/tokgen/tokgen/internal/cli/compare"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/output"
	"github.com/tokgen/tokgen/load"
)

const compareSynopsis = "tokgen compare -text FILE [-text FILE]... [-json] [-svg FILE] SOURCE..."

type compareVerb struct {
	texts   []string
	layout  corpus.Layout
	include corpus.Include
	json    bool
	svg     string
}

func (*compareVerb) usage() string {
	return "Usage: " + compareSynopsis + `

Shows how well each tokenizer fits your text: bytes per token, tokens per word,
the share of its vocabulary that is used, and of unknown and single-byte tokens.

` + sourceHelp + `
Flags:
  -text FILE        a file, or a folder as one text; repeat the flag for more
  -json             print JSON
  -svg FILE         also draw a chart of bytes per token
` + layoutHelp
}

func (v *compareVerb) declare(flags *flag.FlagSet) {
	flags.Func("text", "", func(path string) error {
		v.texts = append(v.texts, path)
		return nil
	})
	flags.BoolVar(&v.json, "json", false, "")
	flags.StringVar(&v.svg, "svg", "", "")
	v.layout.Declare(flags)
	v.include.Declare(flags)
}

func (v *compareVerb) check(sources []string) error {
	switch {
	case len(sources) == 0:
		return oneSource(sources)
	case len(v.texts) == 0:
		return usagef("no -text FILE: name the text to compare on")
	case v.svg != "":
		return checkFile("-svg", v.svg, output.Kind{Name: "an SVG chart", Is: compare.IsChart}, slices.Concat(v.texts, filesOf(sources)))
	}
	return nil
}

func (v *compareVerb) run(sources []string, s streams) error {
	if err := v.check(sources); err != nil {
		return err
	}
	files := make([][]string, len(v.texts))
	for i, text := range v.texts {
		var err error
		if files[i], err = corpus.Expand([]string{text}, v.include...); err != nil {
			return err
		}
		if size, _ := corpus.Size(files[i]); size == 0 && len(files[i]) > 0 && len(sources) > 1 {
			return fmt.Errorf("%s is empty or a pipe; each source reads the text again, so give a file", text)
		}
	}
	results := make([]compare.Result, len(v.texts)*len(sources))
	for i, source := range sources {
		m, err := load.Open(context.Background(), source, load.WithLog(s.stderr), load.WithoutChat())
		if err != nil {
			return err
		}
		for k, text := range v.texts {
			r := &results[k*len(sources)+i]
			r.Text, r.Source = text, source
			if err := r.Measure(m.Tokenizer, s.Opener, files[k], v.layout); err != nil {
				return corpus.SuggestInclude(err, v.texts)
			}
		}
	}
	if v.svg != "" {
		if err := writeFile(v.svg, compare.Chart(results)); err != nil {
			return err
		}
	}
	if v.json {
		return printJSON(s.stdout, results)
	}
	return compare.Table(s.stdout, results)
}
