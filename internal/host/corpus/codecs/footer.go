package codecs

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"
)

// The numbers of fields, here and in schema.go and pages.go, are those of parquet.thrift.

// A footer is what a file's index says about the columns that are read.
type footer struct {
	// consider gets the path to each leaf of the schema, and adds it to leaves if it is to be read.
	consider func(f *footer, path []*column)

	root   column
	leaves []*column // in the file's order
	names  []string  // of the first columns, for a message
	groups []int64   // the rows of each that has any
	rows   int64
}

// A chunk is a leaf's pages in one group of rows.
type chunk struct {
	codec       format.CompressionCodec
	start, size int64
	entries     int64 // values and nulls
}

func damaged(err error) error { return fmt.Errorf("the Parquet file is damaged: %w", err) }

func readFooter(r io.ReaderAt, size int64, consider func(*footer, []*column)) (*footer, error) {
	var end [8]byte
	if _, err := r.ReadAt(end[:], size-8); err != nil || string(end[4:]) != "PAR1" {
		return nil, errors.New("it does not end as a Parquet file does, so it is cut off, encrypted or of another format")
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	if length > size-8 {
		return nil, damaged(fmt.Errorf("its index claims %d bytes", length))
	}
	t := &thrift{from: bufio.NewReaderSize(io.NewSectionReader(r, size-8-length, length), 64<<10), size: length, next: thriftStruct}
	f := &footer{consider: consider}
	var seen [10]bool // by field; the last stands for all later ones
	for field := range t.fields() {
		seen[min(max(field, 0), 9)] = true
		switch field {
		case 2:
			f.readSchema(t)
		case 3:
			f.rows = t.count()
		case 4:
			for range t.items() {
				f.readGroup(t, size)
			}
		}
	}
	switch {
	case t.err != nil:
		return nil, damaged(fmt.Errorf("in its index, %v", t.err)) //nolint:errorlint // the end of the index is not the file's
	case !seen[2] || !seen[3] || !seen[4]:
		return nil, damaged(errors.New("its index lacks the schema or the rows"))
	case seen[8]:
		return nil, errors.New("the Parquet file is encrypted")
	}
	return f, f.check()
}

func (f *footer) check() error {
	var rows int64
	for _, group := range f.groups {
		rows += group
	}
	if rows != f.rows {
		return damaged(fmt.Errorf("it has %d of its %d rows", rows, f.rows))
	}
	return nil
}

// mention keeps the name of a column for lacks.
func (f *footer) mention(path []*column) {
	if len(f.names) == 10 {
		return
	}
	var names []string
	for _, c := range path {
		names = append(names, c.name)
	}
	f.names = slices.Compact(append(f.names, fmt.Sprintf("%.40q", strings.Join(names, "."))))
}

func (f *footer) lacks(name string) error {
	return fmt.Errorf("no column %q among [%s]; name the right one with -field", name, strings.Join(f.names, ", "))
}

func (f *footer) readGroup(t *thrift, fileSize int64) {
	var chunks []chunk
	var rows int64
	for field := range t.fields() {
		switch field {
		case 1:
			for i := range t.items() {
				if len(chunks) < len(f.leaves) && i == f.leaves[len(chunks)].index {
					chunks = append(chunks, readChunk(t))
				}
			}
		case 3:
			rows = t.count()
		}
	}
	if rows == 0 {
		return
	}
	f.groups = append(f.groups, rows)
	for i, c := range chunks {
		if c.size == 0 || c.start > fileSize || c.size > fileSize-c.start {
			t.fail(fmt.Errorf("a column claims %d bytes at offset %d", c.size, c.start))
		}
		leaf := f.leaves[i]
		if leaf.repetition == 0 {
			c.entries = rows
		}
		leaf.chunks = append(leaf.chunks, c)
	}
}

func readChunk(t *thrift) (c chunk) {
	var dictionary int64
	for outer := range t.fields() {
		if outer == 1 && t.string() != "" {
			t.fail(errors.New("a column lies in another file"))
		}
		if outer != 3 {
			continue
		}
		for field := range t.fields() {
			switch field {
			case 4:
				c.codec = format.CompressionCodec(t.int())
			case 5:
				c.entries = t.count()
			case 7:
				c.size = t.count()
			case 9:
				c.start = t.count()
			case 11:
				dictionary = t.int()
			}
		}
	}
	if dictionary > 0 && (dictionary < c.start || c.start == 0) {
		c.start = dictionary
	}
	return c
}
