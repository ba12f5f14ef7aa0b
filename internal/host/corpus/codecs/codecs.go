// Package codecs has the readers of a corpus that need large libraries.
package codecs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"

	"github.com/tokgen/tokgen/internal/host/corpus"
)

// All implements corpus.Codecs.
type All struct{}

// maxWindow is what zstd --long=31 needs, as some published corpora do.
const maxWindow = 1 << 31

// Zstd implements corpus.Codecs.
func (All) Zstd(r io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
}

// Parquet implements corpus.Codecs. It reads only that column, a page at a time.
func (All) Parquet(r io.ReaderAt, size int64, column string, yield func([]byte) error) (err error) {
	defer func() {
		if fault := recover(); fault != nil { // the library trusts a file's indexes
			err = fmt.Errorf("the Parquet file is damaged: %v", fault)
		}
	}()
	if err := checkFooter(r, size); err != nil {
		return err
	}
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(256<<10))
	if err != nil {
		return fmt.Errorf("the Parquet file is damaged: %w", err)
	}
	index, err := findColumn(file.Schema(), column)
	c := columnReader{name: column, yield: yield}
	for _, group := range file.RowGroups() {
		if err == nil {
			err = c.read(group.ColumnChunks()[index].Pages())
		}
	}
	if err == nil && c.rows != file.NumRows() {
		return fmt.Errorf("the Parquet file is damaged: it has %d of its %d rows", c.rows, file.NumRows())
	}
	return err
}

func checkFooter(r io.ReaderAt, size int64) error {
	var end [8]byte
	if _, err := r.ReadAt(end[:], size-8); err != nil || string(end[4:]) != "PAR1" {
		return errors.New("it does not end as a Parquet file does, so it is cut off, encrypted or of another format")
	}
	if footer := int64(binary.LittleEndian.Uint32(end[:])); footer > size {
		return fmt.Errorf("the Parquet file is damaged: its index claims %d bytes", footer)
	}
	return nil
}

func findColumn(schema *parquet.Schema, name string) (int, error) {
	leaf, ok := schema.Lookup(name)
	if !ok {
		leaf, ok = schema.Lookup(strings.Split(name, ".")...)
	}
	switch {
	case !ok || !leaf.Node.Leaf():
		var names []string
		for _, path := range schema.Columns() {
			names = append(names, fmt.Sprintf("%.40q", strings.Join(path, ".")))
		}
		return 0, fmt.Errorf("no column %q among [%s]; name the right one with -field", name, strings.Join(names[:min(len(names), 10)], ", "))
	case leaf.Node.Type().Kind() != parquet.ByteArray || leaf.MaxRepetitionLevel > 0:
		return 0, fmt.Errorf("the column %q does not have one string for each row", name)
	}
	return leaf.ColumnIndex, nil
}

type columnReader struct {
	name   string
	yield  func([]byte) error
	rows   int64
	values [256]parquet.Value
}

func (c *columnReader) read(pages parquet.Pages) error {
	defer pages.Close()
	for {
		page, err := pages.ReadPage()
		if err != nil {
			return c.unlessEnd(err)
		}
		err = c.readPage(page.Values())
		parquet.Release(page)
		if err != nil {
			return err
		}
	}
}

func (c *columnReader) readPage(values parquet.ValueReader) error {
	for {
		n, err := values.ReadValues(c.values[:])
		for _, v := range c.values[:n] {
			c.rows++
			if v.IsNull() {
				return &corpus.LineError{Line: c.rows, Err: fmt.Errorf("%q is null, not a string", c.name)}
			}
			if err := c.yield(v.ByteArray()); err != nil {
				return err
			}
		}
		if err != nil || n == 0 {
			return c.unlessEnd(err)
		}
	}
}

func (c *columnReader) unlessEnd(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return nil
	}
	return &corpus.LineError{Line: c.rows + 1, Err: fmt.Errorf("the Parquet file is damaged: %w", err)}
}
