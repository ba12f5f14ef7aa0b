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
	"github.com/tokgen/tokgen/runtime/tokdata"
)

const maxLine = 64 << 20

// encodeFn turns one file into one shard. Beam sends the exported fields to its workers.
type encodeFn struct {
	Output, Field, Separator string
	Kind                     tokdata.Kind
	Inputs                   []tokdata.Input
}

// ProcessElement may be retried: it writes the same bytes each time, and only whole files. It
// returns the shard's entry in the manifest, as JSON.
func (fn *encodeFn) ProcessElement(ctx context.Context, index int) ([]byte, error) {
	file := fileio.ReadableFile{Metadata: fileio.FileMetadata{Path: fn.Inputs[index].Path}}
	in, err := file.Open(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Metadata.Path, err)
	}
	defer in.Close()

	var shard tokdata.Shard
	err = publish(ctx, tokdata.ShardName(fn.Output, index), func(name string) ([]string, error) {
		out, err := tokdata.Create(name, fn.Kind, tokenizer)
		if err != nil {
			return nil, err
		}
		defer out.Discard()
		if line, err := fn.encode(in, out); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file.Metadata.Path, line, err)
		}
		shard, err = out.Commit()
		return shard.Files, err
	})
	if err != nil {
		return nil, err
	}
	shard.End = tokdata.Position{Input: index, Documents: shard.Documents}
	return json.Marshal(shard)
}

// encode appends every document of in. An error comes with the number of its line.
func (fn *encodeFn) encode(in io.Reader, out *tokdata.Writer) (line int, err error) {
	separator, _ := tokenizer.ID(fn.Separator)
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 1<<20), maxLine)
	lines.Split(scanLines)
	var document []tok.ID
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
		if err := out.Add(document); err != nil {
			return line, err
		}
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
