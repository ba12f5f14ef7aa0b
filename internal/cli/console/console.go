// Package console is what the commands share in reading their arguments and signals.
package console

import (
	"flag"
	"io"
	"slices"
)

// ParseFlags takes flags before, between and after the other arguments, up to a "--".
func ParseFlags(flags *flag.FlagSet, args []string) (others []string, err error) {
	var literal []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, literal = args[:i], args[i+1:]
	}
	flags.SetOutput(io.Discard)
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return append(others, literal...), err
		}
		others, args = append(others, flags.Arg(0)), flags.Args()[1:]
	}
}

// A UsageError is a fault in the command line rather than in the input.
type UsageError string

func (e UsageError) Error() string { return string(e) }
