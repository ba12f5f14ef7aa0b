package corpus

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

const (
	maxColumns = 1 << 16
	// readAhead is how much of the next rows a csv.Reader may have taken.
	readAhead = 4096
)

// table makes blocks of one column of a CSV or TSV file, or of its records, whose first row names the columns.
func (r *reader) table(in Input, b Block) error {
	limits := &rowLimits{from: in, file: r.queued, separator: ','}
	if b.Format == TSV {
		limits.separator = '\t'
	}
	records := csv.NewReader(limits)
	records.Comma = rune(limits.separator)
	records.ReuseRecord = true
	rows := r.newRows(b)
	var header []string
	for column := -1; ; {
		limits.size, limits.columns = 0, 0
		record, err := records.Read()
		switch {
		case errors.Is(err, io.EOF):
			return rows.flush()
		case errors.Is(err, csv.ErrFieldCount):
			err = rows.addFault(startLine(records), fmt.Errorf("the row has %d cells, unlike the header", len(record)))
		case err != nil:
			return tableError(b, err)
		case len(record) > 1 && !slices.ContainsFunc(record, func(cell string) bool { return cell != "" }):
			continue // a spreadsheet's blank line
		case column < 0:
			if column, err = findColumn(record, b.Layout); err != nil {
				return &LineError{b.File, startLine(records), err}
			}
			header = slices.Clone(record)
		case b.Records != nil:
			err = rows.addCells(header, record, startLine(records))
		case !utf8.ValidString(record[column]):
			err = rows.addFault(startLine(records), checkUTF8([]byte(record[column])))
		default:
			err = rows.add([]byte(record[column]))
		}
		if err != nil {
			return err
		}
	}
}

// startLine returns the line of the row that was read last.
func startLine(records *csv.Reader) int64 {
	line, _ := records.FieldPos(0)
	return int64(line)
}

func findColumn(header []string, l Layout) (int, error) {
	name := l.Field
	orWhole := ", or take the whole file with -format text"
	if l.Records != nil {
		orWhole = ""
	}
	column := slices.Index(header, name)
	switch all := strings.Join(header, ""); {
	case strings.Contains(all, "\x00"):
		return 0, errNUL
	case strings.Contains(all, "\r"):
		return 0, errors.New("the lines end with CR alone; save the file with LF or CRLF")
	case len(header) == 1 && column < 0 && strings.ContainsAny(all, ",;|\t"):
		return 0, fmt.Errorf("no column %q: the header %.80q is one column, as csv is separated by commas and tsv by tabs; save it so, or set -format", name, all)
	case column < 0:
		return 0, fmt.Errorf("no column %q among %.40q; name the right one with -field%s", name, header[:min(len(header), 10)], orWhole)
	case slices.Contains(header[column+1:], name):
		return 0, fmt.Errorf("two columns are named %q", name)
	}
	return column, nil
}

// tableError is for a fault after which no row can be trusted to start where it seems to.
func tableError(b Block, err error) error {
	syntax, ok := errors.AsType[*csv.ParseError](err)
	if !ok {
		return err
	}
	err = fmt.Errorf(`%w; a cell that holds " must stand in quotes, with each " doubled`, syntax.Err)
	return &LineError{b.File, int64(syntax.StartLine), err}
}

// rowLimits stops a row that grows too large, since a csv.Reader holds all of it.
type rowLimits struct {
	from          io.Reader
	file          *queuedFile
	separator     byte
	quoted        bool
	size, columns int // since the last row
}

func (l *rowLimits) Read(p []byte) (int, error) {
	switch {
	case l.size > stream.MaxUncut+readAhead:
		return 0, errors.New("a row is longer than 64 MiB, or a quote is never closed")
	case l.columns > maxColumns+readAhead:
		return 0, fmt.Errorf("a row has more than %d columns", maxColumns)
	case l.size > LongBlock:
		if err := l.file.awaitTurn(); err != nil {
			return 0, err
		}
	}
	n, err := l.from.Read(p[:min(len(p), readAhead)])
	l.size += n
	for rest := p[:n]; len(rest) > 0; {
		run, after, quote := bytes.Cut(rest, []byte(`"`))
		if !l.quoted {
			l.columns += bytes.Count(run, []byte{l.separator})
		}
		l.quoted = l.quoted != quote
		rest = after
	}
	return n, err
}
