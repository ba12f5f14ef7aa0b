package main

import (
	"cmp"
	"flag"

	"github.com/tokgen/tokgen/gen"
)

const convertSynopsis = "tokgen convert -o tokenizer.json [-inexact] SOURCE"

type convertVerb struct {
	sourceFlags
	output string
}

func (*convertVerb) usage() string {
	return "Usage: " + convertSynopsis + `

Writes any source as a tokenizer.json of Hugging Face tokenizers. That file has
no place for a chat template.

` + sourceHelp + `
Flags:
  -o FILE           the file to write
  -inexact          write it even if it may give other ids than SOURCE
` + sourceFlagsHelp
}

func (v *convertVerb) declare(flags *flag.FlagSet) {
	v.sourceFlags.declare(flags)
	flags.StringVar(&v.output, "o", "", "")
	flags.BoolVar(&v.options.Inexact, "inexact", false, "")
}

func (v *convertVerb) run(args []string, s streams) error {
	if err := cmp.Or(oneSource(args), v.validate(), checkOutput("-o", v.output, args)); err != nil {
		return err
	}
	data, err := compile(&v.sourceFlags, args[0], s.stderr, gen.Convert)
	if err != nil {
		return err
	}
	return writeFile(v.output, data)
}
