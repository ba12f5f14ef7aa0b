// Package tokcmd is the program that `tokgen generate -cmd` wraps around one tokenizer.
// Only such programs import it.
package tokcmd

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/console"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Main runs the command line with t and exits: with 0 when done, 1 on bad input and 2 on
// wrong usage.
func Main(t *tok.Tokenizer) {
	p := program{
		name:   strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"),
		base:   t,
		stdin:  os.Stdin,
		stdout: os.Stdout,
		stderr: os.Stderr,
	}
	os.Exit(p.run(os.Args[1:]))
}

// program is one run of the command.
type program struct {
	name           string
	base           *tok.Tokenizer
	options        tok.Options
	stdin          io.Reader
	stdout, stderr io.Writer
}

// A verb declares its flags and returns what to run on the files once they are parsed.
type verb struct {
	name, summary string
	declare       func(*program, *flag.FlagSet) func(files []string) error
}

func verbs() []verb {
	return []verb{
		{"encode", "print the ids of each file on one line", (*program).encode},
		{"decode", "turn ids back into text", (*program).decode},
		{"count", "print the number of tokens", (*program).count},
		{"show", "show where the tokens lie in a text", (*program).show},
		{"dataset", "turn JSON Lines or text files into NumPy arrays", (*program).dataset},
		{"bench", "measure encoding and decoding on your files", (*program).bench},
	}
}

// usageError is a fault in the command line rather than in the input.
type usageError string

func (e usageError) Error() string { return string(e) }

func (p *program) run(args []string) (status int) {
	if len(args) == 0 {
		p.usage(p.stderr)
		return 2
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 || strings.HasPrefix(args[1], "-") {
			p.usage(p.stdout)
			return 0
		}
		args = []string{args[1], "-h"}
	}
	err := p.runVerb(args[0], args[1:])
	if err == nil {
		return 0
	}
	fmt.Fprintf(p.stderr, "%s: %s\n", p.name, printable(err.Error()))
	if errors.As(err, new(usageError)) {
		fmt.Fprintf(p.stderr, "Run '%s help' for usage.\n", p.name)
		return 2
	}
	return 1
}

func (p *program) runVerb(name string, args []string) error {
	i := slices.IndexFunc(verbs(), func(v verb) bool { return v.name == name })
	if i < 0 {
		return usageError(fmt.Sprintf("unknown verb %q", name))
	}
	v := verbs()[i]
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	run := v.declare(p, flags)
	files, err := console.ParseFlags(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(p.stdout, "Usage: %s %s [flags] [FILE...]\n\n%s\n\n", p.name, name, v.summary)
		flags.SetOutput(p.stdout)
		flags.PrintDefaults()
		return nil
	case err != nil:
		return usageError(err.Error())
	case len(files) == 0:
		files = []string{stdinName}
	}
	return run(files)
}

func (p *program) usage(w io.Writer) {
	fmt.Fprintf(w, "Usage: %s VERB [flags] [FILE...]\n\n", p.name)
	for _, v := range verbs() {
		fmt.Fprintf(w, "  %-8s %s\n", v.name, v.summary)
	}
	fmt.Fprintf(w, "\nWith no FILE, or with -, a verb reads standard input. Files may be gzipped.\n"+
		"Run '%s help VERB' for a verb's flags.\n", p.name)
}

func (p *program) declareEncodeOptions(flags *flag.FlagSet) {
	flags.BoolVar(&p.options.ParseSpecial, "parse-special", false, "turn special-token spellings in the text into their ids")
	flags.BoolVar(&p.options.AddSpecial, "add-special", false, "add the template's tokens, such as BOS, [CLS] and [SEP]")
}

// tokenizer is the view that the flags ask for.
func (p *program) tokenizer() *tok.Tokenizer { return p.base.With(p.options) }
