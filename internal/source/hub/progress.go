package hub

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// progress redraws one line of a terminal. With no out it does nothing.
type progress struct {
	out   io.Writer
	label string
	total int64 // negative if unknown

	drawn time.Time
	width int
}

func (p *progress) show(done int64) {
	if p.out == nil || time.Since(p.drawn) < 100*time.Millisecond {
		return
	}
	line := fmt.Sprintf("%.36s %.1f MB", p.label, float64(done)/1e6)
	if p.total > 0 {
		const cells = 20
		bar := strings.Repeat("=", int(cells*done/p.total))
		line = fmt.Sprintf("%.36s [%-*s] %.1f/%.1f MB", p.label, cells, bar, float64(done)/1e6, float64(p.total)/1e6)
	}
	fmt.Fprint(p.out, "\r", line)
	p.drawn, p.width = time.Now(), len(line)
}

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprintf(p.out, "\r%*s\r", p.width, "")
	}
}
