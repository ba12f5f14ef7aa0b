package corpus

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"iter"
	"path/filepath"
	"strings"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

// Format says what a document is. It is a flag.Value.
type Format string

// The formats.
const (
	Auto    Format = "auto"
	JSONL   Format = "jsonl"
	Parquet Format = "parquet"
	Text    Format = "text"
	Lines   Format = "lines"
)

func (f *Format) String() string { return string(*f) }

// Set implements flag.Value.
func (f *Format) Set(value string) error {
	*f = Format(value)
	switch *f {
	case Auto, JSONL, Parquet, Text, Lines:
		return nil
	}
	return errors.New("it must be jsonl, parquet, text, lines or auto")
}

// Layout says where a file's documents are.
type Layout struct {
	Format Format
	Field  string
}

// Declare adds the flags -format and -field.
func (l *Layout) Declare(flags *flag.FlagSet) {
	l.Format = Auto
	flags.Var(&l.Format, "format", "the `kind` of input: jsonl, parquet, text (a document a file), lines (a document a line) or auto")
	flags.StringVar(&l.Field, "field", "text", "the JSON `key`, or Parquet column, that holds a document")
}

// formatOf goes by the file's name and, where that says nothing, by its start.
func formatOf(in *Input) (Format, error) {
	if ok, err := in.startsWith(parquetMagic); ok || err != nil {
		return Parquet, err
	}
	switch filepath.Ext(plainName(in.Name)) {
	case ".jsonl", ".ndjson", ".jsonlines", ".json":
		return JSONL, nil
	case ".parquet":
		return Parquet, nil
	case ".txt":
		return Text, nil
	}
	start, err := in.Peek(256)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	if rest, ok := bytes.CutPrefix(bytes.TrimSpace(start), []byte("{")); ok && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`)) {
		return JSONL, nil
	}
	return Text, nil
}

// A Block is a run of whole lines or rows or, in a text file, the text between two boundaries.
// Blocks can be parsed apart.
type Block struct {
	Layout
	File        string
	Line        int64 // at which Data starts
	First, Last bool  // of its file
	Data        []byte
	ends        []int // of the rows
}

// A Sink takes a block, and returns one whose memory is free for the next.
type Sink func(Block) (Block, error)

// Blocks cuts files into blocks. A text file is cut where prevBoundary allows, which is a model's.
func (o *Opener) Blocks(files []string, l Layout, prevBoundary func(string, int) int, sink Sink) error {
	var free Block
	return o.Each(files, func(in Input) (err error) {
		b := Block{Layout: l, File: in.Name, Line: 1, First: true}
		if err = in.SkipByteOrderMark(); err == nil && b.Format == Auto {
			b.Format, err = formatOf(&in)
		}
		switch {
		case err != nil:
		case b.Format == Parquet:
			free, err = o.rows(in, b, free, sink)
		case b.Format == Text:
			free, err = cut(stream.Cutter{From: in, Cut: stream.AtBoundaries(prevBoundary)}, b, free, sink)
		default:
			free, err = cut(stream.Cutter{From: in, Cut: afterLastLine}, b, free, sink)
		}
		return err
	})
}

func cut(blocks stream.Cutter, b, free Block, sink Sink) (_ Block, err error) {
	for ; !b.Last && err == nil; b.First = false {
		b.Data, b.Last, err = blocks.Next(free.Data)
		switch {
		case errors.Is(err, stream.ErrTooLong) && b.Format != Text:
			return free, &LineError{b.File, b.Line, errors.New("the line is longer than 64 MiB")}
		case errors.Is(err, stream.ErrTooLong):
			return free, &LineError{b.File, b.Line, err}
		case err != nil:
			return free, err
		}
		lines := countLines(b.Data)
		free, err = sink(b)
		b.Line += lines
	}
	return free, err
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
