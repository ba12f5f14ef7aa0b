package corpus

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Records says that a document is not one string, but all of a line, an item or a row, as JSON.
type Records struct {
	Columns []string // that are read of a table, if it has them, beside the Layout's field
	// IsItem tells the first item of a list that is one record, from the first of a list of records.
	// It gets at least the value's start.
	IsItem func(value []byte) bool
}

// wants reports whether a column of a CSV or TSV file is read for records.
func (l Layout) wants(column string) bool {
	return column == l.Field || slices.Contains(l.Records.Columns, column)
}

// A Record is JSON that is still to be checked, or else what is wrong in its place.
type Record struct {
	JSON  []byte // is UTF-8, and lies in the block's data
	Fault error

	line, item int64
}

// Locate returns err as a fault of one of b's records.
func (b *Block) Locate(r Record, err error) *LineError {
	if r.item > 0 {
		err = fmt.Errorf("item %d: %w", r.item, err)
	}
	return &LineError{b.File, r.line, err}
}

// AppendRecords appends those of a block whose layout has Records. It fails for a file that is no text.
func (b *Block) AppendRecords(dst []Record) ([]Record, error) {
	if b.fault != nil {
		return append(dst, Record{Fault: b.fault.Err, line: b.fault.Line}), nil //nolint:nilerr // it is the record's
	}
	first := len(dst)
	if b.Format != JSONL {
		dst = b.appendRows(dst)
	} else {
		if err := b.checkFirstLine(); err != nil {
			return dst, err
		}
		dst = b.appendLines(dst)
	}
	for i := range dst[first:] {
		if r := &dst[first+i]; !utf8.Valid(r.JSON) {
			r.Fault = checkUTF8(r.JSON)
		}
	}
	return dst, nil
}

func (b *Block) appendLines(dst []Record) []Record {
	number := b.Line
	for line := range lines(b.Data) {
		line = bytes.TrimPrefix(line, []byte(byteOrder)) // files joined with cat bring theirs along
		if len(bytes.TrimSpace(line)) > 0 {
			dst = append(dst, Record{JSON: line, line: number})
		}
		number++
	}
	return dst
}

func (b *Block) appendRows(dst []Record) []Record {
	start := 0
	for i, end := range b.ends {
		r := Record{JSON: b.Data[start:end], line: b.Line + int64(i)}
		if b.places != nil {
			r.line, r.item = b.places[i].line, b.places[i].item
		}
		dst = append(dst, r)
		start = end
	}
	return dst
}

// addCells adds a row of a CSV or TSV file as an object of strings. An empty cell is left out, but for the field.
func (r *rows) addCells(header, cells []string, line int64) error {
	object := []byte{'{'}
	for i, name := range header {
		if cells[i] == "" && name != r.block.Field || !r.block.wants(name) {
			continue
		}
		if !utf8.ValidString(cells[i]) {
			return r.addFault(line, checkUTF8([]byte(cells[i])))
		}
		if len(object) > 1 {
			object = append(object, ',')
		}
		object, _ = jsontext.AppendQuote(object, name) // it is one of the caller's
		object = append(object, ':')
		object, _ = jsontext.AppendQuote(object, cells[i]) // which is UTF-8
	}
	return r.addAt(append(object, '}'), place{line: line})
}
