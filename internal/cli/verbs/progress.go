package verbs

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/host/terminal"
)

// progress reports on a dataset.
type progress struct {
	terminal.Bar
	notes io.Writer     // which -quiet does not silence
	read  *atomic.Int64 // bytes of the files as stored
	began time.Time
}

func newProgress(out io.Writer, quiet bool, read *atomic.Int64) *progress {
	p := &progress{notes: out, read: read, began: time.Now()}
	if !quiet {
		p.Out = out
		p.Terminal = terminal.Is(out)
	}
	return p
}

func (p *progress) update(at dataset.Progress) {
	p.Total = at.Bytes
	read := p.read.Load()
	p.Update(read, func() string { return p.fit(status(at, read, time.Since(p.began))) })
}

// status ends with the file, which is what a narrow terminal can best do without.
func status(at dataset.Progress, read int64, spent time.Duration) string {
	line := fmt.Sprintf("%.0fM tokens, %.0f MB/s", float64(at.Tokens)/1e6, float64(read)/1e6/spent.Seconds())
	if at.Bytes > 0 && read > 0 {
		left := time.Duration(float64(spent) * float64(max(at.Bytes-read, 0)) / float64(read))
		line = fmt.Sprintf("%v left, %s", left.Round(time.Second), line)
	}
	return fmt.Sprintf("%s, %d/%d %s", line, at.Input+1, at.Files, oneLine(filepath.Base(at.File)))
}

// fit cuts a status to the terminal's width, since a line that wraps cannot be redrawn.
func (p *progress) fit(status string) string {
	const barWidth = 24
	if f, ok := p.Out.(*os.File); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > barWidth {
			return fmt.Sprintf("%.*s", width-barWidth, status)
		}
	}
	return status
}

func (p *progress) note(text string) {
	p.Erase()
	fmt.Fprintln(p.notes, oneLine(text))
}

func (p *progress) summarize(s dataset.Summary) {
	if s.Skipped > 0 {
		p.note(fmt.Sprintf("Bad lines or rows skipped: %d", s.Skipped))
	}
	if s.EmptyMasks > 0 {
		p.note(fmt.Sprintf("Chats with nothing under the mask: %d of %d", s.EmptyMasks, s.Documents))
	}
	if p.Out == nil {
		return
	}
	p.Erase()
	first := oneLine(s.Paths[0])
	switch {
	case s.DType == "":
		fmt.Fprintf(p.Out, "%s: no documents, so no shards\n", first)
	case s.Shards > 0:
		fmt.Fprintf(p.Out, "%s: %d shards, %d tokens as %s, %d documents\n", first, s.Shards, s.Tokens, s.DType, s.Documents)
	case len(s.Paths) == 1:
		fmt.Fprintf(p.Out, "%s: %d tokens as %s, %d documents\n", first, s.Tokens, s.DType, s.Documents)
	default:
		fmt.Fprintf(p.Out, "%s: %d tokens as %s\n%s: %d documents\n", first, s.Tokens, s.DType, oneLine(s.Paths[1]), s.Documents)
		for _, mask := range s.Paths[2:] {
			fmt.Fprintf(p.Out, "%s: which tokens the assistant wrote\n", oneLine(mask))
		}
	}
	fmt.Fprintf(p.Out, "Read %.1f MB in %.1f s.\n", float64(p.read.Load())/1e6, time.Since(p.began).Seconds())
}
