// Package tables builds the read-only data of a generated package.
//
// It serves package gen and makes no promise of a stable interface.
package tables

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// A Blob collects tables. Each is readable as soon as it is added, so the generator can
// run the steps that it builds. The zero Blob is ready to use.
type Blob struct {
	data     []byte // ends with format.Padding zeros
	view     string
	sections []Section
	known    map[[sha256.Size]byte]format.Table
}

// Section is one entry of the blob's directory.
type Section struct {
	Name     string
	Off, Len int
}

// Add stores data under a short name such as "pair ranks". Equal tables are stored once.
func (b *Blob) Add(name string, data []byte) format.Table {
	if len(data) == 0 {
		return format.Table{}
	}
	sum := sha256.Sum256(data)
	if t, ok := b.known[sum]; ok {
		return t
	}
	if b.known == nil {
		b.known = map[[sha256.Size]byte]format.Table{}
	}
	off := max(len(b.data)-format.Padding, 1)
	off += -off & (format.Align - 1)
	b.data = append(b.data, make([]byte, off+len(data)+format.Padding-len(b.data))...)
	copy(b.data[off:], data)
	// Safe because a table's own bytes never change once it is added.
	b.view = unsafe.String(&b.data[0], len(b.data))

	t := format.Table{Blob: &b.view, Off: off, Len: len(data)}
	b.known[sum] = t
	b.sections = append(b.sections, Section{Name: name, Off: off, Len: len(data)})
	return t
}

// AddUint32 stores numbers as a table.
func (b *Blob) AddUint32(name string, values []uint32) format.Table {
	data := make([]byte, 0, 4*len(values))
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, v)
	}
	return b.Add(name, data)
}

// AddStrings stores one string for each id.
func (b *Blob) AddStrings(name string, values []string) tokimpl.Strings {
	offsets := make([]uint32, 1, len(values)+1)
	var data []byte
	for _, s := range values {
		data = append(data, s...)
		offsets = append(offsets, uint32(len(data)))
	}
	return tokimpl.Strings{Offsets: b.AddUint32(name+" offsets", offsets), Bytes: b.Add(name+" bytes", data)}
}

// Sections lists the tables in the order they were added.
func (b *Blob) Sections() []Section { return b.sections }

// Bytes returns the finished file: header, tables and directory.
func (b *Blob) Bytes() []byte {
	le := binary.LittleEndian
	out := append(slices.Clone(b.data), make([]byte, max(format.Align-len(b.data), 0))...)
	copy(out, le.AppendUint32(le.AppendUint32([]byte(format.Magic), format.Version), uint32(len(out))))
	out = le.AppendUint32(out, uint32(len(b.sections)))
	for _, s := range b.sections {
		out = le.AppendUint32(le.AppendUint32(out, uint32(s.Off)), uint32(s.Len))
		out = append(append(out, byte(len(s.Name))), s.Name...)
	}
	return out
}
