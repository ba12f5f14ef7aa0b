// Package corpus reads documents from text, JSON Lines, CSV and Parquet files, plain or compressed.
package corpus

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
)

// Stdin is the file name for standard input.
const Stdin = "-"

const stdinName = "standard input"

const byteOrder = "\uFEFF"

// Codecs read the formats whose libraries not every program links. They call beforeLarge before
// they take tens of megabytes, so that files which are read at once do not all do so.
type Codecs interface {
	// Gzip is quicker than the standard library's reader, which serves without Codecs.
	Gzip(r io.Reader) (io.ReadCloser, error)
	Zstd(r io.Reader, beforeLarge func() error) (io.ReadCloser, error)
	// Parquet yields each value of a column of strings, or what is wrong with that row alone.
	// An error of its own about a row is a LineError.
	Parquet(r io.ReaderAt, size int64, column string, beforeLarge func() error, yield func(text []byte, fault error) error) error
	// ParquetRecords is Parquet for Records: it yields each row as a JSON object, with the column
	// that is or holds the field, and those of the others that the file has.
	ParquetRecords(r io.ReaderAt, size int64, field string, others []string, beforeLarge func() error, yield func(object []byte, fault error) error) error
}

func errNoCodec(format string) error {
	return fmt.Errorf("this is %s, which a program of -profile small does not read; use tokgen itself, or generate the program again without that", format)
}

// An Opener opens files by name.
type Opener struct {
	Stdin  io.Reader
	Codecs Codecs       // may be nil
	Read   atomic.Int64 // counts the bytes read, as they lie in the files

	queued *queuedFile // if Blocks has made this Opener for one file
}

// Input is a file's content, decompressed and in UTF-8.
type Input struct {
	*bufio.Reader
	Name string

	file        *os.File // if it has the content as it is
	compression string   // that has been undone
	skipped     int64    // the bytes of a byte order mark
	refusesNUL  bool
}

// Size returns the bytes of the files as stored, or zero if that is not known. It also finds
// a missing file before hours go into those ahead of it.
func Size(files []string) (total int64, err error) {
	known := true
	for _, name := range files {
		if name == Stdin {
			known = false
			continue
		}
		info, err := os.Stat(name)
		if err != nil {
			return 0, err
		}
		if info.IsDir() {
			return 0, fmt.Errorf("%s is a folder; name the files in it", name)
		}
		total += info.Size()
		known = known && info.Mode().IsRegular()
	}
	if !known {
		total = 0
	}
	return total, nil
}

// Each calls read for each file in turn, and names the file in any error.
func (o *Opener) Each(files []string, read func(Input) error) error {
	for _, name := range files {
		if err := o.with(name, read); err != nil {
			return err
		}
	}
	return nil
}

func (o *Opener) with(name string, read func(Input) error) error {
	in, r := Input{Name: stdinName}, o.Stdin
	if name != Stdin {
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		in, r = Input{Name: name, file: f}, f
	}
	in.Reader = bufio.NewReader(countingReader{r, &o.Read})
	return inFile(in.Name, o.unpack(in, read))
}

// startsWith reads no further than it must, so that a slow source is not kept waiting.
func (in *Input) startsWith(magic string) (bool, error) {
	for n := 1; n <= len(magic); n++ {
		start, err := in.Peek(n)
		if errors.Is(err, io.EOF) { // a terminal reports its end only once
			in.Reader = bufio.NewReader(io.LimitReader(in.Reader, int64(len(start))))
			err = nil
		}
		if string(start) != magic[:n] {
			return false, err
		}
	}
	return true, nil
}

// signature returns the first of magics that the content starts with.
func (in *Input) signature(magics ...string) (string, error) {
	for _, magic := range magics {
		if ok, err := in.startsWith(magic); ok || err != nil {
			return magic, err
		}
	}
	return "", nil
}

const gzipMagic, zstdMagic, zstdSkipMagic, parquetMagic = "\x1f\x8b", "\x28\xb5\x2f\xfd", "P*M\x18", "PAR1\x15"

// EachText is Each for a caller that takes the content for one text.
func (o *Opener) EachText(files []string, read func(Input) error) error {
	return o.Each(files, func(in Input) error {
		if err := in.checkName(); err != nil {
			return err
		}
		if ok, err := in.startsWith(parquetMagic); ok || err != nil {
			return cmp.Or(err, errors.New("this is a Parquet file, not a text; count, encode and dataset read its documents"))
		}
		return read(in)
	})
}

// SkipByteOrderMark is for input in which a leading U+FEFF cannot be content.
func (in *Input) SkipByteOrderMark() error {
	ok, err := in.startsWith(byteOrder)
	if ok {
		_, err = in.Discard(len(byteOrder))
		in.skipped += int64(len(byteOrder))
	}
	return err
}

// ReadUpTo returns the content, for a caller that cannot stream.
func (in *Input) ReadUpTo(limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(in.Reader, limit))
	return string(data), err
}

// A LineError is a fault at one line of a file, or at one row.
type LineError struct {
	File string
	Line int64
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// A fileError is a fault in a file's content that has no line.
type fileError struct {
	name string
	err  error
}

func (e *fileError) Error() string { return e.name + ": " + e.err.Error() }
func (e *fileError) Unwrap() error { return e.err }

// inFile names the file in err, unless err already names one.
func inFile(name string, err error) error {
	if line, ok := errors.AsType[*LineError](err); ok {
		line.File = cmp.Or(line.File, name)
		return err
	}
	switch {
	case err == nil || errors.As(err, new(*fs.PathError)):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &fileError{name, fmt.Errorf("the file is cut short: %w", err)}
	}
	return &fileError{name, err}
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
