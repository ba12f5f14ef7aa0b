// Tokgen compiles a tokenizer into a Go package, and uses, converts, trains and compares tokenizers.
//
// Run "tokgen help" for the verbs, or see docs/cli.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/cli/console"
	"github.com/tokgen/tokgen/internal/cli/verbs"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/corpus/codecs"
	"github.com/tokgen/tokgen/internal/host/terminal"
)

// The exit statuses.
const (
	exitDone     = 0
	exitBadInput = 1 // or stale output
	exitUsage    = 2
)

const overview = `tokgen compiles a tokenizer into a Go package, or uses it as it is.

Usage:
  ` + generateSynopsis + `
  ` + inspectSynopsis + `
  tokgen encode|decode|count|show|dataset|bench [flags] SOURCE [FILE...]
  ` + chatSynopsis + `
  ` + parseSynopsis + `
  ` + convertSynopsis + `
  ` + trainSynopsis + `
  ` + extendSynopsis + `
  ` + compareSynopsis + `
  ` + versionSynopsis + `

` + sourceHelp + `
Examples:
  tokgen generate -o gpt2 hf://openai-community/gpt2
  tokgen count openai://gpt-4o notes.txt

Run "tokgen help VERB" for a verb's flags.
Exit status: 0 done, 1 bad input or stale output, 2 wrong usage.
`

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

// streams are what a verb reads and writes.
type streams struct {
	*corpus.Opener
	stdout, stderr io.Writer
}

// A verb declares its flags, and then runs on the other arguments.
type verb interface {
	usage() string
	declare(flags *flag.FlagSet)
	run(args []string, s streams) error
}

func usagef(format string, args ...any) error {
	return console.UsageError(fmt.Sprintf(format, args...))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		fmt.Fprint(stderr, overview)
		return exitUsage
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 || newVerb(args[1]) == nil && !verbs.Has(args[1]) {
			fmt.Fprint(stdout, overview)
			return exitDone
		}
		args = []string{args[1], "-h"}
	}
	if args[0] == "-version" || args[0] == "--version" {
		args = append([]string{"version"}, args[1:]...)
	}
	s := streams{&corpus.Opener{Stdin: stdin, Codecs: codecs.All{}}, stdout, stderr}
	if verbs.Has(args[0]) {
		p := verbs.Program{Name: "tokgen", Source: &directSource{log: stderr}, Opener: s.Opener, Stdout: stdout, Stderr: stderr}
		return p.Run(args)
	}
	v := newVerb(args[0])
	if v == nil {
		fmt.Fprintf(stderr, "tokgen: unknown command %q\n\n%s", args[0], overview)
		return exitUsage
	}
	flags := flag.NewFlagSet("tokgen", flag.ContinueOnError)
	v.declare(flags)
	others, err := console.ParseFlags(flags, args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, v.usage())
		return exitDone
	case err != nil:
		err = usagef("%v", err)
	default:
		if err = v.run(others, s); err == nil {
			return exitDone
		}
	}
	say(stderr, "%v", err)
	if errors.As(err, new(console.UsageError)) {
		synopsis, _, _ := strings.Cut(v.usage(), "\n")
		fmt.Fprintf(stderr, "%s\nRun \"tokgen help %s\" for the flags.\n", synopsis, args[0])
		return exitUsage
	}
	return exitBadInput
}

func newVerb(name string) verb {
	return map[string]verb{
		"generate": &generateVerb{}, "inspect": &inspectVerb{}, "chat": &chatVerb{}, "convert": &convertVerb{},
		"parse": &parseVerb{}, "train": &trainVerb{}, "compare": &compareVerb{}, "version": versionVerb{},
	}[name]
}

// say prints one line of a message.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, "tokgen:", terminal.Printable(fmt.Sprintf(format, args...), ""))
}
