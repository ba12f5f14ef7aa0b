package codecs

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
)

// The types of Thrift's compact protocol that Parquet uses.
const (
	noValue = iota
	thriftTrue
	thriftFalse
	thriftByte
	thriftInt16
	thriftInt32
	thriftInt64
	thriftDouble
	thriftBinary
	thriftList
	thriftStruct = 12
)

const maxDepth = 64

// A thrift walks a footer or a page header, and skips each value that its caller does not take.
// After the first fault it yields nothing more.
type thrift struct {
	from  *bufio.Reader
	size  int64 // of all that from has
	next  byte  // the type of the value that is due
	depth int
	err   error
}

func (t *thrift) fail(err error) {
	if t.err == nil {
		t.err = cutShort(err)
	}
}

func (t *thrift) byte() byte {
	b, err := t.from.ReadByte()
	t.fail(err)
	return b
}

func (t *thrift) uvarint() uint64 {
	n, err := binary.ReadUvarint(t.from)
	t.fail(err)
	return n
}

func (t *thrift) varint() int64 {
	n, err := binary.ReadVarint(t.from)
	t.fail(err)
	return n
}

// length reads the number of a value's items, each of which takes a byte or more.
func (t *thrift) length(of string) int {
	n := t.uvarint()
	if n > uint64(min(t.size, math.MaxInt32)) {
		t.fail(fmt.Errorf("%s claims a length of %d within %d bytes", of, n, t.size))
		return 0
	}
	return int(n)
}

// take reports whether the value that is due has a type in this range.
func (t *thrift) take(least, most byte) bool {
	if t.next < least || t.next > most {
		t.fail(errors.New("a value has the wrong type"))
	}
	t.next = noValue
	return t.err == nil
}

func (t *thrift) bool() bool {
	value := t.next == thriftTrue
	return t.take(thriftTrue, thriftFalse) && value
}

func (t *thrift) int() int64 {
	if !t.take(thriftInt16, thriftInt64) {
		return 0
	}
	return t.varint()
}

// count is int for a size or an offset.
func (t *thrift) count() int64 {
	n := t.int()
	if n < 0 {
		t.fail(fmt.Errorf("a size is %d", n))
	}
	return max(n, 0)
}

func (t *thrift) string() string {
	if !t.take(thriftBinary, thriftBinary) {
		return ""
	}
	text := make([]byte, t.length("a name"))
	_, err := io.ReadFull(t.from, text)
	t.fail(err)
	return string(text)
}

func (t *thrift) enter(kind byte) {
	t.depth++
	if t.depth > maxDepth {
		t.fail(fmt.Errorf("values are nested over %d deep", maxDepth))
	}
	t.take(kind, kind)
}

// fields yields the number of each field of a struct.
func (t *thrift) fields() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		var id int64
		t.enter(thriftStruct)
		for ; t.err == nil; t.skip() {
			header := t.byte()
			if header == 0 {
				break
			}
			id += int64(header >> 4)
			if header>>4 == 0 {
				id = t.varint()
			}
			t.next = header & 15
			if !yield(id) {
				break
			}
		}
		t.depth--
	}
}

// items yields the index of each item of a list.
func (t *thrift) items() iter.Seq[int] {
	return func(yield func(int) bool) {
		t.enter(thriftList)
		header := t.byte()
		n := int(header >> 4)
		if n == 15 {
			n = t.length("a list")
		}
		for i := 0; i < n && t.err == nil; i++ {
			t.next = max(header&15, thriftByte) // in a list, a bool takes a byte
			if !yield(i) {
				break
			}
			t.skip()
		}
		t.depth--
	}
}

func (t *thrift) skip() {
	size := 0
	switch t.next {
	case noValue, thriftTrue, thriftFalse:
	case thriftByte:
		size = 1
	case thriftInt16, thriftInt32, thriftInt64:
		t.uvarint()
	case thriftDouble:
		size = 8
	case thriftBinary:
		size = t.length("a string")
	case thriftList:
		t.items()(func(int) bool { return true })
	case thriftStruct:
		t.fields()(func(int64) bool { return true })
	default:
		t.fail(fmt.Errorf("a value has the unknown type %d", t.next))
	}
	t.next = noValue
	_, err := t.from.Discard(size)
	t.fail(err)
}
