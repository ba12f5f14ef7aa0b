package codecs

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tokgen/tokgen/internal/host/corpus"
)

// Parquet implements corpus.Codecs. It reads only that column, a page at a time.
func (All) Parquet(r io.ReaderAt, size int64, name string, beforeLarge func() error, yield func([]byte, error) error) error {
	f, err := readFooter(r, size, func(f *footer, path []*column) {
		f.mention(path)
		// One whose own name has dots wins over a nested one.
		if hasName(path, name) && (f.leaves == nil || len(path) == 1) {
			f.leaves = []*column{path[len(path)-1]}
		}
	})
	switch {
	case err != nil:
		return err
	case f.leaves == nil:
		return f.lacks(name)
	}
	c := f.leaves[0]
	if c.kind != format.ByteArray || c.repetition > 0 {
		return fmt.Errorf("the column %q does not have one string for each row", name)
	}
	return f.eachRow(r, beforeLarge, func(row int64) error {
		var text []byte
		var null error
		next, err := c.pages.peek()
		switch {
		case err != nil:
		case next.definition < c.definition:
			null = fmt.Errorf("%q is null, not a string", name)
			err = c.pages.pass()
		default:
			text, err = c.pages.take()
		}
		if err != nil {
			return &corpus.LineError{Line: row, Err: damaged(cutShort(err))}
		}
		return yield(text, null)
	})
}

// hasName reports whether the names on a path, joined with dots, are name.
func hasName(path []*column, name string) bool {
	rest := "." + name
	for _, c := range path {
		if !strings.HasPrefix(rest, ".") || !strings.HasPrefix(rest[1:], c.name) {
			return false
		}
		rest = rest[1+len(c.name):]
	}
	return rest == ""
}

// eachRow gives the leaves their pages, and calls read with the number of each row.
func (f *footer) eachRow(r io.ReaderAt, beforeLarge func() error, read func(row int64) error) error {
	z, err := newFrames(beforeLarge, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer z.Close()
	const allBuffers, leastBuffer = 64 << 10, 256
	for _, c := range f.leaves {
		if len(c.chunks) != len(f.groups) {
			return damaged(fmt.Errorf("a group of rows lacks %.40q", c.name))
		}
		if !isDecoded(c.kind) {
			return fmt.Errorf("%.40q has the type %v, which is not read; store it as a string", c.name, c.kind)
		}
		from := bufio.NewReaderSize(nil, max(allBuffers/len(f.leaves), leastBuffer))
		c.pages = &pages{column: c, from: from, zstd: z, beforeLarge: beforeLarge}
	}
	var row int64
	for i, rows := range f.groups {
		for _, c := range f.leaves {
			c.pages.start(r, c.chunks[i])
		}
		for range rows {
			row++
			if err := read(row); err != nil {
				return err
			}
		}
		for _, c := range f.leaves {
			if next, err := c.pages.peek(); next != afterLast {
				return &corpus.LineError{Line: row, Err: damaged(cmp.Or(cutShort(err), errLevels))}
			}
		}
	}
	return nil
}
