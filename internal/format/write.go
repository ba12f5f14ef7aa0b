package format

import (
	"encoding/binary"
	"reflect"
	"slices"
)

// A Blob is the file that holds a model.
type Blob struct {
	Data     []byte
	Stamp    string
	Kinds    []string // of the steps in it, each once
	Sections []Section
}

// A Section is one table of a blob, named by the first field that holds it.
type Section struct {
	Name string
	Len  int
}

// Write stores what root points to. Equal tables are stored once. code gives the number of the
// generated code that belongs to a pointer, counting from one, or zero.
func Write(root any, code func(pointer any) int) Blob {
	w := writer{code: code, offsets: map[string]int{}}
	w.value(reflect.ValueOf(root).Elem(), "")

	start := aligned(HeaderSize + len(w.directory) + Padding)
	w.Data = make([]byte, start+w.size+Padding)
	copy(w.Data[HeaderSize:], w.directory)
	for table, offset := range w.offsets {
		copy(w.Data[start+offset:], table)
	}
	copy(w.Data, header(start, Hash(Table(w.Data[HeaderSize:]).String(), 0)))
	w.Stamp = StampOf(Table(w.Data).String())
	return w.Blob
}

func aligned(n int) int { return (n + Align - 1) &^ (Align - 1) }

type writer struct {
	Blob
	code      func(any) int
	directory []byte
	offsets   map[string]int // by a table's contents
	size      int            // of the tables
}

// value is the inverse of reader.value.
func (w *writer) value(v reflect.Value, path string) {
	switch v.Kind() {
	case reflect.Bool:
		w.flag(v.Bool())
	case reflect.Int:
		w.number(uint64(v.Int()))
	case reflect.Uint8, reflect.Uint32, reflect.Uint64:
		w.number(v.Uint())
	case reflect.String:
		w.text(v.String())
	case reflect.Array:
		w.elements(v, path)
	case reflect.Slice:
		w.number(uint64(v.Len()))
		if isTable(v.Type()) {
			w.table(v.Bytes(), path)
		} else {
			w.elements(v, path)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Type().Field(i); IsStored(f) {
				w.value(v.Field(i), path+"."+f.Name)
			}
		}
	case reflect.Pointer:
		w.flag(!v.IsNil())
		if !v.IsNil() {
			w.value(v.Elem(), path)
			w.number(uint64(w.code(v.Interface())))
		}
	case reflect.Interface:
		w.step(v)
	default:
		panic("format: a blob cannot hold " + path + ", a " + v.Type().String())
	}
}

func (w *writer) elements(v reflect.Value, path string) {
	for i := range v.Len() {
		w.value(v.Index(i), path)
	}
}

func (w *writer) step(v reflect.Value) {
	if v.IsNil() {
		w.text("")
		return
	}
	kind := KindName(v.Elem().Type())
	if !slices.Contains(w.Kinds, kind) {
		w.Kinds = append(w.Kinds, kind)
	}
	w.text(kind)
	w.value(v.Elem(), "."+kind)
}

func (w *writer) table(t Table, path string) {
	if len(t) == 0 {
		return
	}
	offset, known := w.offsets[t.String()]
	if !known {
		offset = aligned(w.size)
		w.offsets[t.String()] = offset
		w.size = offset + len(t)
		w.Sections = append(w.Sections, Section{path[1:], len(t)})
	}
	w.number(uint64(offset))
}

func (w *writer) number(n uint64) { w.directory = binary.AppendUvarint(w.directory, n) }

func (w *writer) flag(set bool) {
	if set {
		w.number(1)
	} else {
		w.number(0)
	}
}

func (w *writer) text(s string) {
	w.number(uint64(len(s)))
	w.directory = append(w.directory, s...)
}
