package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tokgen/tokgen/internal/engine/stream"
	"github.com/tokgen/tokgen/internal/host/corpus/jsonspan"
)

// Records in JSON come a line each, or as the items of an array, or each over several lines as jq
// prints them. A record may be an array itself, so it takes a look at the first value to tell which.

// anyJSON is what Auto chooses for records, before that look.
const anyJSON Format = "json"

// jsonValues makes blocks of records.
func (r *reader) jsonValues(in Input, b Block) error {
	w := &window{from: in.Reader, file: r.queued, line: 1}
	var err error
	isArray := w.holdsRecords(b.Records.IsItem)
	switch {
	case w.err != nil:
		return w.err
	case !isArray && !w.spansLines():
		b.Format = JSONL
		in.Reader = w.rewound()
		return r.lines(in, b)
	}
	rows := r.newRows(b)
	for err == nil && w.passBlanks() {
		if isArray {
			err = w.addItems(rows)
		} else {
			err = w.addValue(rows, 0)
		}
	}
	if err != nil && !errors.As(err, new(*syntaxError)) {
		return err
	}
	// An earlier record's fault comes first, so the rows go ahead of the error.
	if err := rows.flush(); err != nil {
		return err
	}
	if w.err == nil && err != nil {
		return &LineError{b.File, w.line, err}
	}
	return w.err
}

// A syntaxError is a fault after which no record can be trusted to start where it seems to.
type syntaxError struct{ what string }

func (e *syntaxError) Error() string { return e.what }

// A window is the part of a stream that has been read and not yet passed.
type window struct {
	from  io.Reader
	file  *queuedFile
	data  []byte
	at    int
	line  int64 // at which data[at] is
	ended bool
	err   error
}

// more doubles what lies ahead, so that to search all of it again each time is still linear. It
// reports whether that has grown.
func (w *window) more() bool {
	ahead := len(w.data) - w.at
	if w.ended || w.err != nil || ahead > stream.MaxUncut {
		return false
	}
	if ahead > LongBlock {
		if w.err = w.file.awaitTurn(); w.err != nil {
			return false
		}
	}
	size := max(usualBlock, min(2*ahead, stream.MaxUncut+1))
	w.data = slices.Grow(append(w.data[:0], w.data[w.at:]...), size-ahead)[:ahead]
	w.at = 0
	for len(w.data) < size && w.err == nil && !w.ended {
		var n int
		n, w.err = w.from.Read(w.data[len(w.data):size])
		w.data = w.data[:len(w.data)+n]
		if errors.Is(w.err, io.EOF) {
			w.ended, w.err = true, nil
		}
	}
	return len(w.data) > ahead
}

// rewound returns the stream from its start. Nothing has been passed.
func (w *window) rewound() *bufio.Reader {
	parts := []io.Reader{bytes.NewReader(w.data)}
	if !w.ended {
		parts = append(parts, w.from)
	}
	return bufio.NewReader(io.MultiReader(parts...))
}

// peek returns the first byte that is no white space from an offset on, and its offset. At the end it is zero.
func (w *window) peek(offset int) (byte, int) {
	for {
		ahead := w.data[w.at:]
		offset = jsonspan.Blanks(ahead, offset)
		if offset < len(ahead) {
			return ahead[offset], offset
		}
		if !w.more() {
			return 0, offset
		}
	}
}

// value returns the one that starts at an offset or, if it does not end, all that could be read of it.
func (w *window) value(offset int) (text []byte, whole bool) {
	for {
		if end := jsonspan.End(w.data, w.at+offset); end >= 0 {
			return w.data[w.at+offset : end], true
		}
		if !w.more() {
			return w.data[w.at+offset:], false
		}
	}
}

// holdsRecords reports whether the stream is an array of records.
func (w *window) holdsRecords(isItem func([]byte) bool) bool {
	c, offset := w.peek(0)
	if c != '[' {
		return false
	}
	c, offset = w.peek(offset + 1)
	if c == ']' {
		c, _ = w.peek(offset + 1)
		return c == 0
	}
	first, _ := w.value(offset)
	return !isItem(first)
}

// spansLines reports whether the first value does. A line that is cut short is only a bad one.
func (w *window) spansLines() bool {
	_, offset := w.peek(0)
	first, _ := w.value(offset)
	end := bytes.IndexAny(first, "\r\n")
	if end < 0 {
		return false
	}
	isOpener := len(bytes.TrimSpace(first[:end])) == 1
	return isOpener || jsontext.Value(first).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func (w *window) pass(size int) {
	w.line += countLines(w.data[w.at:][:size])
	w.at += size
}

// passBlanks reports whether anything follows them.
func (w *window) passBlanks() bool {
	_, offset := w.peek(0)
	w.pass(offset)
	if bytes.HasPrefix(w.data[w.at:], []byte(byteOrder)) { // of a file that cat has joined on
		w.pass(len(byteOrder))
		_, offset = w.peek(0)
		w.pass(offset)
	}
	return w.at < len(w.data)
}

// take passes c if it comes next.
func (w *window) take(c byte) bool {
	found := w.passBlanks() && w.data[w.at] == c
	if found {
		w.at++
	}
	return found
}

// addItems adds those of one array.
func (w *window) addItems(to *rows) error {
	if !w.take('[') {
		return w.unexpected("more follows the JSON array")
	}
	if w.take(']') {
		return nil
	}
	for item := int64(1); ; item++ {
		if err := w.addValue(to, item); err != nil {
			return err
		}
		if w.take(']') {
			return nil
		}
		if !w.take(',') {
			return w.unexpected(fmt.Sprintf("item %d is followed by no comma, and not by the array's end", item))
		}
	}
}

func (w *window) addValue(to *rows, item int64) error {
	w.passBlanks()
	text, whole := w.value(0)
	switch {
	case len(text) > stream.MaxUncut:
		return &syntaxError{"the JSON value is longer than 64 MiB, or a bracket or quote is never closed"}
	case len(text) == 0:
		return w.unexpected("invalid JSON: a comma or bracket stands where a value should")
	case !whole:
		return &syntaxError{"the JSON value does not end; the file is cut short, or a bracket or quote is never closed"}
	}
	err := to.addAt(text, place{w.line, item})
	w.pass(len(text))
	return err
}

// unexpected is the error for what comes next.
func (w *window) unexpected(what string) error {
	if !w.passBlanks() {
		what = "the file is cut short: the JSON array does not end"
	}
	return &syntaxError{what}
}
