package terminal

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"
)

// A Bar shows progress: in one line that a terminal redraws, or else in a line every ten
// seconds. With no Out it shows nothing.
type Bar struct {
	Out      io.Writer
	Terminal bool
	Total    int64 // not positive if unknown

	last  time.Time
	width int // of the line on the terminal
}

// Update shows that done of Total is done, with a status, if it is time to.
func (b *Bar) Update(done int64, status func() string) {
	interval := 100 * time.Millisecond
	if !b.Terminal {
		interval = 10 * time.Second
		b.last = cmp.Or(b.last, time.Now())
	}
	if b.Out == nil || time.Since(b.last) < interval {
		return
	}
	line := status()
	b.last = time.Now()
	if b.Total > 0 {
		const cells = 20
		line = fmt.Sprintf("[%-*s] %s", cells, strings.Repeat("=", int(cells*min(done, b.Total)/b.Total)), line)
	}
	if !b.Terminal {
		fmt.Fprintln(b.Out, line)
		return
	}
	b.width = max(b.width, len(line))
	fmt.Fprintf(b.Out, "\r%-*s", b.width, line)
}

// Erase takes the bar off the terminal.
func (b *Bar) Erase() {
	if b.width > 0 {
		fmt.Fprintf(b.Out, "\r%*s\r", b.width, "")
		b.width = 0
	}
}
