package format

import (
	"encoding/binary"
	"reflect"
	"strings"
)

// Read fills what root points to from a blob, without copying a table or a string. It reports
// whether the blob has this format, is whole, and holds only these kinds of step, each given as a
// nil pointer. link gets each pointer that is made, with the number of its generated code, and
// reports whether it has that code.
func Read(blob string, root any, kinds []any, link func(pointer any, code int) bool) bool {
	if StampOf(blob) == "" {
		return false
	}
	start := tablesStart(blob)
	if start < uint64(HeaderSize) || start+Padding > uint64(len(blob)) {
		return false
	}
	r := reader{directory: blob[HeaderSize:start], tables: blob[start:], kinds: kinds, link: link}
	r.value(reflect.ValueOf(root).Elem())
	return !r.failed && strings.Trim(r.directory, "\x00") == ""
}

// A reader that has failed reads zeros.
type reader struct {
	directory string // what is left of it
	tables    string
	kinds     []any
	link      func(any, int) bool
	failed    bool
}

// value is the inverse of writer.value.
func (r *reader) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(r.upTo(1) == 1)
	case reflect.Int:
		v.SetInt(int64(r.number()))
	case reflect.Uint8, reflect.Uint32, reflect.Uint64:
		v.SetUint(r.number())
	case reflect.String:
		v.SetString(r.text())
	case reflect.Array:
		r.elements(v)
	case reflect.Slice:
		if isTable(v.Type()) {
			v.SetBytes(r.table())
		} else if n := r.upTo(len(r.directory)); n > 0 {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
			r.elements(v)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if IsStored(v.Type().Field(i)) {
				r.value(v.Field(i))
			}
		}
	case reflect.Pointer:
		r.pointer(v, v.Type())
	case reflect.Interface:
		r.step(v)
	default:
		r.fail()
	}
}

func (r *reader) elements(v reflect.Value) {
	for i := range v.Len() {
		r.value(v.Index(i))
	}
}

func (r *reader) pointer(v reflect.Value, typ reflect.Type) {
	if r.upTo(1) == 0 {
		return
	}
	p := reflect.New(typ.Elem())
	r.value(p.Elem())
	code := r.upTo(len(r.tables))
	if r.failed || !r.link(p.Interface(), code) {
		r.fail()
		return
	}
	v.Set(p)
}

func (r *reader) step(v reflect.Value) {
	name := r.text()
	if name == "" {
		return
	}
	for _, kind := range r.kinds {
		if typ := reflect.TypeOf(kind); KindName(typ) == name {
			r.pointer(v, typ)
			return
		}
	}
	r.fail()
}

func (r *reader) table() Table {
	room := len(r.tables) - Padding
	n := r.upTo(room)
	if n == 0 {
		return nil
	}
	return TableAt(r.tables, r.upTo(room-n), n)
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint([]byte(r.directory[:min(len(r.directory), binary.MaxVarintLen64)]))
	if size <= 0 {
		r.fail()
		return 0
	}
	r.directory = r.directory[size:]
	return n
}

// upTo reads a number that cannot be over most.
func (r *reader) upTo(most int) int {
	n := r.number()
	if n > uint64(most) {
		r.fail()
		return 0
	}
	return int(n)
}

func (r *reader) text() string {
	n := r.number()
	if n > uint64(len(r.directory)) {
		r.fail()
		return ""
	}
	s := r.directory[:n]
	r.directory = r.directory[n:]
	return s
}

func (r *reader) fail() {
	r.failed = true
	r.directory = ""
}
