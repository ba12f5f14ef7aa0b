package codecs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/format"
)

// Values are decoded one at a time, so no count in a page decides how much is allocated.

// values returns a page's next string or little-endian number, which is valid until the one after it.
type values func() ([]byte, error)

var errValues = errors.New("a page claims values that it does not hold")

// maxWidth is the most bits that bitsAt reads.
const maxWidth = 56

func decode(kind format.Type, encoding format.Encoding, data []byte, dictionary [][]byte) (values, error) {
	switch {
	case encoding == format.Plain || len(data) == 0: // a page of nulls may have no bytes
		return decodePlain(kind, data), nil
	case encoding == format.PlainDictionary || encoding == format.RLEDictionary: //nolint:staticcheck // older files have the first
		indexes := runs{data: data[1:], width: int(data[0])}
		return func() ([]byte, error) {
			i, err := indexes.next()
			if err != nil || i >= uint64(len(dictionary)) {
				return nil, errValues
			}
			return dictionary[i], nil
		}, nil
	case encoding == format.RLE && kind == format.Boolean:
		data, _, err := cutSized(data)
		booleans := runs{data: data, width: 1}
		return numbers(1, booleans.next), err
	case encoding == format.DeltaBinaryPacked && fixedSize(kind) > 0:
		integers, _, err := cutDeltas(data)
		return numbers(fixedSize(kind), integers.next), err
	case encoding == format.DeltaLengthByteArray:
		return decodeLengths(data)
	case encoding == format.DeltaByteArray:
		return decodePrefixes(data)
	}
	return nil, fmt.Errorf("a page has the encoding %v, which is not read", encoding)
}

func decodePlain(kind format.Type, data []byte) values {
	switch size := fixedSize(kind); {
	case kind == format.Boolean:
		var done uint64
		return numbers(size, func() (uint64, error) {
			done++
			return bitsAt(data, done-1, 1)
		})
	case size > 0:
		return func() (number []byte, err error) {
			if len(data) < size {
				return nil, errValues
			}
			number, data = data[:size], data[size:]
			return number, nil
		}
	}
	return func() (text []byte, err error) {
		text, data, err = cutSized(data)
		return text, err
	}
}

// numbers gives each of next's in size bytes.
func numbers(size int, next func() (uint64, error)) values {
	var word [8]byte
	return func() ([]byte, error) {
		n, err := next()
		binary.LittleEndian.PutUint64(word[:], n)
		return word[:size], err
	}
}

// cutSized cuts off a length of four bytes, and that many more.
func cutSized(data []byte) (first, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, errValues
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}

