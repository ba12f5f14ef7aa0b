package codecs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// pages reads the entries of a leaf's chunks. An entry is two levels and, unless it is null, a value.
type pages struct {
	column *column
	from   *bufio.Reader
	zstd   *frames

	beforeLarge func() error

	chunk      chunk // its entries are those of the pages to come
	dictionary [][]byte

	stored, unpacked         []byte
	entries                  int64 // that are left in the page
	repetitions, definitions runs
	next                     values

	due   levels // of the entry that peek has read
	isDue bool
}

// levels say how many lists above an entry go on, and how many nodes down to it are not null.
type levels struct{ repetition, definition int }

// afterLast is what peek returns at a chunk's end.
var afterLast = levels{-1, -1}

type pageHeader struct {
	kind             format.PageType
	size, storedSize int64
	checksum         uint32
	entries          int64

	encoding, definitionEncoding, repetitionEncoding format.Encoding
	// A page of version 2 starts with its levels, which are not compressed.
	repetitionSize, definitionSize int64
	uncompressed                   bool
}

func (p *pages) start(r io.ReaderAt, c chunk) {
	p.from.Reset(io.NewSectionReader(r, c.start, c.size))
	p.chunk = c
	p.dictionary = nil
}

// peek returns the levels of the next entry, which take or pass then uses.
func (p *pages) peek() (levels, error) {
	if p.isDue {
		return p.due, nil
	}
	for p.entries == 0 {
		if p.chunk.entries == 0 {
			return afterLast, nil
		}
		if err := p.nextPage(); err != nil {
			return levels{}, err
		}
	}
	repetition, errRepetition := p.repetitions.next()
	definition, errDefinition := p.definitions.next()
	switch {
	case errRepetition != nil || errDefinition != nil:
		return levels{}, errValues
	case repetition > uint64(p.column.repetition) || definition > uint64(p.column.definition):
		return levels{}, fmt.Errorf("a row claims the levels %d and %d, which its column does not have", repetition, definition)
	}
	p.entries--
	p.due = levels{int(repetition), int(definition)}
	p.isDue = true
	return p.due, nil
}

// pass passes a null.
func (p *pages) pass() error {
	if !p.isDue {
		return errValues
	}
	p.isDue = false
	return nil
}

// take returns a value, which is valid until the next peek.
func (p *pages) take() ([]byte, error) {
	if err := p.pass(); err != nil {
		return nil, err
	}
	return p.next()
}

func (p *pages) nextPage() error {
	h, err := p.readPage()
	if err != nil {
		return err
	}
	p.repetitions = runs{data: p.stored[:h.repetitionSize], width: bits.Len(uint(p.column.repetition))}
	p.definitions = runs{data: p.stored[h.repetitionSize:][:h.definitionSize], width: bits.Len(uint(p.column.definition))}
	data := p.stored[h.repetitionSize+h.definitionSize:]
	if !h.uncompressed && len(data) > 0 {
		if data, err = p.unpack(data, h.size-h.repetitionSize-h.definitionSize); err != nil {
			return err
		}
	}
	switch {
	case h.kind == format.DictionaryPage:
		p.dictionary, err = readDictionary(p.column.kind, data, h.entries)
		p.stored, p.unpacked = nil, nil // the dictionary keeps one of them
		return err
	case h.kind != format.DataPage && h.kind != format.DataPageV2:
		return fmt.Errorf("a page is of the unknown kind %d", h.kind)
	case h.entries > p.chunk.entries:
		return fmt.Errorf("a page claims %d values where %d are left", h.entries, p.chunk.entries)
	case h.kind == format.DataPage:
		if data, err = p.repetitions.cutFrom(data, h.repetitionEncoding); err != nil {
			return err
		}
		if data, err = p.definitions.cutFrom(data, h.definitionEncoding); err != nil {
			return err
		}
	}
	if p.next, err = decode(p.column.kind, h.encoding, data, p.dictionary); err != nil {
		return err
	}
	p.chunk.entries -= h.entries
	p.entries = h.entries
	return nil
}

// cutFrom takes the levels with which a page of version 1 starts, if its column has any.
func (r *runs) cutFrom(data []byte, encoding format.Encoding) (rest []byte, err error) {
	if r.width == 0 {
		return data, nil
	}
	if encoding != format.RLE {
		return nil, fmt.Errorf("a page's nulls have the encoding %v, which is not read", encoding)
	}
	r.data, rest, err = cutSized(data)
	return rest, err
}

