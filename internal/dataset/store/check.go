package store

import (
	"fmt"
	"io"
	"os"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
	"github.com/tokgen/tokgen/internal/host/output"
)

// Check fails where Create would: if the kind cannot hold the ids, or the files cannot be written
// without harm to an input or to anything but an earlier dataset of the same kind.
func Check(name string, o Options) error {
	f, err := o.format()
	if err != nil {
		return err
	}
	if t := f.dtype(o.Largest); o.Largest > t.largest {
		return fmt.Errorf("the %s format stores ids as %s, which cannot hold %d; use npy or raw", o.Kind, t.name, o.Largest)
	}
	paths := o.Paths(name)
	if err := output.Apart(o.Inputs, paths...); err != nil {
		return err
	}
	// A killed run may have had a mask, which must come back with its ids or not at all.
	if err := atomicfile.Prepare(Options{Kind: o.Kind, Masked: f.masks != noMask}.Paths(name)...); err != nil {
		return err
	}
	for i, file := range f.files {
		// A file of bare ids is known only by the index beside it, so the test takes the name.
		kind := output.Kind{Name: file.what, Is: func(io.Reader) bool { return file.is(name) }}
		if err := kind.Replaces(paths[i]); err != nil {
			return err
		}
	}
	return checkNoStaleMask(name, o)
}

// sizeOf returns -1 if there is no file.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return -1
	}
	return info.Size()
}

// peek returns n bytes of a file, or zeros, which are no format's mark, if it does not have them.
// A negative place counts from the end.
func peek(path string, at int64, n int) []byte {
	data := make([]byte, n)
	size := sizeOf(path)
	if size < 0 {
		return data
	}
	if at < 0 {
		at += size
	}
	f, err := os.Open(path)
	if err != nil {
		return data
	}
	defer f.Close()
	if _, err := f.ReadAt(data, at); err != nil {
		clear(data)
	}
	return data
}
