package tokcmd

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

// format says what a document is. It is a flag.Value.
type format string

const (
	formatAuto  format = "auto"
	formatJSONL format = "jsonl"
	formatText  format = "text"
	formatLines format = "lines"
)

func (f *format) String() string { return string(*f) }

func (f *format) Set(value string) error {
	switch *f = format(value); *f {
	case formatAuto, formatJSONL, formatText, formatLines:
		return nil
	}
	return errors.New("it must be jsonl, text, lines or auto")
}

// formatOf goes by the file's name and, where that says nothing, by its start.
func formatOf(in input) (format, error) {
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(in.name), ".gz")) {
	case ".jsonl", ".ndjson", ".jsonlines", ".json":
		return formatJSONL, nil
	case ".txt":
		return formatText, nil
	}
	start, err := in.Peek(256)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	if rest, ok := bytes.CutPrefix(bytes.TrimSpace(start), []byte("{")); ok && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`)) {
		return formatJSONL, nil
	}
	return formatText, nil
}

// read cuts one file into blocks for the workers.
func (d *dataset) read(ctx context.Context, in input, q queue) error {
	err := in.skipByteOrderMark()
	kind := d.format
	if err == nil && kind == formatAuto {
		kind, err = formatOf(in)
	}
	if err != nil {
		return err
	}
	blocks := stream.Cutter{From: in, Cut: afterLastLine}
	if kind == formatText {
		blocks.Cut = stream.AtBoundaries(d.base.Impl.Engine().PrevBoundary)
	}
	for line, first, last := int64(1), true, false; !last; first = false {
		b, err := q.take(ctx)
		if err != nil {
			return err
		}
		switch b.data, last, err = blocks.Next(b.data); {
		case errors.Is(err, stream.ErrTooLong) && kind != formatText:
			return &lineError{in.name, line, errors.New("the line is longer than 64 MiB")}
		case errors.Is(err, stream.ErrTooLong):
			return &lineError{in.name, line, err}
		case err != nil:
			return err
		}
		b.file, b.format, b.line, b.first, b.last = in.name, kind, line, first, last
		line += int64(bytes.Count(b.data, []byte("\n")))
		q.submit(b)
	}
	return nil
}

func afterLastLine(text string, seen int) int {
	if i := strings.LastIndexByte(text[seen:], '\n'); i >= 0 {
		return seen + i + 1
	}
	return 0
}
