package gguf

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/piece"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Is reports whether data is the start of a GGUF file.
func Is(data []byte) bool {
	return bytes.HasPrefix(data, []byte("GGUF")) && (len(data) < 8 || data[5] == 0 && data[6] == 0)
}

// Metadata returns a GGUF file up to the end of its metadata, and reads little further.
func Metadata(from io.Reader) ([]byte, error) {
	r := reader{more: bufio.NewReaderSize(from, 64<<10)}
	r.entries()
	return r.data, r.err
}

// The types of value that matter. The others are whole numbers.
const (
	typeFloat  = 6
	typeString = 8
	typeArray  = 9
)

// typeSizes has the bytes of each type. A string has at least those of its length.
var typeSizes = [...]uint64{1, 1, 2, 2, 4, 4, 4, 1, 8, 0, 8, 8, 8}

// A value is checked but not decoded. A scalar has a count of one.
type value struct {
	typ   uint32
	count int
	array bool
	data  []byte
}

// reader takes memory only for bytes that have arrived, whatever a length claims. Its first
// error sticks.
type reader struct {
	data []byte
	at   int
	more io.Reader // nil if data is all
	err  error
}

func (r *reader) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *reader) take(n uint64) []byte {
	if n > uint64(spec.MaxFileSize-r.at) {
		r.failf("the GGUF metadata claims more than the limit of %d MiB", spec.MaxFileSize>>20)
	}
	for r.err == nil && len(r.data)-r.at < int(n) {
		size, err := 0, io.EOF
		if r.more != nil {
			want := min(int(n)-len(r.data)+r.at, 1<<20)
			r.data = slices.Grow(r.data, want)
			size, err = io.ReadFull(r.more, r.data[len(r.data):][:want])
		}
		r.data = r.data[:len(r.data)+size]
		r.err = err
		if err == io.EOF || err == io.ErrUnexpectedEOF { // a wrapped one is the network's
			r.err = fmt.Errorf("the GGUF file is cut off after %d bytes, within its metadata; download it again", len(r.data))
		}
	}
	if r.err != nil {
		return nil
	}
	r.at += int(n)
	return r.data[r.at-int(n) : r.at]
}

func (r *reader) number(size uint64) uint64 { return littleEndian(r.take(size)) }

func littleEndian(data []byte) uint64 {
	var padded [8]byte
	copy(padded[:], data)
	return binary.LittleEndian.Uint64(padded[:])
}

// entries returns the values that may concern the tokenizer, by key.
func (r *reader) entries() map[string]value {
	r.take(4)
	if version := r.number(4); version != 2 && version != 3 {
		r.failf("only little-endian GGUF files of version 2 or 3 are supported, and this one says %d", version)
	}
	r.take(8) // the number of tensors
	count := r.number(8)
	if count > spec.MaxMembers {
		r.failf("the GGUF file claims %d keys, past the limit of %d", count, spec.MaxMembers)
	}
	values := map[string]value{}
	for ; count > 0 && r.err == nil; count-- {
		key := string(r.take(r.number(8)))
		v := r.value(key)
		if r.more == nil && (strings.HasPrefix(key, "tokenizer.") || strings.HasPrefix(key, "general.")) {
			values[key] = v
		}
	}
	return values
}

func (r *reader) value(key string) value {
	v := value{typ: uint32(r.number(4))}
	count := uint64(1)
	if v.typ == typeArray {
		v.array = true
		v.typ = uint32(r.number(4))
		count = r.number(8)
	}
	most := uint64(spec.MaxMerges)
	if key == keyPrefix+"tokens" {
		most = spec.MaxID + 1
	}
	switch {
	case v.typ >= uint32(len(typeSizes)) || v.typ == typeArray:
		r.failf("%s: unknown type %d; the GGUF file is damaged", spec.Quote(key), v.typ)
	case count > most && (v.typ == typeString || count > spec.MaxFileSize):
		r.failf("%s: claims %d entries, past the limit of %d", spec.Quote(key), count, most)
	case v.typ == typeString:
		start := r.at
		for i := uint64(0); i < count && r.err == nil; i++ {
			r.take(r.number(8))
		}
		v.count, v.data = int(count), r.data[start:r.at]
	default:
		v.count, v.data = int(count), r.take(count*typeSizes[v.typ])
	}
	return v
}

func (v value) texts() []string {
	all, texts := string(v.data), make([]string, v.count)
	for i, at := 0, 0; i < v.count; i++ {
		end := at + 8 + int(littleEndian(v.data[at:at+8]))
		texts[i] = all[at+8 : end]
		at = end
	}
	return texts
}

// number returns an element, or zero if there is none.
func (v value) number(i int) float64 {
	if i >= v.count {
		return 0
	}
	size := int(typeSizes[v.typ])
	bits := littleEndian(v.data[i*size:][:size])
	if v.typ == typeFloat {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return float64(int32(bits))
}

const keyPrefix = "tokenizer.ggml."

// metadata is what a file says besides its tensors. A key without a dot at its start stands after keyPrefix.
type metadata struct {
	reader
	values map[string]value
	piece.List
}

func (g *metadata) get(key string, text, array bool) (value, bool) {
	key, whole := strings.CutPrefix(key, ".")
	if !whole {
		key = keyPrefix + key
	}
	v, ok := g.values[key]
	if ok && (v.array != array || (v.typ == typeString) != text) {
		g.err = cmp.Or(g.err, errors.New(key+": has the wrong type"))
		return value{}, false
	}
	return v, ok
}

func (g *metadata) text(key string) string {
	if v, ok := g.get(key, true, false); ok {
		return v.texts()[0]
	}
	return ""
}

func (g *metadata) flag(key string, fallback bool) bool {
	if v, ok := g.get(key, false, false); ok {
		return v.number(0) != 0
	}
	return fallback
}

// ids returns the id of a role's token, or nothing. A fallback of -1 is none.
func (g *metadata) ids(role string, fallback int) []uint32 {
	v, ok := g.get(role+"_token_id", false, false)
	if id := v.number(0); ok && id >= 0 && id < float64(len(g.Tokens)) {
		return []uint32{uint32(id)}
	}
	if fallback >= 0 && fallback < len(g.Tokens) {
		return []uint32{uint32(fallback)}
	}
	return nil
}
