package tokcmd

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/tokgen/tokgen/internal/console"
)

// progress reports on a dataset.
type progress struct {
	console.Bar
	read  atomic.Int64 // bytes of the files as stored
	began time.Time
}

// start also finds a missing file before hours go into those ahead of it.
func (p *progress) start(files []string) error {
	known := true
	for _, name := range files {
		if name == stdinName {
			known = false
			continue
		}
		info, err := os.Stat(name)
		if err != nil {
			return err
		}
		if info.IsDir() {
			return fmt.Errorf("%s is a folder; name the files in it", name)
		}
		known = known && info.Mode().IsRegular()
		p.Total += info.Size()
	}
	if !known {
		p.Total = 0
	}
	p.Terminal = console.IsTerminal(p.Out)
	p.began = time.Now()
	return nil
}

func (p *progress) update(documents, tokens int64) {
	p.Update(p.read.Load(), func() string {
		read := float64(p.read.Load()) / 1e6
		return fmt.Sprintf("%.0f MB, %d documents, %d tokens, %.0f MB/s", read, documents, tokens, read/time.Since(p.began).Seconds())
	})
}

func (p *progress) summarize(ids, offsets *npyFile) {
	if p.Out == nil {
		return
	}
	p.Erase()
	fmt.Fprintf(p.Out, "%s: %d tokens as uint%d\n%s: %d documents\nRead %.1f MB in %.1f s.\n",
		printable(ids.path), ids.length(), 8*ids.width, printable(offsets.path), offsets.length()-1,
		float64(p.read.Load())/1e6, time.Since(p.began).Seconds())
}
