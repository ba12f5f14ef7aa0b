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
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/tokgen/tokgen/internal/host/corpus"
)

// Parquet implements corpus.Codecs. It reads only that column, a page at a time.
func (All) Parquet(r io.ReaderAt, size int64, name string, beforeLarge func() error, yield func([]byte, error) error) error {
	f, err := readFooter(r, size, name)
	if err != nil {
		return err
	}
	z, err := newFrames(beforeLarge, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer z.Close()
	p := pages{optional: f.column.optional, from: bufio.NewReaderSize(nil, 64<<10), zstd: z, beforeLarge: beforeLarge}
	var row int64
	for _, c := range f.chunks {
		p.start(r, c)
		for range c.rows {
			row++
			text, err := p.nextRow()
			switch {
			case errors.Is(err, errNull):
				err = fmt.Errorf("%q is null, not a string", name)
			case err != nil:
				return &corpus.LineError{Line: row, Err: damaged(cutShort(err))}
			}
			if err := yield(text, err); err != nil {
				return err
			}
		}
	}
	return nil
}

var errNull = errors.New("null")

// pages reads the rows of a column's chunks.
type pages struct {
	optional int
	from     *bufio.Reader
	zstd     *frames

	beforeLarge func() error

	chunk      chunk // its rows are those of the pages to come
	dictionary [][]byte

	stored, unpacked []byte
	rows             int64 // that are left in the page
	levels           runs
	next             values
}

type pageHeader struct {
	kind                    format.PageType
	size, storedSize        int64
	checksum                uint32
	rows                    int64
	encoding, levelEncoding format.Encoding
	// A page of version 2 starts with its levels, which are not compressed.
	repetitionSize, levelSize int64
	uncompressed              bool
}

func (p *pages) start(r io.ReaderAt, c chunk) {
	p.from.Reset(io.NewSectionReader(r, c.start, c.size))
	p.chunk = c
	p.dictionary = nil
}

// nextRow returns a text that is valid until the next.
func (p *pages) nextRow() ([]byte, error) {
	for p.rows == 0 {
		if err := p.nextPage(); err != nil {
			return nil, err
		}
	}
	p.rows--
	switch level, err := p.levels.next(); {
	case err != nil:
		return nil, err
	case level > uint64(p.optional):
		return nil, fmt.Errorf("a row claims the level %d of %d", level, p.optional)
	case level < uint64(p.optional):
		return nil, errNull
	}
	return p.next()
}

func (p *pages) nextPage() error {
	h, err := p.readPage()
	if err != nil {
		return err
	}
	levels := p.stored[h.repetitionSize:][:h.levelSize]
	data := p.stored[h.repetitionSize+h.levelSize:]
	if !h.uncompressed && len(data) > 0 {
		if data, err = p.unpack(data, h.size-h.repetitionSize-h.levelSize); err != nil {
			return err
		}
	}
	switch {
	case h.kind == format.DictionaryPage:
		p.dictionary, err = readDictionary(data, h.rows)
		p.stored, p.unpacked = nil, nil // the dictionary keeps one of them
		return err
	case h.kind != format.DataPage && h.kind != format.DataPageV2:
		return fmt.Errorf("a page is of the unknown kind %d", h.kind)
	case h.rows > p.chunk.rows:
		return fmt.Errorf("a page claims %d rows where %d are left", h.rows, p.chunk.rows)
	case h.kind == format.DataPage && p.optional > 0:
		if h.levelEncoding != format.RLE {
			return fmt.Errorf("a page's nulls have the encoding %v, which is not read", h.levelEncoding)
		}
		if levels, data, err = cutSized(data); err != nil {
			return err
		}
	}
	p.chunk.rows -= h.rows
	p.rows = h.rows
	p.levels = runs{data: levels, width: bits.Len(uint(p.optional))}
	p.next, err = decode(h.encoding, data, p.dictionary)
	return err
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
	case h.repetitionSize > min(h.size, h.storedSize) || h.levelSize > min(h.size, h.storedSize)-h.repetitionSize:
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
			h.rows = t.count()
		case field == 2:
			h.encoding = format.Encoding(t.int())
		case field == 3 && h.kind == format.DataPage:
			h.levelEncoding = format.Encoding(t.int())
		}
	}
}

func (h *pageHeader) readVersion2(t *thrift) {
	for field := range t.fields() {
		switch field {
		case 1:
			h.rows = t.count()
		case 4:
			h.encoding = format.Encoding(t.int())
		case 5:
			h.levelSize = t.count()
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
