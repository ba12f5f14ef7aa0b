// Tokgen compiles a Hugging Face tokenizer.json or a tiktoken rank file into a Go package.
//
// Usage:
//
//	tokgen generate -o DIR [-pkg NAME] [-check] [-profile fast|small] [-cmd DIR] [-sha256 HEX] SOURCE
//	tokgen inspect [-json] SOURCE
//
// Run "tokgen help generate" for the flags, or see docs/cli.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tokgen/tokgen/internal/console"
)

// The exit statuses.
const (
	exitDone     = 0
	exitBadInput = 1 // or stale output
	exitUsage    = 2
)

const overview = `tokgen compiles a tokenizer into a Go package.

Usage:
  ` + generateSynopsis + `
  ` + inspectSynopsis + `

` + sourceHelp + `
Example:
  tokgen generate -o gpt2 hf://openai-community/gpt2

Run "tokgen help generate" or "tokgen help inspect" for the flags.
Exit status: 0 done, 1 bad input or stale output, 2 wrong usage.
`

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// A verb declares its flags, and then runs on one source.
type verb interface {
	usage() string
	declare(flags *flag.FlagSet)
	run(location string, stdout, stderr io.Writer) error
}

// usageError is a fault of the command line rather than of a file.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func run(args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		fmt.Fprint(stderr, overview)
		return exitUsage
	}
	var v verb
	switch args[0] {
	case "generate":
		v = &generateVerb{}
	case "inspect":
		v = &inspectVerb{}
	case "help", "-h", "-help", "--help":
		if len(args) > 1 && (args[1] == "generate" || args[1] == "inspect") {
			return run([]string{args[1], "-h"}, stdout, stderr)
		}
		fmt.Fprint(stdout, overview)
		return exitDone
	default:
		fmt.Fprintf(stderr, "tokgen: unknown command %q\n\n%s", args[0], overview)
		return exitUsage
	}

	location, err := parseArgs(v, args[1:])
	if err == nil {
		err = v.run(location, stdout, stderr)
	}
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, v.usage())
		return exitDone
	}
	say(stderr, "%v", err)
	if errors.As(err, new(usageError)) {
		synopsis, _, _ := strings.Cut(v.usage(), "\n")
		fmt.Fprintf(stderr, "%s\nRun \"tokgen help %s\" for the flags.\n", synopsis, args[0])
		return exitUsage
	}
	return exitBadInput
}

// parseArgs sets v's flags, which may stand on either side of the source.
func parseArgs(v verb, args []string) (location string, err error) {
	flags := flag.NewFlagSet("tokgen", flag.ContinueOnError)
	v.declare(flags)
	sources, err := console.ParseFlags(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return "", err
	case err != nil:
		return "", usageError{err}
	case len(sources) > 1:
		return "", usagef("want one SOURCE, got %q", sources)
	case len(sources) == 0 || sources[0] == "":
		return "", usagef("no SOURCE: give a tokenizer.json, its folder, hf://org/model or a .tiktoken file")
	}
	return sources[0], nil
}

// say prints one line of a message.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, "tokgen:", console.Printable(fmt.Sprintf(format, args...), ""))
}
