package format

import (
	"encoding/binary"
	"reflect"
)

// A blob has a header, a directory and then the tables, at multiples of Align.
//
// The header is Magic, Name, and two little-endian uint64: where the tables start, and the
// stamp, which is a hash of all that follows the header.
//
// The directory is one value. Its Go type is the only schema, so nothing in it is named:
//
//	bool, number  a varint
//	string        its length, then its bytes
//	Table         its length, then its offset among the tables
//	array, struct each element or stored field in turn
//	slice         its length, then each element
//	pointer       0 for nil; or 1, the value, then the number of its generated code or 0
//	interface     the name of its kind as a string, then a pointer unless that name is empty
const (
	Magic      = "tokgen\r\n" // the line end makes Git's conversion visible
	HeaderSize = len(Magic) + len(Name) + 16
	Align      = 64
)

// Mismatch says that a package's blob is not the one that its code was generated with.
const Mismatch = "tok: a generated package's tables.bin is damaged, or does not belong with its Go files: generate the package again"

// IsStored reports whether a blob holds a field: it does if that is exported and not tagged blob:"-".
func IsStored(f reflect.StructField) bool { return f.IsExported() && f.Tag != `blob:"-"` }

// KindName returns the name by which a blob knows a kind of step, given the type of a pointer to it.
func KindName(pointer reflect.Type) string { return pointer.Elem().Name() }

// StampOf returns a blob's stamp in hex, or "" if it is no blob of this format.
func StampOf(blob string) string {
	if len(blob) < HeaderSize || blob[:len(Magic+Name)] != Magic+Name {
		return ""
	}
	var hex [16]byte
	stamp := Load64(blob[HeaderSize-8:])
	for i := range hex {
		hex[i] = "0123456789ABCDEF"[stamp>>(60-4*i)&15]
	}
	return string(hex[:])
}

func header(tablesStart int, stamp uint64) []byte {
	h := binary.LittleEndian.AppendUint64([]byte(Magic+Name), uint64(tablesStart))
	return binary.LittleEndian.AppendUint64(h, stamp)
}

func tablesStart(blob string) uint64 { return Load64(blob[HeaderSize-16:]) }

func isTable(t reflect.Type) bool { return t == reflect.TypeFor[Table]() }
