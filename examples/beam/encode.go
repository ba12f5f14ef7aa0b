package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"encoding/json"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"

	"github.com/tokgen/tokgen/runtime/tok"
)

const maxLine = 64 << 20

// encodeFn turns one file into Output/NAME.npy and Output/NAME.offsets.npy. Beam sends the
// exported fields to its workers.
type encodeFn struct {
	Output, Field, Separator string
}

// ProcessElement may be retried: it writes the same bytes each time, and only whole files.
func (fn *encodeFn) ProcessElement(ctx context.Context, name string, files func(*fileio.ReadableFile) bool) error {
	var file, other fileio.ReadableFile
	if files(&file) && files(&other) {
		return fmt.Errorf("%s and %s would both become %s.npy", file.Metadata.Path, other.Metadata.Path, name)
	}
	in, err := file.Open(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Metadata.Path, err)
	}
	defer in.Close()

	idType := uint16Type
	if tokenizer.VocabSize() > 1<<16 {
		idType = uint32Type
	}
	ids, err := newArray(idType)
	if err != nil {
		return err
	}
	defer ids.discard()
	offsets, err := newArray(int64Type)
	if err != nil {
		return err
	}
	defer offsets.discard()

	if line, err := fn.encode(in, ids, offsets); err != nil {
		return fmt.Errorf("%s:%d: %w", file.Metadata.Path, line, err)
	}
	// The ids come last, so whoever finds them finds the offsets too.
	if err := offsets.save(ctx, fn.Output+"/"+name+".offsets.npy"); err != nil {
		return err
	}
	return ids.save(ctx, fn.Output+"/"+name+".npy")
}

// encode appends every document of in. An error comes with the number of its line.
func (fn *encodeFn) encode(in io.Reader, ids, offsets *array) (line int, err error) {
	separator, _ := tokenizer.ID(fn.Separator)
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 1<<20), maxLine)
	lines.Split(scanLines)
	var document []tok.ID
	offsets.append(0)
	for line = 1; lines.Scan() && lines.Err() == nil; line++ { // a read error also yields the cut-off line
		record := lines.Bytes()
		if line == 1 {
			record = bytes.TrimPrefix(record, []byte("\uFEFF"))
		}
		if len(bytes.TrimSpace(record)) == 0 {
			continue
		}
		text, err := readField(record, fn.Field)
		if err != nil {
			return line, err
		}
		document = tokenizer.AppendEncode(document[:0], text)
		if fn.Separator != "" {
			document = append(document, separator)
		}
		for _, id := range document {
			ids.append(uint64(id))
		}
		offsets.append(ids.length)
	}
	return line, lines.Err()
}

// readField returns a string member of a JSON object. A lone surrogate becomes U+FFFD.
func readField(record []byte, field string) (text string, err error) {
	var members map[string]json.RawMessage
	err = json.Unmarshal(record, &members)
	switch {
	case !utf8.Valid(record) || errors.As(err, new(*json.SyntaxError)):
		return "", errors.New("the line is not valid JSON")
	case err != nil || !bytes.HasPrefix(members[field], []byte(`"`)):
		return "", fmt.Errorf("the line is not an object with the string %q", field)
	}
	err = json.Unmarshal(members[field], &text)
	return text, err
}

// scanLines is bufio.ScanLines, but a lone CR ends a line too.
func scanLines(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}
