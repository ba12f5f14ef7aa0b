// Package format defines the blob format that the generator writes and the runtime reads.
//
// It serves generated code and the generator; programs have no use for it.
package format

import "unsafe"

// Version is the format of the blob and of the values that generated code declares.
const Version = 1

// A Table is one section of a model's blob. It refers to the blob through a pointer, so
// that a generated package can declare it as static data. The zero Table is empty.
//
// Numbers in a table are little-endian and may be unaligned.
type Table struct {
	Blob     *string
	Off, Len int
}

// String returns the table's bytes.
func (t Table) String() string {
	if t.Len == 0 {
		return ""
	}
	return (*t.Blob)[t.Off : t.Off+t.Len]
}

// Padding is how many readable bytes follow every table, so that wide loads need no tail case.
const Padding = 64

// Bytes returns the table's bytes with Padding spare capacity. They must not be written.
func (t Table) Bytes() []byte {
	if t.Len == 0 {
		return nil
	}
	s := (*t.Blob)[t.Off : t.Off+t.Len+Padding]
	// Safe because callers only read: the slice has the string's bounds.
	return unsafe.Slice(unsafe.StringData(s), len(s))[:t.Len]
}
