package main

import (
	"context"
	"flag"

	"github.com/tokgen/tokgen/internal/cli/console"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/train"
)

const (
	trainSynopsis  = "tokgen train -o DIR|FILE.json -vocab N [-like SOURCE] [-special TOKEN]... [-min-frequency N] [-field NAME] FILE..."
	extendSynopsis = "tokgen train -o DIR|FILE.json -extend N -like SOURCE FILE..."
)

const layoutHelp = `  -format KIND      what a document is: jsonl, parquet, csv, tsv, text (a file), lines or auto
  -field NAME       the JSON key or column that holds it (default: text)
  -include PATTERN  of a folder, read only such files, as '*.txt'; repeat it for more
`

type trainVerb struct {
	output  string
	layout  corpus.Layout
	include corpus.Include
	train.Options
}

func (*trainVerb) usage() string {
	return "Usage: " + trainSynopsis + "\n       " + extendSynopsis + `

Trains a tokenizer on files, or on all those under a folder. Without -like it is
a byte-level BPE with the o200k pattern.

` + sourceHelp + `
Flags:
  -o DIR            the folder to write, with SOURCE's template, roles and stop ids
  -o FILE.json      instead: the tokenizer.json alone
  -vocab N          the size of a new vocabulary, special tokens included
  -extend N         instead of -vocab: keep every id of a BPE SOURCE, and add N
  -like SOURCE      take its pipeline, kind of model and control tokens
  -special TOKEN    a further special token; repeat the flag for more
  -min-frequency N  make no token that occurs less often
  -split-spaces     keep tokens within words where SOURCE does not, as Llama 2
  -max-words N      drop the rarest past so many distinct words (default: 10 million)
` + layoutHelp
}

func (v *trainVerb) declare(flags *flag.FlagSet) {
	flags.StringVar(&v.output, "o", "", "")
	flags.IntVar(&v.Vocab, "vocab", 0, "")
	flags.IntVar(&v.Extend, "extend", 0, "")
	flags.StringVar(&v.Like, "like", "", "")
	flags.Func("special", "", func(token string) error {
		v.Special = append(v.Special, token)
		return nil
	})
	flags.IntVar(&v.MinFrequency, "min-frequency", 0, "")
	flags.BoolVar(&v.SplitSpaces, "split-spaces", false, "")
	flags.IntVar(&v.MaxWords, "max-words", 0, "")
	v.layout.Declare(flags)
	v.include.Declare(flags)
}

func (v *trainVerb) run(files []string, s streams) error {
	if err := v.Validate(); err != nil {
		return usagef("%v", err)
	}
	if len(files) == 0 {
		return usagef("no FILE: name the text to train on, or - for standard input")
	}
	if v.output == "" {
		return usagef("no -o PATH: name the folder or the .json file to write")
	}
	v.Log = s.stderr
	in := train.Input{Paths: files, Include: v.include, Format: string(v.layout.Format), Field: v.layout.Field, Stdin: s.Stdin}
	if err := train.CheckOutput(v.output, in, v.Options); err != nil {
		return blameUsage(err)
	}
	model, err := train.ModelFromFiles(context.Background(), in, v.Options)
	if err != nil {
		return err
	}
	_, stop := console.Interruptible() // Ctrl-C is swallowed for this moment
	defer stop()
	return model.Save(v.output)
}
