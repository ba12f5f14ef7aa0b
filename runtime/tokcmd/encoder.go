package tokcmd

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/stream"
	"github.com/tokgen/tokgen/runtime/tok"
)

// encoder is one of a dataset's workers.
type encoder struct {
	*dataset
	records recordParser
	tokens  []tok.ID
}

func (d *dataset) newEncoder() *encoder {
	return &encoder{dataset: d, records: recordParser{field: d.field}}
}

func (e *encoder) work(blocks <-chan *block) {
	for b := range blocks {
		e.tokens, b.ends = e.tokens[:0], b.ends[:0]
		b.err = e.encodeBlock(b)
		b.packed = pack(b.packed[:0], e.tokens, e.wide)
		if len(b.data) > maxKept {
			e.tokens, e.records = nil, recordParser{field: e.field}
		}
		b.encoded <- struct{}{}
	}
}

func (e *encoder) encodeBlock(b *block) error {
	valid := utf8.Valid(b.data)
	if b.format == formatText && valid {
		e.add(b, b.data, b.first, b.last)
		return nil
	}
	number := b.line
	for line := range bytes.Lines(b.data) {
		var err error
		if !valid {
			err = checkUTF8(line)
		}
		if err == nil && b.format != formatText {
			err = e.addLine(b, line)
		}
		if err != nil {
			return &lineError{b.file, number, err}
		}
		number++
	}
	return nil
}

func (e *encoder) addLine(b *block, line []byte) (err error) {
	// Files joined with cat bring their byte order marks along.
	line = bytes.TrimPrefix(line, []byte(byteOrder))
	line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	if b.format == formatJSONL {
		if line, err = e.records.text(line); err != nil {
			return err
		}
	}
	e.add(b, line, true, true)
	return nil
}

// add encodes a document, or a part of one that lies between proven boundaries.
func (e *encoder) add(b *block, text []byte, first, last bool) {
	if first {
		e.tokens = append(e.tokens, e.before...)
	}
	mode := engine.Mode{ParseSpecial: e.options.ParseSpecial, Continued: !first}
	e.tokens = e.base.Impl.Engine().Append(e.tokens, stream.String(text), mode)
	if last {
		e.tokens = append(e.tokens, e.after...)
		b.ends = append(b.ends, len(e.tokens))
	}
}

// checkUTF8 keeps a file in another encoding, or one that is not text at all, from
// becoming a dataset of nonsense.
func checkUTF8(line []byte) error {
	for i := 0; i < len(line); {
		r, size := utf8.DecodeRune(line[i:])
		if r == utf8.RuneError && size == 1 {
			return fmt.Errorf("byte 0x%02X is not UTF-8; convert the file to UTF-8, and unpack anything but gzip", line[i])
		}
		i += size
	}
	return nil
}

func pack(dst []byte, ids []tok.ID, wide bool) []byte {
	if wide {
		dst = slices.Grow(dst, 4*len(ids))[:4*len(ids)]
		for i, id := range ids {
			binary.LittleEndian.PutUint32(dst[4*i:], id)
		}
		return dst
	}
	dst = slices.Grow(dst, 2*len(ids))[:2*len(ids)]
	for i, id := range ids {
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(id))
	}
	return dst
}
