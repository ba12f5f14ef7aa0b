package store

import "encoding/binary"

// These are the few structs of parquet.thrift that a dataset needs. They are written by hand so
// that a small standalone program links no library.

const createdBy = "tokgen"

// Values of Parquet's enums.
const (
	typeInt32          = 1
	required           = 0
	repeated           = 2
	convertedList      = 3
	encodingPlain      = 0
	encodingRLE        = 3
	encodingDictionary = 8
	uncompressed       = 0
	dataPage           = 0
	dictionaryPage     = 2
)

// header appends the PageHeader for size bytes of p's levels and values.
func (p *page) header(dst []byte, encoding, size int) []byte {
	t := thrift{out: dst}
	t.i32(1, dataPage)
	t.i32(2, size)
	t.i32(3, size) // when compressed
	t.nested(5, func() {
		t.i32(1, p.levels())
		t.i32(2, encoding)
		t.i32(3, encodingRLE) // of the definition levels
		t.i32(4, encodingRLE) // of the repetition levels
	})
	return append(t.out, thriftStop)
}

// dictionaryHeader appends the PageHeader for a dictionary of int32s.
func dictionaryHeader(dst []byte, count int) []byte {
	t := thrift{out: dst}
	t.i32(1, dictionaryPage)
	t.i32(2, 4*count)
	t.i32(3, 4*count) // when compressed
	t.nested(7, func() {
		t.i32(1, count)
		t.i32(2, encodingPlain)
	})
	return append(t.out, thriftStop)
}

func fileMetaData(groups []rowGroup, rows int64, masked bool) []byte {
	columns := []string{idsName}
	if masked {
		columns = append(columns, masksName)
	}
	var t thrift
	t.i32(1, 1) // the version
	t.schema(2, columns)
	t.i64(3, rows)
	t.list(4, thriftStruct, len(groups))
	for _, g := range groups {
		t.element(func() {
			t.list(1, thriftStruct, len(columns))
			for _, column := range columns {
				t.element(func() { t.columnChunk(column, g) })
			}
			t.i64(2, g.size+g.maskSize)
			t.i64(3, g.rows)
		})
	}
	t.string(6, createdBy)
	return append(t.out, thriftStop)
}

// The columns, and the standard two levels below a list.
const (
	idsName     = "input_ids"
	masksName   = "assistant_masks"
	listName    = "list"
	elementName = "element"
)

func (t *thrift) schema(field byte, columns []string) {
	const physicalType, repetition, name, children, convertedType, logicalType = 1, 3, 4, 5, 6, 10
	const logicalList = 3
	t.list(field, thriftStruct, 1+3*len(columns))
	t.element(func() {
		t.string(name, "schema")
		t.i32(children, len(columns))
	})
	for _, column := range columns {
		t.element(func() {
			t.i32(repetition, required)
			t.string(name, column)
			t.i32(children, 1)
			t.i32(convertedType, convertedList)
			t.nested(logicalType, func() { t.nested(logicalList, func() {}) })
		})
		t.element(func() {
			t.i32(repetition, repeated)
			t.string(name, listName)
			t.i32(children, 1)
		})
		t.element(func() {
			t.i32(physicalType, typeInt32)
			t.i32(repetition, required)
			t.string(name, elementName)
		})
	}
}

func (t *thrift) columnChunk(column string, g rowGroup) {
	at, size := g.at, g.size
	encodings := []int64{encodingPlain, encodingRLE}
	dictionarySize := 0
	if column == masksName {
		at, size = g.end(), g.maskSize
		encodings = append(encodings, encodingDictionary)
		dictionarySize = len(appendDictionary(nil))
	}
	t.i64(2, 0) // an obsolete offset
	t.nested(3, func() {
		t.i32(1, typeInt32)
		t.list(2, thriftI32, len(encodings))
		for _, encoding := range encodings {
			t.number(encoding)
		}
		t.list(3, thriftBinary, 3)
		t.text(column)
		t.text(listName)
		t.text(elementName)
		t.i32(4, uncompressed)
		t.i64(5, g.levels)
		t.i64(6, size)
		t.i64(7, size) // when compressed
		t.i64(9, at+int64(dictionarySize))
		if dictionarySize > 0 {
			t.i64(11, at)
		}
	})
}

// thrift writes the compact protocol. A struct's fields come in order, at most 15 apart.
type thrift struct {
	out  []byte
	last byte // the number of the struct's latest field
}

const (
	thriftStop   = 0
	thriftI32    = 5
	thriftI64    = 6
	thriftBinary = 8
	thriftList   = 9
	thriftStruct = 12
)

func (t *thrift) field(number, kind byte) {
	t.out = append(t.out, (number-t.last)<<4|kind)
	t.last = number
}

func (t *thrift) number(n int64) { t.out = binary.AppendVarint(t.out, n) }

func (t *thrift) text(s string) {
	t.out = binary.AppendUvarint(t.out, uint64(len(s)))
	t.out = append(t.out, s...)
}

// element writes a struct that is in a list.
func (t *thrift) element(fields func()) {
	outer := t.last
	t.last = 0
	fields()
	t.out = append(t.out, thriftStop)
	t.last = outer
}

func (t *thrift) i32(field byte, n int) {
	t.field(field, thriftI32)
	t.number(int64(n))
}

func (t *thrift) i64(field byte, n int64) {
	t.field(field, thriftI64)
	t.number(n)
}

func (t *thrift) string(field byte, s string) {
	t.field(field, thriftBinary)
	t.text(s)
}

func (t *thrift) nested(field byte, fields func()) {
	t.field(field, thriftStruct)
	t.element(fields)
}

// list starts a list, whose n elements the caller writes.
func (t *thrift) list(field, kind byte, n int) {
	const long = 15
	t.field(field, thriftList)
	t.out = append(t.out, byte(min(n, long))<<4|kind)
	if n >= long {
		t.out = binary.AppendUvarint(t.out, uint64(n))
	}
}