// readPage sets p.stored.
func (p *pages) readPage() (pageHeader, error) {
	t := &thrift{from: p.from, size: p.chunk.size, next: thriftStruct}
	h := readHeader(t)
	switch {
	case t.err != nil:
		return h, t.err
	case h.storedSize > p.chunk.size || max(h.size, h.storedSize) >= math.MaxInt32:
		return h, fmt.Errorf("a page claims %d bytes within %d", max(h.size, h.storedSize), p.chunk.size)
	case h.repetitionSize > min(h.size, h.storedSize) || h.definitionSize > min(h.size, h.storedSize)-h.repetitionSize:
		return h, errors.New("a page claims more bytes of levels than it has")
	case max(h.size, h.storedSize) > large:
		if err := p.beforeLarge(); err != nil {
			return h, err
		}
	}
	p.stored = resize(p.stored, h.storedSize)
	if _, err := io.ReadFull(p.from, p.stored); err != nil {
		return h, err
	}
	if h.checksum != 0 && h.checksum != crc32.ChecksumIEEE(p.stored) {
		return h, errors.New("a page does not have its checksum")
	}
	return h, nil
}

func readHeader(t *thrift) (h pageHeader) {
	for field := range t.fields() {
		switch field {
		case 1:
			h.kind = format.PageType(t.int())
		case 2:
			h.size = t.count()
		case 3:
			h.storedSize = t.count()
		case 4:
			h.checksum = uint32(t.int())
		case 5, 7:
			h.readVersion1(t)
		case 8:
			h.readVersion2(t)
		}
	}
	return h
}

// readVersion1 also reads the header of a dictionary, which starts alike.
func (h *pageHeader) readVersion1(t *thrift) {
	for field := range t.fields() {
		switch {
		case field == 1:
			h.entries = t.count()
		case field == 2:
			h.encoding = format.Encoding(t.int())
		case field == 3 && h.kind == format.DataPage:
			h.definitionEncoding = format.Encoding(t.int())
		case field == 4 && h.kind == format.DataPage:
			h.repetitionEncoding = format.Encoding(t.int())
		}
	}
}

func (h *pageHeader) readVersion2(t *thrift) {
	for field := range t.fields() {
		switch field {
		case 1:
			h.entries = t.count()
		case 4:
			h.encoding = format.Encoding(t.int())
		case 5:
			h.definitionSize = t.count()
		case 6:
			h.repetitionSize = t.count()
		case 7:
			h.uncompressed = !t.bool()
		}
	}
}

// The most that a byte can stand for, in the two formats that need their output's memory at once.
const snappyRatio, lz4Ratio = 22, 255

// unpack returns what data is compressed from, which is said to have size bytes.
func (p *pages) unpack(data []byte, size int64) (_ []byte, err error) {
	wrongSize := func() error { return fmt.Errorf("a page of %d bytes claims to unpack to %d", len(data), size) }
	var stream io.Reader
	switch p.chunk.codec {
	case format.Uncompressed:
		return data, nil
	case format.Snappy:
		if n, _ := snappy.DecodedLen(data); int64(n) != size || size > snappyRatio*int64(len(data)) {
			return nil, wrongSize()
		}
		p.unpacked, err = snappy.Decode(resize(p.unpacked, size), data)
	case format.Lz4Raw:
		if size > lz4Ratio*int64(len(data)) {
			return nil, wrongSize()
		}
		var n int
		p.unpacked = resize(p.unpacked, size)
		n, err = lz4.UncompressBlock(data, p.unpacked)
		p.unpacked = p.unpacked[:max(n, 0)]
	case format.Gzip:
		stream, err = gzip.NewReader(bytes.NewReader(data))
	case format.Brotli:
		stream = brotli.NewReader(bytes.NewReader(data))
	case format.Zstd:
		p.zstd.reset(bytes.NewReader(data))
		stream = p.zstd
	default:
		err = fmt.Errorf("its compression is %v, which is not read", p.chunk.codec)
	}
	if err == nil && stream != nil {
		out := bytes.NewBuffer(p.unpacked[:0])
		_, err = out.ReadFrom(io.LimitReader(stream, size+1))
		p.unpacked = out.Bytes()
	}
	if err == nil && int64(len(p.unpacked)) != size {
		err = wrongSize()
	}
	return p.unpacked, err
}

func resize(buf []byte, size int64) []byte { return slices.Grow(buf[:0], int(size))[:size] }
