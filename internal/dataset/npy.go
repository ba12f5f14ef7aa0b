package dataset

import (
	"bufio"
	"fmt"
	"io"
	"regexp"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
	"github.com/tokgen/tokgen/internal/host/output"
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

func newNPY(file *atomicfile.File, path string, kind byte, width int) *npyFile {
	f := &npyFile{path: path, kind: kind, width: width, file: file, out: bufio.NewWriterSize(file, 64<<10)}
	_, _ = f.out.Write(make([]byte, npyHeaderSize)) // a fault shows at the next write or flush
	return f
}

// npyHeader matches the arrays that a dataset has, and no other that a user may keep under its name.
var npyHeader = regexp.MustCompile(`(?s)^.NUMPY\x01\x00.\x00\{'descr': '<(u2|u4|i8)', 'fortran_order': False, 'shape': \(\d+,\)`)

// createArrays starts the files of a dataset, unless they would replace an input or another kind of file.
func createArrays(inputs []string, paths ...string) (atomicfile.Set, error) {
	kind := output.Kind{Name: "an array of a dataset", Is: func(r io.Reader) bool {
		return npyHeader.MatchReader(bufio.NewReader(io.LimitReader(r, npyHeaderSize)))
	}}
	if err := kind.Check(inputs, paths...); err != nil {
		return nil, err
	}
	return atomicfile.Create(paths...)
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
	_, err := f.file.WriteAt(fmt.Appendf(nil, "%s%c\x00%-*s\n", magic, rest, rest-1, fields), 0)
	return err
}
