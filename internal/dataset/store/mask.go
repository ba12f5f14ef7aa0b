package store

import (
	"bytes"
	"fmt"
	"regexp"
	"unsafe"
)

// A mask says for each id whether the assistant wrote it. Beside arrays it is one more, of a byte for
// each id. In Parquet it is a second column (parquetmask.go).

const maskEnding = ".mask.npy"

func maskFile() file {
	return file{maskEnding, "the mask of a dataset", func(name string) bool { return isMask(name + maskEnding) }}
}

// CheckMask fails for a kind whose readers know of no mask, and so would train on every id.
func (k Kind) CheckMask() error {
	f, err := k.format()
	if err == nil && f.masks == noMask {
		err = fmt.Errorf("the %s format has no place for a mask; use npy, raw or parquet", k)
	}
	return err
}

var ownMask = regexp.MustCompile(`(?s)^.NUMPY\x01\x00.\x00\{'descr': '\|u1', 'fortran_order': False, 'shape': \(\d+,\)`)

func isMask(path string) bool { return ownMask.Match(peek(path, 0, npyHeaderSize)) }

// checkNoStaleMask refuses to put ids beside the mask of others.
func checkNoStaleMask(name string, o Options) error {
	if o.Masked || o.Kind == Parquet || !isMask(name+maskEnding) {
		return nil
	}
	return fmt.Errorf("%s is the mask of an earlier dataset, and would be taken for that of these ids; name another output, or remove it", name+maskEnding)
}

// emptyMasks counts the documents with nothing under their mask.
func (r *Run) emptyMasks() (count int64) {
	start := 0
	for _, end := range r.ends {
		if bytes.IndexByte(maskBytes(r.mask[start:end]), 1) < 0 {
			count++
		}
		start = end
	}
	return count
}

// maskBytes is safe since it spans exactly the memory of mask, and a bool is a byte that is 0 or 1.
func maskBytes(mask []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(mask))), len(mask))
}
