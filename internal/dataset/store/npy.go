package store

import (
	"fmt"
	"io"
	"regexp"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

// npyHeaderSize is fixed, so that the header can be written last. It is a multiple of 64,
// as NumPy asks, and has room for any length.
const npyHeaderSize = 128

const (
	npyEnding     = ".npy"
	binEnding     = ".bin"
	offsetsEnding = ".offsets.npy"
	offsetWidth   = 8
)

// The two kinds name their offsets alike, and neither may take the other's.
func npyFormat() format {
	return format{
		files: []file{
			{npyEnding, "an array of a dataset", func(name string) bool { return isArray(name + npyEnding) }},
			{offsetsEnding, "an array of a dataset of the kind npy", func(name string) bool {
				return isArray(name+offsetsEnding) && (isArray(name+npyEnding) || !isRaw(name))
			}},
		},
		narrow: uint16IDs,
		wide:   uint32IDs,
		masks:  maskBeside,
		start:  startArrays(npyHeaderSize),
	}
}

func rawFormat() format {
	return format{
		files: []file{
			{binEnding, "the ids of a dataset of the kind raw", isRaw},
			{offsetsEnding, "an array of a dataset of the kind raw", func(name string) bool {
				return isArray(name+offsetsEnding) && !isArray(name+npyEnding)
			}},
		},
		narrow: uint16IDs,
		wide:   uint32IDs,
		masks:  maskBeside,
		start:  startArrays(0),
	}
}

// arrays are the ids, with NumPy's header if there is room for one, and the documents' offsets.
type arrays struct {
	ids     idArray
	offsets io.WriterAt
	mask    io.WriterAt // nil if there is none
}

func startArrays(headerSize int64) func(atomicfile.Set, int, bool) layout {
	return func(files atomicfile.Set, width int, masked bool) layout {
		a := arrays{ids: idArray{files[0], headerSize, width}, offsets: files[1]}
		if masked {
			a.mask = files[2]
		}
		return a
	}
}

func (a arrays) write(r *Run, scratch *[]byte) error {
	if err := a.ids.put(r.ids, r.before.tokens, scratch); err != nil {
		return err
	}
	if a.mask != nil {
		if _, err := a.mask.WriteAt(maskBytes(r.mask), npyHeaderSize+r.before.tokens); err != nil {
			return err
		}
	}
	offsets := resize(scratch, offsetWidth*len(r.ends))
	for i, end := range r.ends {
		le.PutUint64(offsets[offsetWidth*i:], uint64(r.before.tokens)+uint64(end))
	}
	_, err := a.offsets.WriteAt(offsets, npyHeaderSize+offsetWidth*(1+r.before.documents))
	return err
}

func (a arrays) finish(total counts) error {
	if a.ids.start > 0 {
		if _, err := a.ids.file.WriteAt(npyHeader('u', a.ids.width, total.tokens), 0); err != nil {
			return err
		}
	}
	if a.mask != nil {
		if _, err := a.mask.WriteAt(npyHeader('u', 1, total.tokens), 0); err != nil {
			return err
		}
	}
	header := npyHeader('i', offsetWidth, 1+total.documents)
	_, err := a.offsets.WriteAt(le.AppendUint64(header, 0), 0)
	return err
}

// npyHeader starts a one-dimensional array in NumPy's format 1.0.
func npyHeader(kind byte, width int, length int64) []byte {
	const magic = "\x93NUMPY\x01\x00"
	const rest = npyHeaderSize - len(magic) - 2
	order := '<'
	if width == 1 {
		order = '|'
	}
	fields := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%d,), }", order, kind, width, length)
	return fmt.Appendf(nil, "%s%c\x00%-*s\n", magic, rest, rest-1, fields)
}

// ownArray matches the arrays that a dataset has, and no other that a user may keep under its name.
var ownArray = regexp.MustCompile(`(?s)^.NUMPY\x01\x00.\x00\{'descr': '<(u2|u4|i8)', 'fortran_order': False, 'shape': \(\d+,\)`)

func isArray(path string) bool { return ownArray.Match(peek(path, 0, npyHeaderSize)) }

// isRaw reports whether the offsets beside a file of ids end where it does.
func isRaw(name string) bool {
	tokens := int64(le.Uint64(peek(name+offsetsEnding, -offsetWidth, offsetWidth)))
	size := sizeOf(name + binEnding)
	return isArray(name+offsetsEnding) && (size == 2*tokens || size == 4*tokens)
}
