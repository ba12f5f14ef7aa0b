// Package console is what the commands share in talking to a person.
package console

import (
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Obeyed reports whether a terminal would act on r rather than show it.
func Obeyed(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Printable spells out bad bytes and whatever is Obeyed, except the characters in keep.
func Printable(text, keep string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if r == utf8.RuneError && size == 1 || Obeyed(r) && !strings.Contains(keep, char) {
			quoted := strconv.QuoteToASCII(char)
			char = quoted[1 : len(quoted)-1]
		}
		b.WriteString(char)
		text = text[size:]
	}
	return b.String()
}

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

// Warn prints each warning on a line, unless w is nil.
func Warn(w io.Writer, warnings []string) {
	for i := 0; w != nil && i < len(warnings); i++ {
		fmt.Fprintln(w, "warning:", Printable(warnings[i], ""))
	}
}
