// Package format defines the blob that holds a model: its writer and reader, the layout of its
// tables, and its hashes.
package format

import "unsafe"

// Padding is how many readable bytes surround every table, so that wide loads need no edge case.
const Padding = 64

// A Table is one section of a model's blob, used in place. It must not be written. Its
// numbers are little-endian and may be unaligned. An empty Table is nil.
type Table []byte

// NewTable returns a padded copy of data.
func NewTable(data []byte) Table {
	if len(data) == 0 {
		return nil
	}
	t := make(Table, Padding+len(data)+Padding)[Padding:]
	return t[:copy(t, data)]
}

// TableAt returns the n bytes of a blob from off on.
func TableAt(blob string, off, n int) Table {
	if n == 0 {
		return nil
	}
	padded := blob[off : off+n+Padding]
	// Safe because a Table is only read, and the slice has the string's bounds.
	return unsafe.Slice(unsafe.StringData(padded), len(padded))[:n]
}

// String returns the table's bytes.
func (t Table) String() string {
	// Safe because a Table is never written.
	return unsafe.String(unsafe.SliceData(t), len(t))
}