func readDictionary(kind format.Type, data []byte, count int64) (texts [][]byte, err error) {
	next := decodePlain(kind, data)
	empty := 0
	for range count {
		text, err := next()
		if err != nil {
			return nil, err
		}
		if kind == format.Boolean {
			text = bytes.Clone(text)
		}
		if len(text) == 0 || kind == format.Boolean || kind != format.ByteArray && len(bytes.TrimLeft(text, "\x00")) == 0 {
			empty++
		}
		if empty > 1<<10 { // entries differ, so this is a page of zeros
			return nil, errValues
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// decodeLengths reads the lengths of all strings, and then their bytes.
func decodeLengths(data []byte) (values, error) {
	lengths, data, err := cutDeltas(data)
	return func() ([]byte, error) {
		n, err := lengths.nextLength()
		if err != nil || n > len(data) {
			return nil, errValues
		}
		text := data[:n]
		data = data[n:]
		return text, nil
	}, err
}

// decodePrefixes reads how much each string shares with the one before, and then the rest of each.
func decodePrefixes(data []byte) (values, error) {
	prefixes, data, err := cutDeltas(data)
	if err != nil {
		return nil, err
	}
	suffixes, err := decodeLengths(data)
	var text []byte
	return func() ([]byte, error) {
		shared, err := prefixes.nextLength()
		if err != nil || shared > len(text) {
			return nil, errValues
		}
		suffix, err := suffixes()
		text = append(text[:shared], suffix...)
		return text, err
	}, err
}

// bitsAt returns number i of those that data has in width bits each, least significant first.
func bitsAt(data []byte, i uint64, width int) (uint64, error) {
	at := i * uint64(width)
	if width > maxWidth || at+uint64(width) > 8*uint64(len(data)) {
		return 0, errValues
	}
	var word [8]byte
	copy(word[:], data[at/8:])
	return binary.LittleEndian.Uint64(word[:]) >> (at % 8) & (1<<width - 1), nil
}

// cutUvarint returns no rest if there is no number, so that whatever is read next fails.
func cutUvarint(data []byte) (n uint32, rest []byte) {
	long, size := binary.Uvarint(data)
	if size <= 0 {
		return 0, nil
	}
	return uint32(long), data[size:]
}

func cutVarint(data []byte) (n int64, rest []byte) {
	long, size := binary.Varint(data)
	if size <= 0 {
		return 0, nil
	}
	return long, data[size:]
}

// runs are numbers in the encoding RLE: runs of one number, and runs of packed ones.
type runs struct {
	data  []byte // after the current run
	width int

	run         []byte
	packed      bool
	done, count uint64
}

func (r *runs) next() (uint64, error) {
	if r.width == 0 {
		return 0, nil
	}
	for r.done == r.count {
		if len(r.data) == 0 {
			return 0, errValues
		}
		header, rest := cutUvarint(r.data)
		r.packed = header&1 != 0
		r.done, r.count = 0, uint64(header>>1)
		size := uint64(r.width+7) / 8
		if r.packed {
			size = r.count * uint64(r.width)
			r.count *= 8
		}
		size = min(size, uint64(len(rest)))
		r.run, r.data = rest[:size], rest[size:]
	}
	r.done++
	if r.packed {
		return bitsAt(r.run, r.done-1, r.width)
	}
	return bitsAt(r.run, 0, r.width)
}

// deltas are numbers in the encoding DELTA_BINARY_PACKED: the first, and then blocks of
// differences. A block has its least difference, a width for each of its groups, and the groups.
type deltas struct {
	data              []byte // after the current group
	groups, groupSize uint64
	left              uint64 // numbers that have not been returned
	value             int64
	begun             bool

	least  int64
	widths []byte // of the block's groups to come
	group  []byte
	width  int
	done   uint64 // of the group
}

// cutDeltas also returns the data that follows them.
func cutDeltas(data []byte) (*deltas, []byte, error) {
	blockSize, data := cutUvarint(data)
	groups, data := cutUvarint(data)
	count, data := cutUvarint(data)
	first, data := cutVarint(data)
	if groups == 0 || blockSize < groups {
		return nil, nil, errValues
	}
	size := uint64(blockSize / groups)
	d := &deltas{data: data, groups: uint64(groups), groupSize: size, left: uint64(count), value: first, done: size}
	end := *d
	for passed := uint64(1); passed < d.left; passed += size {
		if err := end.nextGroup(); err != nil {
			return nil, nil, err
		}
	}
	return d, end.data, nil
}

func (d *deltas) nextGroup() error {
	if len(d.widths) == 0 {
		d.least, d.data = cutVarint(d.data)
		if d.groups > uint64(len(d.data)) {
			return errValues
		}
		d.widths, d.data = d.data[:d.groups], d.data[d.groups:]
	}
	d.width = int(d.widths[0])
	d.widths = d.widths[1:]
	size := d.groupSize * uint64(d.width) / 8
	if size > uint64(len(d.data)) {
		return errValues
	}
	d.group, d.data = d.data[:size], d.data[size:]
	d.done = 0
	return nil
}

func (d *deltas) next() (uint64, error) {
	if d.left == 0 {
		return 0, errValues
	}
	d.left--
	if d.begun {
		if d.done == d.groupSize {
			_ = d.nextGroup() // cutDeltas has been through them all
		}
		delta, err := bitsAt(d.group, d.done, d.width)
		if err != nil {
			return 0, err
		}
		d.done++
		d.value += d.least + int64(delta)
	}
	d.begun = true
	return uint64(d.value), nil
}

// nextLength is next for 32 bits, which wrap round as the differences did.
func (d *deltas) nextLength() (int, error) {
	n, err := d.next()
	if err != nil || int32(n) < 0 {
		return 0, errValues
	}
	return int(int32(n)), nil
}
