package corpus

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

const (
	// A smaller plain file is read ahead whole, like a compressed one.
	leastForParts = 4 << 20
	// probeSize is how much is read at a time in the search for a cut.
	probeSize = 16 << 10
	// probeOverlap is as far as a stream.CutFunc looks back into what it has seen.
	probeOverlap = 4 * utf8.UTFMax
)

// A plainFile is read in parts, on all cores. It is divided into windows of usualBlock bytes, and a
// part ends at its window's last cut. That is found without the parts before it, which only
// tell where it starts.
type plainFile struct {
	*reader
	in   Input
	size int64
	cuts stream.CutFunc
}

// A part is empty if its window has no cut.
type part struct {
	filled     chan struct{} // is closed when the rest is set
	start, end int64
	data       []byte // nil if the part is empty or long
	lines      int64
	err        error
}

// plain returns nil unless the input is worth reading in parts.
func (r *reader) plain(in Input, format Format) *plainFile {
	if r.queued == nil || in.file == nil {
		return nil
	}
	info, err := in.file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() < leastForParts {
		return nil
	}
	return &plainFile{r, in, info.Size(), r.cutFunc(format)}
}

// send hands over the parts in order, and numbers their lines.
func (f *plainFile) send(b Block) error {
	var running sync.WaitGroup
	defer running.Wait()
	ahead := runtime.GOMAXPROCS(0) + 1
	window := f.in.skipped
	f.Read.Store(window) // what was read to recognize the file is read again
	nextStart := make(chan int64, 1)
	nextStart <- window
	var parts []*part
	for !b.Last {
		for ; window < f.size && len(parts) < ahead; window += usualBlock {
			p := &part{filled: make(chan struct{})}
			from := window
			start, end := nextStart, make(chan int64, 1)
			running.Go(func() { f.fill(p, from, start, end) })
			parts = append(parts, p)
			nextStart = end
		}
		if err := f.sendPart(parts[0], &b); err != nil {
			return err
		}
		parts = parts[1:]
	}
	return nil
}

// sendPart leaves b ready for the next.
func (f *plainFile) sendPart(p *part, b *Block) error {
	<-p.filled
	if p.err != nil || p.start == p.end {
		return p.err
	}
	if p.data == nil {
		var long io.Reader = countingReader{io.NewSectionReader(f.in.file, p.start, p.end-p.start), &f.Read}
		if f.in.refusesNUL {
			long = &nulGuard{from: long, passed: p.start}
		}
		return f.cut(long, b, p.end == f.size)
	}
	f.Read.Add(p.end - p.start)
	b.Data = p.data
	b.Last = p.end == f.size
	err := f.queued.handOver(*b)
	b.Line += p.lines
	b.First = false
	return err
}

// fill reads the part that ends in the window at from.
func (f *plainFile) fill(p *part, from int64, start <-chan int64, end chan<- int64) {
	defer close(p.filled)
	memory := f.queued.take()
	to := min(from+usualBlock, f.size)
	p.end, p.err = f.lastCut(from, to, memory.Data)
	p.start = <-start
	p.end = max(p.end, p.start)
	if to-p.end > stream.MaxUncut+usualBlock {
		p.end = f.size // search no further: reading it will meet the limit
	}
	end <- p.end
	size := p.end - p.start
	if p.err != nil || size == 0 || size > LongBlock {
		f.queued.recycle(memory)
		return
	}
	p.data = slices.Grow(memory.Data, int(size))[:size]
	if p.err = f.readAt(p.data, p.start); p.err != nil {
		return
	}
	p.lines = countLines(p.data)
	if !f.in.refusesNUL {
		return
	}
	if i := bytes.IndexByte(p.data, 0); i >= 0 {
		p.err = errNULAt(p.start + int64(i))
	}
}

// lastCut returns the last cut that a window's bytes prove, or 0.
func (f *plainFile) lastCut(from, to int64, scratch []byte) (int64, error) {
	if to == f.size {
		return to, nil
	}
	for ; to > from; to -= probeSize {
		seen := min(probeOverlap, to-probeSize-f.in.skipped)
		at := to - probeSize - seen
		probe := scratch[:to-at]
		if err := f.readAt(probe, at); err != nil {
			return 0, err
		}
		if cut := f.cuts(stream.String(probe), int(seen)); cut > 0 {
			return at + int64(cut), nil
		}
	}
	return 0, nil
}

func (f *plainFile) readAt(p []byte, at int64) error {
	_, err := f.in.file.ReadAt(p, at)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF // the file has shrunk
	}
	return err
}
