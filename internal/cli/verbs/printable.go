package verbs

import (
	"io"

	"github.com/tokgen/tokgen/internal/host/terminal"
)

// printable makes text safe for a terminal, and keeps its layout.
func printable(text string) string { return terminal.Printable(text, "\n\t") }

// oneLine is printable for a name or a message, in which a line feed could pass for another line.
func oneLine(text string) string { return terminal.Printable(text, "") }

// printableWriter applies printable to writes of whole characters.
type printableWriter struct{ to io.Writer }

func (w printableWriter) Write(p []byte) (int, error) {
	if _, err := io.WriteString(w.to, printable(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
