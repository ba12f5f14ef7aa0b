package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
)

// dtype is an element type, as NumPy names it, and its size in bytes.
type dtype struct {
	name string
	size int
}

var (
	uint16Type = dtype{"<u2", 2}
	uint32Type = dtype{"<u4", 4}
	int64Type  = dtype{"<i8", 8}
)

// array is a one-dimensional .npy file in the making. Its header states the length and object
// stores cannot seek, so the elements wait on the worker's disk.
type array struct {
	dtype  dtype
	length uint64
	spool  *os.File
	out    *bufio.Writer
}

func newArray(t dtype) (*array, error) {
	spool, err := os.CreateTemp("", "npy-")
	if err != nil {
		return nil, err
	}
	return &array{dtype: t, spool: spool, out: bufio.NewWriterSize(spool, 1<<20)}, nil
}

func (a *array) append(value uint64) {
	element := binary.LittleEndian.AppendUint64(a.out.AvailableBuffer(), value)[:a.dtype.size]
	_, _ = a.out.Write(element) // save's Flush reports a failure
	a.length++
}

// header is that of format 1.0, padded to 128 bytes.
func (a *array) header() string {
	fields := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d,), }", a.dtype.name, a.length)
	return fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", fields)
}

// save writes the array to any file system that Beam knows. It gets its name once it is whole.
func (a *array) save(ctx context.Context, path string) error {
	if err := a.out.Flush(); err != nil {
		return err
	}
	if _, err := a.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	fs, err := filesystem.New(ctx, path)
	if err != nil {
		return err
	}
	defer fs.Close()

	content := io.MultiReader(strings.NewReader(a.header()), a.spool)
	// An object store shows an upload only once it is whole. Its rename is a copy, which S3 refuses
	// past 5 GB.
	if strings.Contains(path, "://") {
		return write(ctx, fs, path, content)
	}
	partial := path + "." + rand.Text() + ".partial" // a runner may try one file twice at once
	if err = write(ctx, fs, partial, content); err == nil {
		err = filesystem.Rename(ctx, fs, partial, path)
	}
	if err != nil {
		os.Remove(partial)
	}
	return err
}

func write(ctx context.Context, fs filesystem.Interface, path string, content io.Reader) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	w, err := fs.OpenWrite(ctx, path)
	if err != nil {
		return err
	}
	if _, err = io.Copy(w, content); err != nil {
		abandon() // or Close would complete the upload
	}
	return errors.Join(err, w.Close())
}

func (a *array) discard() {
	a.spool.Close()
	os.Remove(a.spool.Name())
}
