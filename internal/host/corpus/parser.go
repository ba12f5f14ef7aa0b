package corpus

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stream"
	"github.com/tokgen/tokgen/internal/host/corpus/jsonline"
)

// A Parser finds the documents in blocks. The zero Parser is ready for use by one goroutine.
type Parser struct {
	// Skip, if it is set, takes each bad line or row, and parsing goes on. A bad text file, and a
	// file that is not text at all, are still errors.
	Skip func(*LineError)

	scanner jsonline.Scanner
	records recordParser // for the lines that the scanner declines
}

// A Part is a document, or a part of one that lies between proven boundaries.
type Part struct {
	Text        string // lies in the block's data
	First, Last bool
}

// Parse yields the parts of a block, whose data it may overwrite. An error is a LineError.
func (p *Parser) Parse(b *Block, yield func(Part)) error {
	if b.fault != nil {
		return p.refuse(b.fault)
	}
	if b.Format != Text {
		return p.documents(b, func(text []byte) { yield(Part{stream.String(text), true, true}) })
	}
	if !utf8.Valid(b.Data) {
		return new(Parser).eachLine(b, checkUTF8) // a document cannot do without one of its lines
	}
	yield(b.Part())
	return nil
}

// Part returns a block of Text as it is, UTF-8 or not.
func (b *Block) Part() Part { return Part{stream.String(b.Data), b.First, b.Last} }

// documents yields the texts of a block of lines or rows. They lie in its data.
func (p *Parser) documents(b *Block, yield func(text []byte)) error {
	if b.Format != JSONL && b.Format != Lines {
		return p.eachRow(b, yield)
	}
	if err := b.checkFirstLine(); err != nil {
		return err
	}
	if b.Format == JSONL {
		return p.eachRecord(b, yield)
	}
	return p.plainLines(b, yield)
}

// checkFirstLine finds UTF-16 and tar by a NUL there. A later one may be a document's own.
func (b *Block) checkFirstLine() error {
	if !b.First {
		return nil
	}
	if nul := bytes.IndexByte(b.Data, 0); nul >= 0 && !bytes.ContainsAny(b.Data[:nul], "\r\n") {
		return &LineError{b.File, b.Line, errNUL}
	}
	return nil
}

// eachRecord yields the texts of a block of JSON Lines.
func (p *Parser) eachRecord(b *Block, yield func(text []byte)) error {
	for data, number := b.Data, b.Line; len(data) > 0; number++ {
		text, size := p.scanner.Line(data, b.Field)
		if size > 0 {
			yield(text)
		} else {
			size = firstLineSize(data)
			if err := p.plainLines(&Block{Layout: b.Layout, File: b.File, Line: number, Data: data[:size]}, yield); err != nil {
				return err
			}
		}
		data = data[size:]
	}
	return nil
}

// firstLineSize counts the line's end too.
func firstLineSize(data []byte) int {
	switch end := bytes.IndexAny(data, "\r\n"); {
	case end < 0:
		return len(data)
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2
	default:
		return end + 1
	}
}

// plainLines yields the texts of a block of lines in the obvious way. For JSON Lines it is the slow
// twin of eachRecord, and decides what is refused and in which words.
func (p *Parser) plainLines(b *Block, yield func(text []byte)) error {
	valid := utf8.Valid(b.Data)
	p.records.field = b.Field
	return p.eachLine(b, func(line []byte) (err error) {
		if !valid && !utf8.Valid(line) {
			return checkUTF8(line)
		}
		// Files joined with cat bring their byte order marks along.
		line = bytes.TrimPrefix(line, []byte(byteOrder))
		if len(bytes.TrimSpace(line)) == 0 {
			return nil
		}
		if b.Format == JSONL {
			line, err = p.records.text(line)
		}
		if err == nil {
			yield(line)
		}
		return err
	})
}

// refuse returns the error of a bad line or row, unless Skip takes it.
func (p *Parser) refuse(bad *LineError) error {
	if p.Skip == nil {
		return bad
	}
	p.Skip(bad)
	return nil
}

func (p *Parser) eachLine(b *Block, use func(line []byte) error) error {
	number := b.Line
	for line := range lines(b.Data) {
		if err := use(line); err != nil {
			if err := p.refuse(&LineError{b.File, number, err}); err != nil {
				return err
			}
		}
		number++
	}
	return nil
}

func (p *Parser) eachRow(b *Block, yield func(text []byte)) error {
	start := 0
	for i, end := range b.ends {
		text := b.Data[start:end]
		if utf8.Valid(text) {
			yield(text)
		} else if err := p.refuse(&LineError{b.File, b.Line + int64(i), checkUTF8(text)}); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// checkUTF8 keeps a file in another encoding, or one that is not text at all, from
// becoming a corpus of nonsense.
func checkUTF8(line []byte) error {
	for i := 0; i < len(line); {
		r, size := utf8.DecodeRune(line[i:])
		if r == utf8.RuneError && size == 1 {
			return fmt.Errorf("byte 0x%02X is not UTF-8; convert the file to UTF-8, and unpack anything but gzip, zstd and bzip2", line[i])
		}
		i += size
	}
	return nil
}
