package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// Format says what a document is. It is a flag.Value.
type Format string

// The formats.
const (
	Auto    Format = "auto"
	JSONL   Format = "jsonl"
	Parquet Format = "parquet"
	CSV     Format = "csv"
	TSV     Format = "tsv"
	Text    Format = "text"
	Lines   Format = "lines"
)

func (f *Format) String() string { return string(*f) }

// Set implements flag.Value.
func (f *Format) Set(value string) error {
	*f = Format(value)
	switch *f {
	case Auto, JSONL, Parquet, CSV, TSV, Text, Lines:
		return nil
	}
	return errors.New("it must be jsonl, parquet, csv, tsv, text, lines or auto")
}

// Layout says where a file's documents are.
type Layout struct {
	Format  Format
	Field   string
	Records *Records // nil if a document is the field's text
}

// Declare adds the flags -format and -field.
func (l *Layout) Declare(flags *flag.FlagSet) {
	l.Format = Auto
	flags.Var(&l.Format, "format", "the `kind` of input: jsonl, parquet, csv, tsv, text (a document a file), lines (a document a line) or auto")
	flags.StringVar(&l.Field, "field", "text", "the JSON `key`, or the column, that holds a document")
}

// Format returns asked or, for Auto, what the file is. A .json file, or a text that starts with a
// JSON object, is JSON Lines only if the caller expects records. Reading what Auto takes for Text
// fails at a NUL.
func (in *Input) Format(asked Format, expectRecords bool) (Format, error) {
	if asked == Text {
		return Text, nil
	}
	if err := in.checkName(); err != nil || asked != Auto {
		return asked, err
	}
	format, err := in.recognize(expectRecords)
	if format == Text {
		in.Reader = bufio.NewReader(&nulGuard{from: in.Reader})
		in.refusesNUL = true
	}
	return format, err
}

// formatOfRecords is Format for Records, which are JSON unless they are in a table.
func (in *Input) formatOfRecords(asked Format) (Format, error) {
	if err := in.checkName(); err != nil || asked != Auto {
		return asked, err
	}
	format, err := in.recognize(false)
	if format == Text || format == JSONL {
		format = anyJSON
	}
	return format, err
}

func (in *Input) recognize(expectRecords bool) (Format, error) {
	if ok, err := in.startsWith(parquetMagic); ok || err != nil {
		return Parquet, err
	}
	ending := filepath.Ext(plainName(in.Name))
	switch {
	case ending == ".jsonl" || ending == ".ndjson" || ending == ".jsonlines":
		return JSONL, nil
	case ending == ".parquet":
		return Parquet, nil
	case ending == ".csv":
		return CSV, nil
	case ending == ".tsv":
		return TSV, nil
	case ending == ".txt" || !expectRecords:
		return Text, nil
	case ending == ".json":
		return JSONL, nil
	}
	start, err := in.Peek(len(byteOrder) + 256)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	start = bytes.TrimSpace(bytes.TrimPrefix(start, []byte(byteOrder)))
	if rest, ok := bytes.CutPrefix(start, []byte("{")); ok && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`)) {
		return JSONL, nil
	}
	return Text, nil
}

const lfsPointer = "version https://git-lfs.github.com/spec/v1"

// checkName refuses a file that does not hold what its name stands for, and an archive that is not read.
func (in *Input) checkName() error {
	switch pointer, err := in.startsWith(lfsPointer); {
	case err != nil:
		return err
	case pointer:
		return errors.New("this is a Git LFS pointer, not the file that it stands for; fetch that with git lfs pull")
	}
	if named := compressionNamed(in.Name); named != "" && named != in.compression {
		return fmt.Errorf("the name says %s, but the content is not; download it again, or rename it", named)
	}
	return in.checkKind()
}

const (
	xzMagic        = "\xfd7zXZ\x00"
	arrowFileMagic = "ARROW1\x00\x00"
	// An Arrow stream, as in the cache of Hugging Face datasets, starts with this and a small length.
	arrowStreamMagic = "\xff\xff\xff\xff"
)

// checkKind refuses the kinds of file that hold a corpus in a way that is not read.
func (in *Input) checkKind() error {
	magic, err := in.signature(xzMagic, arrowFileMagic, arrowStreamMagic)
	if err != nil {
		return err
	}
	if magic == arrowStreamMagic {
		if start, _ := in.Peek(8); len(start) < 8 || start[7] != 0 {
			magic = ""
		}
	}
	ending := filepath.Ext(plainName(in.Name))
	switch {
	case slices.Contains([]string{".tar", ".tgz", ".tbz2", ".txz", ".zip", ".7z", ".rar", ".lzma", ".lz4"}, ending):
		return fmt.Errorf("a %s archive is not read; unpack it first", ending)
	case magic == xzMagic || ending == ".xz":
		return errors.New("a .xz archive is not read; unpack it first with unxz, or pipe it in from xz -dc")
	case magic != "":
		return errors.New("this is an Arrow file, which is not read; save it as Parquet, with to_parquet of Hugging Face datasets or pyarrow.parquet.write_table")
	}
	return nil
}

// compressionNamed returns the compression that a name's ending stands for, if any.
func compressionNamed(name string) string {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".gz", ".gzip":
		return "gzip"
	case ".zst", ".zstd":
		return "zstd"
	case ".bz2", ".bzip2":
		return "bzip2"
	}
	return ""
}

// plainName returns a name in lower case, without the ending of its compression.
func plainName(name string) string {
	if compressionNamed(name) != "" {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	return strings.ToLower(name)
}

var errNUL = errors.New("a NUL byte, as in an archive, a binary file or UTF-16 with no byte order mark; unpack it or save it as UTF-8")

func errNULAt(offset int64) error {
	return fmt.Errorf("offset %d has %w, or take it as it is with -format text", offset, errNUL)
}

// nulGuard fails at the first NUL.
type nulGuard struct {
	from   io.Reader
	passed int64
}

func (g *nulGuard) Read(p []byte) (int, error) {
	n, err := g.from.Read(p)
	if i := bytes.IndexByte(p[:n], 0); i >= 0 {
		return 0, errNULAt(g.passed + int64(i))
	}
	g.passed += int64(n)
	return n, err
}
