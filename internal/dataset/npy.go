package dataset

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

// npyHeaderSize is fixed, so that the header can be written last. It is a multiple of 64,
// as NumPy asks, and has room for any length.
const npyHeaderSize = 128

// npyFile is a one-dimensional array in NumPy's format 1.0.
type npyFile struct {
	path  string
	kind  byte // 'u' or 'i'
	width int  // bytes an element
	size  int64
	file  *atomicfile.File
	out   *bufio.Writer
}

func createNPY(path string, kind byte, width int) (*npyFile, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot write %s: it is not a regular file", path)
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	f := &npyFile{path: path, kind: kind, width: width, file: file, out: bufio.NewWriterSize(file, 64<<10)}
	_, _ = f.out.Write(make([]byte, npyHeaderSize)) // a fault shows at the next write or flush
	return f, nil
}

// write appends little-endian elements.
func (f *npyFile) write(elements []byte) error {
	f.size += int64(len(elements))
	_, err := f.out.Write(elements)
	return err
}

func (f *npyFile) length() int64 { return f.size / int64(f.width) }

func (f *npyFile) finish() error {
	const magic = "\x93NUMPY\x01\x00"
	const rest = npyHeaderSize - len(magic) - 2
	fields := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%d,), }", f.kind, f.width, f.length())
	if err := f.out.Flush(); err != nil {
		return err
	}
	if _, err := f.file.WriteAt(fmt.Appendf(nil, "%s%c\x00%-*s\n", magic, rest, rest-1, fields), 0); err != nil {
		return err
	}
	return f.file.Finish()
}
