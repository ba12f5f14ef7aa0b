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

// The numbers of fields, here and in pages.go, are those of parquet.thrift.

// A footer is what a file's index says about one column.
type footer struct {
	name   string
	column *column  // nil if there is none of that name
	names  []string // of the first columns, for a message
	chunks []chunk
	rows   int64
}

// A column is a node of the schema, with what it has from the groups above it.
type column struct {
	index    int // among the leaves
	optional int // how many levels may be null
	repeated bool
	isString bool

	name     string
	children int64 // that are still to come
}

// A chunk is the column's pages in one group of rows.
type chunk struct {
	codec             format.CompressionCodec
	start, size, rows int64
}

func damaged(err error) error { return fmt.Errorf("the Parquet file is damaged: %w", err) }

func readFooter(r io.ReaderAt, size int64, name string) (*footer, error) {
	var end [8]byte
	if _, err := r.ReadAt(end[:], size-8); err != nil || string(end[4:]) != "PAR1" {
		return nil, errors.New("it does not end as a Parquet file does, so it is cut off, encrypted or of another format")
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	if length > size-8 {
		return nil, damaged(fmt.Errorf("its index claims %d bytes", length))
	}
	t := &thrift{from: bufio.NewReaderSize(io.NewSectionReader(r, size-8-length, length), 64<<10), size: length, next: thriftStruct}
	f := &footer{name: name}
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
	for _, c := range f.chunks {
		rows += c.rows
	}
	switch {
	case f.column == nil:
		return fmt.Errorf("no column %q among [%s]; name the right one with -field", f.name, strings.Join(f.names, ", "))
	case !f.column.isString || f.column.repeated:
		return fmt.Errorf("the column %q does not have one string for each row", f.name)
	case rows != f.rows:
		return damaged(fmt.Errorf("it has %d of its %d rows", rows, f.rows))
	}
	return nil
}

// readSchema reads a tree whose nodes are listed depth first.
func (f *footer) readSchema(t *thrift) {
	var open []column // the groups above the next node, the root first
	leaves := 0
	for i := range t.items() {
		c, leaf := readNode(t)
		if i == 0 {
			open = append(open, column{children: c.children})
			continue
		}
		for len(open) > 0 && open[len(open)-1].children == 0 {
			open = open[:len(open)-1]
		}
		if len(open) == 0 || len(open) > maxDepth {
			t.fail(fmt.Errorf("the schema is no tree of at most %d levels", maxDepth))
			return
		}
		parent := &open[len(open)-1]
		parent.children--
		c.optional += parent.optional
		c.repeated = c.repeated || parent.repeated
		c.index = leaves
		open = append(open, c)
		if leaf {
			f.consider(open[1:])
			leaves++
		}
	}
}

func readNode(t *thrift) (c column, leaf bool) {
	for field := range t.fields() {
		switch field {
		case 1:
			c.isString = t.int() == int64(format.ByteArray)
			leaf = true
		case 3:
			repetition := t.int()
			c.repeated = repetition == int64(format.Repeated)
			if repetition == int64(format.Optional) {
				c.optional = 1
			}
		case 4:
			c.name = t.string()
		case 5:
			c.children = t.count()
		}
	}
	return c, leaf && c.children == 0
}

// consider takes the leaf at the end of path if it has the name. One whose own name has dots wins
// over a nested one.
func (f *footer) consider(path []column) {
	rest, matches := "."+f.name, true
	for _, c := range path {
		matches = matches && strings.HasPrefix(rest, ".") && strings.HasPrefix(rest[1:], c.name)
		if matches {
			rest = rest[1+len(c.name):]
		}
	}
	if matches && rest == "" && (f.column == nil || len(path) == 1) {
		f.column = &slices.Clone(path)[len(path)-1]
	}
	if len(f.names) < 10 {
		var names []string
		for _, c := range path {
			names = append(names, c.name)
		}
		f.names = append(f.names, fmt.Sprintf("%.40q", strings.Join(names, ".")))
	}
}

func (f *footer) readGroup(t *thrift, fileSize int64) {
	var c chunk
	var rows int64
	for field := range t.fields() {
		switch field {
		case 1:
			for i := range t.items() {
				if f.column != nil && i == f.column.index {
					c = readChunk(t)
				}
			}
		case 3:
			rows = t.count()
		}
	}
	c.rows = rows
	switch {
	case rows == 0 || f.column == nil:
	case c.size == 0 || c.start > fileSize || c.size > fileSize-c.start:
		t.fail(fmt.Errorf("a column claims %d bytes at offset %d", c.size, c.start))
	default:
		f.chunks = append(f.chunks, c)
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
