package tokcmd

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// progress reports on a dataset: in one line that a terminal redraws, or in a line every
// ten seconds for a log.
type progress struct {
	to   io.Writer    // nil for silence
	read atomic.Int64 // bytes of the files as stored

	total       int64 // 0 if a file's size is unknown
	terminal    bool
	began, last time.Time
	drawn       int // width of the line on the terminal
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
		p.total += info.Size()
	}
	if !known {
		p.total = 0
	}
	p.terminal = isTerminal(p.to)
	p.began = time.Now()
	p.last = p.began
	return nil
}

func (p *progress) update(documents, tokens int64) {
	interval := 10 * time.Second
	if p.terminal {
		interval = 100 * time.Millisecond
	}
	if p.to == nil || time.Since(p.last) < interval {
		return
	}
	p.last = time.Now()
	read := float64(p.read.Load())
	line := fmt.Sprintf("%.0f MB, %d documents, %d tokens, %.0f MB/s",
		read/1e6, documents, tokens, read/1e6/time.Since(p.began).Seconds())
	if p.total > 0 {
		line = fmt.Sprintf("%3.0f%%  %s", 100*read/float64(p.total), line)
	}
	if !p.terminal {
		fmt.Fprintln(p.to, line)
		return
	}
	p.drawn = max(p.drawn, len(line))
	fmt.Fprintf(p.to, "\r%-*s", p.drawn, line)
}

func (p *progress) erase() {
	if p.drawn > 0 {
		fmt.Fprintf(p.to, "\r%*s\r", p.drawn, "")
		p.drawn = 0
	}
}

func (p *progress) summarize(ids, offsets *npyFile) {
	if p.to == nil {
		return
	}
	p.erase()
	fmt.Fprintf(p.to, "%s: %d tokens as uint%d\n%s: %d documents\nRead %.1f MB in %.1f s.\n",
		printable(ids.path), ids.length(), 8*ids.width, printable(offsets.path), offsets.length()-1,
		float64(p.read.Load())/1e6, time.Since(p.began).Seconds())
}
