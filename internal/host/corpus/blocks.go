package corpus

import (
	"bytes"
	"errors"
	"io"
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
	ends        []int      // of the rows
	places      []place    // of the rows, if they are not one to a line
	fault       *LineError // if set, the block stands for one bad line or row, and has no data
}

// A place is the line at which a row starts and, for an item of an array, its number from 1.
type place struct{ line, item int64 }

// A Sink takes a block, and returns one whose memory is free for the next.
type Sink func(Block) (Block, error)

// BlocksOf is Blocks for one input, whose format is not Auto. A text keeps its byte order mark.
// It reads nothing ahead, and cuts a block as soon as it can, so a slow source is not kept waiting.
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

func (r *reader) recognizeAndRead(in Input, l Layout) (err error) {
	if l.Records != nil {
		l.Format, err = in.formatOfRecords(l.Format)
	} else {
		l.Format, err = in.Format(l.Format, true)
	}
	if err == nil && l.Format == Text {
		err = in.SkipByteOrderMark()
	}
	if err != nil {
		return err
	}
	return r.read(in, l)
}

func (r *reader) read(in Input, l Layout) error {
	b := Block{Layout: l, File: in.Name, Input: r.input, Line: 1, First: true}
	if l.Format != Text {
		if err := in.SkipByteOrderMark(); err != nil {
			return err
		}
	}
	switch l.Format {
	case Parquet:
		return r.parquet(in, b)
	case CSV, TSV:
		return r.table(in, b)
	case anyJSON:
		return r.jsonValues(in, b)
	}
	return r.lines(in, b)
}

// lines makes blocks of lines, or of a text.
func (r *reader) lines(in Input, b Block) error {
	if file := r.plain(in, b.Format); file != nil {
		return r.queued.inTurn(func() error { return file.send(b) })
	}
	return r.cut(in, &b, true)
}

func (r *reader) cutFunc(format Format) stream.CutFunc {
	if format == Text {
		return r.atBoundary
	}
	return afterLastLine
}

// cut sends all of from, which ends at a cut or, if final, with the file. It leaves b ready for what follows.
func (r *reader) cut(from io.Reader, b *Block, final bool) (err error) {
	steady := &steadyReader{from: from, file: r.queued}
	if r.queued != nil {
		from = steady
	}
	blocks := stream.Cutter{From: from, Cut: r.cutFunc(b.Format)}
	for ended := false; !ended && err == nil; b.First = false {
		steady.uncut = 0
		b.Data, ended, err = blocks.Next(r.free.Data)
		switch {
		case errors.Is(err, stream.ErrTooLong) && b.Format != Text:
			return &LineError{b.File, b.Line, errors.New("the line is longer than 64 MiB")}
		case errors.Is(err, stream.ErrTooLong):
			return &LineError{b.File, b.Line, err}
		case err != nil:
			return err
		}
		b.Last = ended && final
		lines := countLines(b.Data)
		err = r.send(*b)
		b.Line += lines
		b.Data = nil // so that a long block is garbage while the next is read
	}
	return err
}

// A steadyReader fills each read, so that cuts do not depend on how a pipe or an unpacker portions
// its bytes. It lets a block grow long only in its file's turn.
type steadyReader struct {
	from  io.Reader
	file  *queuedFile
	uncut int // bytes since the last block
}

func (s *steadyReader) Read(p []byte) (n int, err error) {
	if s.uncut > LongBlock {
		err = s.file.awaitTurn()
	}
	for more := 1; n < len(p) && more > 0 && err == nil; n += more {
		more, err = s.from.Read(p[n:])
	}
	s.uncut += n
	return n, err
}

// send gives away a block that was made in the memory of r.free.
func (r *reader) send(b Block) error {
	size := len(b.Data)
	r.free = Block{}
	if size <= LongBlock {
		return r.hand(b)
	}
	// A long block never waits in a queue, where the next could join it.
	return r.queued.inTurn(func() error {
		Reclaim(size)
		defer Reclaim(size)
		if b.Format == Text || b.Records != nil {
			return r.hand(b)
		}
		return r.spread(b)
	})
}

// sendFault sends a bad line or row in its place, for the Parser to refuse or to skip.
func (r *reader) sendFault(l Layout, fault *LineError) error {
	return r.hand(Block{Layout: l, File: fault.File, Line: fault.Line, Data: r.free.Data[:0], fault: fault})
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
	if !strings.Contains(text[from:], "\n") && !strings.Contains(text[from:], "\r") {
		return 0 // within a long line, this is many times as quick as the search below
	}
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
