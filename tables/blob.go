package tables

import (
	"crypto/sha256"
	"encoding/binary"
	"reflect"

	"github.com/tokgen/tokgen/internal/format"
)

// A Blob is the file that holds a model: see format.Open.
type Blob struct {
	Data     []byte
	Stamp    uint64 // a hash of the rest
	Sections []Section
}

// Section is one table of a blob, named by the first field that holds it.
type Section struct {
	Name string
	Len  int
}

// Pack writes a blob whose directory has the exported fields of root, by name, other than
// functions and zeros. Equal tables are stored once. code gives the number of the generated
// code that belongs to a pointer, counting from one, which its record gets as the field Code.
func Pack(root any, code func(pointer any) int) Blob {
	p := packer{code: code, offsets: map[string]int{}}
	_, directory := p.value(reflect.ValueOf(root), "")

	le, start := binary.LittleEndian, format.TablesStart(len(directory))
	data := make([]byte, start+p.size+format.Padding)
	copy(data[format.HeaderSize:], directory)
	for table, offset := range p.offsets {
		copy(data[start+offset:], table)
	}
	sum := sha256.Sum256(data)
	copy(data, append(le.AppendUint32(le.AppendUint32([]byte(format.Magic), format.Version), uint32(len(directory))), sum[:8]...))
	return Blob{data, le.Uint64(sum[:]), p.sections}
}

type packer struct {
	code     func(any) int
	offsets  map[string]int // by a table's contents
	size     int
	sections []Section
}

func (p *packer) field(dst []byte, name string, v reflect.Value, path string) []byte {
	typ, value := p.value(v, path)
	dst = append(append(append(dst, byte(len(name))), name...), typ)
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(value))), value...)
}

func (p *packer) value(v reflect.Value, path string) (typ byte, data []byte) {
	if table, ok := reflect.TypeAssert[format.Table](v); ok {
		return format.TypeTable, binary.LittleEndian.AppendUint64(nil, uint64(p.place(table, path))|uint64(len(table))<<32)
	}
	switch v.Kind() {
	case reflect.String:
		return format.TypeText, []byte(v.String())
	case reflect.Interface:
		kind := v.Elem().Type().Elem().Name()
		data = p.field(nil, kind, v.Elem(), "."+kind)
	case reflect.Pointer:
		_, data = p.value(v.Elem(), path)
		if n := p.code(v.Interface()); n > 0 {
			data = p.field(data, "Code", reflect.ValueOf(n), "")
		}
	case reflect.Slice, reflect.Array:
		for _, element := range v.Seq2() {
			data = p.field(data, "", element, path)
		}
	case reflect.Struct:
		for f, value := range v.Fields() {
			if f.IsExported() && f.Type.Kind() != reflect.Func && !value.IsZero() {
				data = p.field(data, f.Name, value, path+"."+f.Name)
			}
		}
	default:
		return format.TypeNumber, binary.LittleEndian.AppendUint64(nil, number(v))
	}
	return format.TypeRecord, data
}

func number(v reflect.Value) uint64 {
	switch {
	case v.IsZero():
		return 0
	case v.Kind() == reflect.Bool:
		return 1
	}
	return v.Convert(reflect.TypeFor[uint64]()).Uint()
}

func (p *packer) place(t format.Table, path string) int {
	offset, known := p.offsets[t.String()]
	if !known {
		offset = p.size + -p.size&(format.Align-1)
		p.offsets[t.String()], p.size = offset, offset+len(t)
		p.sections = append(p.sections, Section{path[1:], len(t)})
	}
	return offset
}
