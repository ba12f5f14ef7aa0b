package tokcmd

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	stdinName = "-"
	byteOrder = "\uFEFF"
)

// input is a file's content, decompressed and in UTF-8.
type input struct {
	*bufio.Reader
	name string
}

// eachInput calls read for each file in turn, and names the file in any error. If stored
// is not nil, it counts the bytes read, as they lie in the files.
func (p *program) eachInput(files []string, stored *atomic.Int64, read func(input) error) error {
	for _, name := range files {
		if err := p.withInput(name, stored, read); err != nil {
			return err
		}
	}
	return nil
}

func (p *program) withInput(name string, stored *atomic.Int64, read func(input) error) error {
	r := p.stdin
	if name == stdinName {
		name = "standard input"
	} else {
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		r = f
	}
	if stored != nil {
		r = countingReader{r, stored}
	}
	content, err := unwrap(r)
	if err == nil {
		err = read(input{content, name})
	}
	return inFile(name, err)
}

// unwrap undoes gzip and UTF-16. Neither starts like valid UTF-8, so that always passes
// byte for byte.
func unwrap(r io.Reader) (*bufio.Reader, error) {
	b := bufio.NewReader(r)
	magic, err := b.Peek(2)
	switch {
	case string(magic) == "\x1f\x8b":
		z, err := gzip.NewReader(b)
		if err != nil {
			return nil, err
		}
		b = bufio.NewReader(z)
		if magic, err = b.Peek(2); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
	case errors.Is(err, io.EOF):
		// A terminal reports its end only once.
		return bufio.NewReader(io.LimitReader(b, int64(len(magic)))), nil
	case err != nil:
		return nil, err
	}
	if string(magic) == "\xff\xfe" || string(magic) == "\xfe\xff" {
		b = bufio.NewReader(transform.NewReader(b, unicode.BOMOverride(transform.Nop)))
	}
	return b, nil
}

// skipByteOrderMark is for input in which a leading U+FEFF cannot be content.
func (in input) skipByteOrderMark() error {
	r, _, err := in.ReadRune()
	switch {
	case errors.Is(err, io.EOF) || string(r) == byteOrder:
		return nil
	case err != nil:
		return err
	}
	return in.UnreadRune()
}

// readAll returns the whole content, for the verbs that cannot stream.
func (in input) readAll(limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(in, limit))
	return string(data), err
}

// lineError is a fault at one line of a file.
type lineError struct {
	file string
	line int64
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("%s:%d: %v", e.file, e.line, e.err) }
func (e *lineError) Unwrap() error { return e.err }

// inFile names the file in err, unless err already names one.
func inFile(name string, err error) error {
	switch {
	case err == nil || errors.As(err, new(*lineError)) || errors.As(err, new(*fs.PathError)):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%s: the file is cut short: %w", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

type countingReader struct {
	io.Reader
	total *atomic.Int64
}

func (c countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.total.Add(int64(n))
	return n, err
}
