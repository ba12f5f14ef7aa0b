package corpus

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

// A Parser finds the documents in blocks. The zero Parser is ready for use by one goroutine.
type Parser struct{ records recordParser }

// A Part is a document, or a part of one that lies between proven boundaries.
type Part struct {
	Text        string // valid until the next part
	First, Last bool
}

// Parse yields the parts of a block. An error is a LineError.
func (p *Parser) Parse(b *Block, yield func(Part)) error {
	if b.Format == Parquet {
		start := 0
		for i, end := range b.ends {
			if text := b.Data[start:end]; !utf8.Valid(text) {
				return &LineError{b.File, b.Line + int64(i), checkUTF8(text)}
			}
			yield(Part{stream.String(b.Data[start:end]), true, true})
			start = end
		}
		return nil
	}
	valid := utf8.Valid(b.Data)
	if b.Format == Text && valid {
		yield(Part{stream.String(b.Data), b.First, b.Last})
		return nil
	}
	number := b.Line
	for line := range lines(b.Data) {
		var err error
		if !valid {
			err = checkUTF8(line)
		}
		// Files joined with cat bring their byte order marks along.
		line = bytes.TrimPrefix(line, []byte(byteOrder))
		if err == nil && b.Format != Text && len(bytes.TrimSpace(line)) > 0 {
			if b.Format == JSONL {
				p.records.field = b.Field
				line, err = p.records.text(line)
			}
			if err == nil {
				yield(Part{stream.String(line), true, true})
			}
		}
		if err != nil {
			return &LineError{b.File, number, err}
		}
		number++
	}
	return nil
}

// checkUTF8 keeps a file in another encoding, or one that is not text at all, from
// becoming a corpus of nonsense.
func checkUTF8(line []byte) error {
	for i := 0; i < len(line); {
		r, size := utf8.DecodeRune(line[i:])
		if r == utf8.RuneError && size == 1 {
			return fmt.Errorf("byte 0x%02X is not UTF-8; convert the file to UTF-8, and unpack anything but gzip and zstd", line[i])
		}
		i += size
	}
	return nil
}
