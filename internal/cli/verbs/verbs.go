// Package verbs has the verbs that tokgen shares with the standalone programs that it generates.
package verbs

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/cli/console"
	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

// An Option adds to a standalone program.
type Option func(*Program)

// Main is a standalone program.
func Main(t *tok.Tokenizer, codecs corpus.Codecs, options ...Option) {
	p := Program{
		Name:      strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"),
		Tokenizer: t,
		Opener:    &corpus.Opener{Stdin: os.Stdin, Codecs: codecs},
		Stdout:    os.Stdout,
		Stderr:    os.Stderr,
	}
	for _, apply := range options {
		apply(&p)
	}
	os.Exit(p.Run(os.Args[1:]))
}

// A Program is one run of a command. It has a Tokenizer or a Source.
type Program struct {
	Name      string
	Tokenizer *tok.Tokenizer
	Chat      dataset.ChatTemplate // nil if the model has none
	Source    Source
	*corpus.Opener
	Stdout, Stderr io.Writer

	options tok.Options
}

// A Source gets the tokenizer that the first argument names, and any chat template.
type Source interface {
	Declare(flags *flag.FlagSet)
	Open(location string) (*tok.Tokenizer, dataset.ChatTemplate, error)
}

// Has reports whether there is such a verb.
func Has(name string) bool {
	return slices.ContainsFunc(verbs(), func(v verb) bool { return v.name == name })
}

// A verb declares its flags and returns what to run on the files once they are parsed.
type verb struct {
	name, summary string
	declare       func(*Program, *flag.FlagSet) func(files []string) error
}

func verbs() []verb {
	return []verb{
		{"encode", "print the ids of each file or document on one line", (*Program).encode},
		{"decode", "turn ids back into text", (*Program).decode},
		{"count", "print the number of tokens", (*Program).count},
		{"show", "show where the tokens lie in a text", (*Program).show},
		{"dataset", "turn texts or chats in JSON Lines, Parquet, CSV or text files into training data", (*Program).dataset},
		{"bench", "measure encoding and decoding on your files", (*Program).bench},
	}
}

// Run returns the exit status.
func (p *Program) Run(args []string) (status int) {
	if len(args) == 0 {
		p.usage(p.Stderr)
		return 2
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 || strings.HasPrefix(args[1], "-") {
			p.usage(p.Stdout)
			return 0
		}
		args = []string{args[1], "-h"}
	}
	err := p.runVerb(args[0], args[1:])
	if err == nil {
		return 0
	}
	fmt.Fprintf(p.Stderr, "%s: %s\n", p.Name, oneLine(err.Error()))
	if errors.As(err, new(console.UsageError)) {
		fmt.Fprintf(p.Stderr, "Run '%s help' for usage.\n", p.Name)
		return 2
	}
	return 1
}

func (p *Program) runVerb(name string, args []string) error {
	i := slices.IndexFunc(verbs(), func(v verb) bool { return v.name == name })
	if i < 0 {
		return console.UsageError(fmt.Sprintf("unknown verb %q", name))
	}
	v := verbs()[i]
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	run := v.declare(p, flags)
	source := ""
	if p.Source != nil {
		p.Source.Declare(flags)
		source = "SOURCE "
	}
	files, err := console.ParseFlags(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(p.Stdout, "Usage: %s %s [flags] %s[FILE...]\n\n%s\n\n", p.Name, name, source, v.summary)
		flags.SetOutput(p.Stdout)
		flags.PrintDefaults()
		return nil
	case err != nil:
		return console.UsageError(err.Error())
	case p.Source == nil:
	case len(files) == 0 || files[0] == "":
		return console.UsageError("no SOURCE: name a tokenizer before any FILE")
	default:
		if p.Tokenizer, p.Chat, err = p.Source.Open(files[0]); err != nil {
			return err
		}
		files = files[1:]
	}
	if len(files) == 0 {
		files = []string{corpus.Stdin}
	}
	return run(files)
}

func (p *Program) usage(w io.Writer) {
	fmt.Fprintf(w, "Usage: %s VERB [flags] [FILE...]\n\n", p.Name)
	for _, v := range verbs() {
		fmt.Fprintf(w, "  %-8s %s\n", v.name, v.summary)
	}
	fmt.Fprintf(w, "\nWith no FILE, or with -, a verb reads standard input. Files may be compressed.\n"+
		"Run '%s help VERB' for a verb's flags.\n", p.Name)
}

func (p *Program) declareEncodeOptions(flags *flag.FlagSet) {
	flags.BoolVar(&p.options.ParseSpecial, "parse-special", false, "turn control tokens' spellings in the text into their ids")
	flags.BoolVar(&p.options.Untrusted, "untrusted", false, "override -parse-special")
	flags.BoolVar(&p.options.AddSpecial, "add-special", false, "add the template's tokens, such as BOS, [CLS] and [SEP]")
}

// tokenizer is the view that the flags ask for.
func (p *Program) tokenizer() *tok.Tokenizer { return p.Tokenizer.With(p.options) }
