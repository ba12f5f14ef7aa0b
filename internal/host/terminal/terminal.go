// Package terminal shows messages and progress to a person, with users' text kept as text.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Is reports whether w is a terminal.
func Is(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Colors reports whether to write colours to w, by the value of a -color flag.
func Colors(w io.Writer, when string) (bool, error) {
	switch when {
	case "always", "never":
		return when == "always", nil
	case "auto":
		return Is(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", nil
	}
	return false, fmt.Errorf("-color is auto, always or never, not %q", when)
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

// Warn prints each warning on a line, unless w is nil.
func Warn(w io.Writer, warnings []string) {
	for i := 0; w != nil && i < len(warnings); i++ {
		fmt.Fprintln(w, "warning:", Printable(warnings[i], ""))
	}
}
