package spec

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
)

// IsGGUF reports whether data is the start of a GGUF file.
func IsGGUF(data []byte) bool {
	return bytes.HasPrefix(data, []byte("GGUF")) && (len(data) < 8 || data[5] == 0 && data[6] == 0)
}

// GGUFMetadata returns a GGUF file up to the end of its metadata, and reads little further.
func GGUFMetadata(from io.Reader) ([]byte, error) {
	r := ggufReader{more: bufio.NewReaderSize(from, 64<<10)}
	r.entries()
	return r.data, r.err
}

// The types of value that matter. The others are whole numbers.
const (
	ggufFloat  = 6
	ggufString = 8
	ggufArray  = 9
)

// ggufSizes has the bytes of each type. A string has at least those of its length.
var ggufSizes = [...]uint64{1, 1, 2, 2, 4, 4, 4, 1, 8, 0, 8, 8, 8}

// A ggufValue is checked but not decoded. A scalar has a count of one.
type ggufValue struct {
	typ   uint32
	count int
	array bool
	data  []byte
}

// ggufReader takes memory only for bytes that have arrived, whatever a length claims. Its first
// error sticks.
type ggufReader struct {
	data []byte
	at   int
	more io.Reader // nil if data is all
	err  error
}

func (r *ggufReader) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *ggufReader) take(n uint64) []byte {
	if n > uint64(MaxFileSize-r.at) {
		r.failf("the GGUF metadata claims more than the limit of %d MiB", MaxFileSize>>20)
	}
	for r.err == nil && len(r.data)-r.at < int(n) {
		size, err := 0, io.EOF
		if want := min(int(n)-len(r.data)+r.at, 1<<20); r.more != nil {
			r.data = slices.Grow(r.data, want)
			size, err = io.ReadFull(r.more, r.data[len(r.data):][:want])
		}
		if r.data, r.err = r.data[:len(r.data)+size], err; err == io.EOF || err == io.ErrUnexpectedEOF { // a wrapped one is the network's
			r.err = fmt.Errorf("the GGUF file is cut off after %d bytes, within its metadata; download it again", len(r.data))
		}
	}
	if r.err != nil {
		return nil
	}
	r.at += int(n)
	return r.data[r.at-int(n) : r.at]
}

func (r *ggufReader) number(size uint64) uint64 { return littleEndian(r.take(size)) }

func littleEndian(data []byte) uint64 {
	var padded [8]byte
	copy(padded[:], data)
	return binary.LittleEndian.Uint64(padded[:])
}

// entries returns the values that may concern the tokenizer, by key.
func (r *ggufReader) entries() map[string]ggufValue {
	r.take(4)
	if version := r.number(4); version != 2 && version != 3 {
		r.failf("only little-endian GGUF files of version 2 or 3 are supported, and this one says %d", version)
	}
	r.take(8) // the number of tensors
	count := r.number(8)
	if count > maxMembers {
		r.failf("the GGUF file claims %d keys, past the limit of %d", count, maxMembers)
	}
	values := map[string]ggufValue{}
	for ; count > 0 && r.err == nil; count-- {
		key := string(r.take(r.number(8)))
		if v := r.value(key); r.more == nil && (strings.HasPrefix(key, "tokenizer.") || strings.HasPrefix(key, "general.")) {
			values[key] = v
		}
	}
	return values
}

func (r *ggufReader) value(key string) ggufValue {
	v, count, most := ggufValue{typ: uint32(r.number(4))}, uint64(1), uint64(maxMerges)
	if v.array = v.typ == ggufArray; v.array {
		v.typ, count = uint32(r.number(4)), r.number(8)
	}
	if key == ggufPrefix+"tokens" {
		most = MaxID + 1
	}
	switch start := r.at; {
	case v.typ >= uint32(len(ggufSizes)) || v.typ == ggufArray:
		r.failf("%s: unknown type %d; the GGUF file is damaged", quote(key), v.typ)
	case count > most && (v.typ == ggufString || count > MaxFileSize):
		r.failf("%s: claims %d entries, past the limit of %d", quote(key), count, most)
	case v.typ == ggufString:
		for i := uint64(0); i < count && r.err == nil; i++ {
			r.take(r.number(8))
		}
		v.count, v.data = int(count), r.data[start:r.at]
	default:
		v.count, v.data = int(count), r.take(count*ggufSizes[v.typ])
	}
	return v
}

func (v ggufValue) texts() []string {
	all, texts := string(v.data), make([]string, v.count)
	for i, at := 0, 0; i < v.count; i++ {
		end := at + 8 + int(littleEndian(v.data[at:at+8]))
		texts[i], at = all[at+8:end], end
	}
	return texts
}

// number returns an element, or zero if there is none.
func (v ggufValue) number(i int) float64 {
	if i >= v.count {
		return 0
	}
	size := int(ggufSizes[v.typ])
	bits := littleEndian(v.data[i*size:][:size])
	if v.typ == ggufFloat {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return float64(int32(bits))
}

const ggufPrefix = "tokenizer.ggml."

// gguf is a file's metadata. A key without a dot at its start stands after ggufPrefix.
type gguf struct {
	ggufReader
	values map[string]ggufValue
	pieces
}

func (g *gguf) get(key string, text, array bool) (ggufValue, bool) {
	key, whole := strings.CutPrefix(key, ".")
	if !whole {
		key = ggufPrefix + key
	}
	v, ok := g.values[key]
	if ok && (v.array != array || (v.typ == ggufString) != text) {
		g.err = cmp.Or(g.err, errors.New(key+": has the wrong type"))
		return ggufValue{}, false
	}
	return v, ok
}

func (g *gguf) text(key string) string {
	if v, ok := g.get(key, true, false); ok {
		return v.texts()[0]
	}
	return ""
}

func (g *gguf) flag(key string, fallback bool) bool {
	if v, ok := g.get(key, false, false); ok {
		return v.number(0) != 0
	}
	return fallback
}

// ids returns the id of a role's token, or nothing. A fallback of -1 is none.
func (g *gguf) ids(role string, fallback int) []uint32 {
	v, ok := g.get(role+"_token_id", false, false)
	if id := v.number(0); ok && id >= 0 && id < float64(len(g.tokens)) {
		return []uint32{uint32(id)}
	} else if fallback >= 0 && fallback < len(g.tokens) {
		return []uint32{uint32(fallback)}
	}
	return nil
}
