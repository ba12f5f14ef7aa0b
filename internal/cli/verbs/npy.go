package verbs

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
)

// npyHeaderSize is fixed, so that the header can be written last. It is a multiple of 64,
// as NumPy asks, and has room for any length.
const npyHeaderSize = 128

// npyFile is a one-dimensional array in NumPy's format 1.0. It lies under a temporary
// name until it is published.
type npyFile struct {
	path  string
	kind  byte // 'u' or 'i'
	width int  // bytes an element
	size  int64
	temp  *os.File
	out   *bufio.Writer
}

func createNPY(path string, kind byte, width int) (*npyFile, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot write %s: it is not a regular file", path)
	}
	// Not os.CreateTemp, whose files only their owner can read.
	temp, err := os.OpenFile(path+"."+rand.Text()[:8]+".partial", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	f := &npyFile{path: path, kind: kind, width: width, temp: temp, out: bufio.NewWriterSize(temp, 64<<10)}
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
	if _, err := f.temp.WriteAt(fmt.Appendf(nil, "%s%c\x00%-*s\n", magic, rest, rest-1, fields), 0); err != nil {
		return err
	}
	return f.temp.Close()
}

func (f *npyFile) publish() error { return os.Rename(f.temp.Name(), f.path) }

// discard removes the temporary file, if it has not been published.
func (f *npyFile) discard() {
	f.temp.Close()
	os.Remove(f.temp.Name())
}
