package corpus

import (
	"bytes"
	"errors"
	"iter"
	"strings"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

// A Block is a run of whole lines or rows or, in a text file, the text between two boundaries.
// Blocks can be parsed apart, each once. A long document comes as a text file of its own.
type Block struct {
	Layout
	File        string
	Input       int   // the index of its file
	Line        int64 // at which Data starts
	First, Last bool  // of its file
	Data        []byte
	ends        []int // of the rows
}

// A Sink takes a block, and returns one whose memory is free for the next.
type Sink func(Block) (Block, error)

// Blocks cuts files into blocks. A text is cut where prevBoundary allows, which is a model's.
func (o *Opener) Blocks(files []string, l Layout, prevBoundary func(string, int) int, sink Sink) error {
	r := reader{Opener: o, atBoundary: stream.AtBoundaries(prevBoundary), sink: sink}
	return o.Each(files, func(in Input) error {
		defer func() { r.input++ }()
		format, err := in.Format(l.Format, true)
		if err == nil && format == Text {
			err = in.SkipByteOrderMark()
		}
		if err != nil {
			return err
		}
		return r.read(in, Layout{format, l.Field})
	})
}

// BlocksOf is Blocks for one input, whose format is not Auto. A text keeps its byte order mark.
func (o *Opener) BlocksOf(in Input, l Layout, prevBoundary func(string, int) int, sink Sink) error {
	r := reader{Opener: o, atBoundary: stream.AtBoundaries(prevBoundary), sink: sink}
	return r.read(in, l)
}

// A reader fills blocks for a sink.
type reader struct {
	*Opener
	input      int
	atBoundary stream.CutFunc
	sink       Sink
	free       Block // its memory is for the next block
}

func (r *reader) read(in Input, l Layout) error {
	b := Block{Layout: l, File: in.Name, Line: 1, First: true}
	if l.Format == Text {
		return r.cut(stream.Cutter{From: in, Cut: r.atBoundary}, b)
	}
	if err := in.SkipByteOrderMark(); err != nil {
		return err
	}
	switch l.Format {
	case Parquet:
		return r.parquet(in, b)
	case CSV, TSV:
		return r.table(in, b)
	default:
		return r.cut(stream.Cutter{From: in, Cut: afterLastLine}, b)
	}
}

func (r *reader) cut(blocks stream.Cutter, b Block) (err error) {
	for ; !b.Last && err == nil; b.First = false {
		b.Data, b.Last, err = blocks.Next(r.free.Data)
		switch {
		case errors.Is(err, stream.ErrTooLong) && b.Format != Text:
			return &LineError{b.File, b.Line, errors.New("the line is longer than 64 MiB")}
		case errors.Is(err, stream.ErrTooLong):
			return &LineError{b.File, b.Line, err}
		case err != nil:
			return err
		}
		lines := countLines(b.Data)
		err = r.send(b)
		b.Line += lines
		b.Data = nil // so that a long block is garbage while the next is read
	}
	return err
}

// send gives away a block that was made in the memory of r.free.
func (r *reader) send(b Block) error {
	size := len(b.Data)
	r.free = Block{}
	Reclaim(size)
	defer Reclaim(size)
	if size > LongBlock && b.Format != Text {
		return r.spread(b)
	}
	return r.hand(b)
}

func (r *reader) hand(b Block) (err error) {
	b.Input = r.input
	r.free, err = r.sink(b)
	if cap(r.free.Data) > LongBlock {
		r.free = Block{}
	}
	return err
}

// afterLastLine does not cut after a last CR, since an LF may follow.
func afterLastLine(text string, seen int) int {
	from := max(seen-1, 0)
	if i := strings.LastIndexAny(strings.TrimSuffix(text[from:], "\r"), "\r\n"); i >= 0 {
		return from + i + 1
	}
	return 0
}

// A line ends with LF, CRLF or CR.
func countLines(data []byte) int64 {
	n := bytes.Count(data, []byte("\n"))
	if returns := bytes.Count(data, []byte("\r")); returns > 0 {
		n += returns - bytes.Count(data, []byte("\r\n"))
	}
	return int64(n)
}

// lines yields each line without its end.
func lines(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(data) {
			line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
			for more := true; more; {
				var first []byte
				first, line, more = bytes.Cut(line, []byte("\r"))
				if !yield(first) {
					return
				}
			}
		}
	}
}
