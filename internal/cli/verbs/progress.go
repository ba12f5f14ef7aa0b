package verbs

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/terminal"
)

// progress reports on a dataset.
type progress struct {
	terminal.Bar
	read  *atomic.Int64 // bytes of the files as stored
	began time.Time
}

func (p *progress) start(files []string, read *atomic.Int64) (err error) {
	p.Terminal = terminal.Is(p.Out)
	p.began = time.Now()
	p.read = read
	p.Total, err = corpus.Size(files)
	return err
}

func (p *progress) update(s dataset.Summary) {
	p.Update(p.read.Load(), func() string {
		read := float64(p.read.Load()) / 1e6
		return fmt.Sprintf("%.0f MB, %d documents, %d tokens, %.0f MB/s", read, s.Documents, s.Tokens, read/time.Since(p.began).Seconds())
	})
}

func (p *progress) summarize(s dataset.Summary) {
	if p.Out == nil {
		return
	}
	p.Erase()
	fmt.Fprintf(p.Out, "%s: %d tokens as uint%d\n%s: %d documents\nRead %.1f MB in %.1f s.\n",
		oneLine(s.IDsPath), s.Tokens, 8*s.Width, oneLine(s.OffsetsPath), s.Documents,
		float64(p.read.Load())/1e6, time.Since(p.began).Seconds())
}
