package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tokgen/tokgen/bench/worker"
	"github.com/tokgen/tokgen/conformance/answers"
)

const (
	tinyDocument = 200
	packedFiles  = 12
)

// A bulkText is a folder with one corpus, in each form that is timed.
type bulkText string

func (t bulkText) name() string    { return filepath.Base(string(t)) }
func (t bulkText) whole() string   { return filepath.Join(string(t), "whole.jsonl") }
func (t bulkText) tenth() string   { return filepath.Join(string(t), "tenth.jsonl") }
func (t bulkText) tiny() string    { return filepath.Join(string(t), "tiny.jsonl") }
func (t bulkText) escaped() string { return filepath.Join(string(t), "escaped.jsonl") }
func (t bulkText) texts() string   { return filepath.Join(string(t), "texts") }

func (t bulkText) packed() []string {
	paths := make([]string, packedFiles)
	for i := range paths {
		paths[i] = filepath.Join(string(t), fmt.Sprintf("%02d.jsonl.gz", i))
	}
	return paths
}

// prepare writes the forms of the text under roots, unless an earlier run did so.
func (t bulkText) prepare(roots string, limit int, forms ...func(bulkText, []string) error) error {
	stamp := filepath.Join(string(t), "sources")
	sources := fmt.Appendln(nil, limit, roots)
	if earlier, _ := os.ReadFile(stamp); bytes.Equal(earlier, sources) {
		return nil
	}
	documents, err := distinctDocuments(filepath.SplitList(roots), limit)
	if err != nil {
		return err
	}
	if len(documents) == 0 {
		return fmt.Errorf("-%s: %q holds no text", t.name(), roots)
	}
	// The stamp is emptied first, so that a run that is cut short is not taken for whole.
	if err := errors.Join(os.MkdirAll(string(t), 0o755), os.WriteFile(stamp, nil, 0o644)); err != nil {
		return err
	}
	for _, write := range forms {
		if err := write(t, documents); err != nil {
			return err
		}
	}
	return os.WriteFile(stamp, sources, 0o644)
}

// gigatoken turns these spellings into their ids, and tokgen by default does not.
var specialSpelling = regexp.MustCompile(`<\|\w+\|>`)

// distinctDocuments returns the documents of the text files under roots, each once, up to limit bytes.
func distinctDocuments(roots []string, limit int) (documents []string, err error) {
	seen := map[string]bool{}
	visit := func(path string, entry fs.DirEntry, err error) error {
		if limit <= 0 {
			return fs.SkipAll
		}
		if err != nil || !entry.Type().IsRegular() || strings.Contains(path, "testdata") {
			return err
		}
		data, err := answers.ReadFile(path)
		if err != nil || bytes.Contains(data, []byte{0}) {
			return err
		}
		for _, document := range answers.Documents(strings.ToValidUTF8(string(data), "")) {
			if limit > 0 && !seen[document] && !specialSpelling.MatchString(document) {
				seen[document] = true
				documents = append(documents, document)
				limit -= len(document)
			}
		}
		return nil
	}
	for _, root := range roots {
		if err := filepath.WalkDir(root, visit); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

func (t bulkText) writeWhole(documents []string) error {
	return errors.Join(
		os.WriteFile(t.whole(), jsonLines(documents), 0o644),
		os.WriteFile(t.texts(), []byte(strings.Join(documents, worker.Separator)), 0o644),
	)
}

func (t bulkText) writeTenth(documents []string) error {
	var tenth []string
	for ten := range slices.Chunk(documents, 10) {
		tenth = append(tenth, ten[0])
	}
	return os.WriteFile(t.tenth(), jsonLines(tenth), 0o644)
}

func (t bulkText) writeTiny(documents []string) error {
	return os.WriteFile(t.tiny(), jsonLines(cutEvery(strings.Join(documents, ""), tinyDocument)), 0o644)
}

func (t bulkText) writeEscaped(documents []string) error {
	return os.WriteFile(t.escaped(), asASCII(jsonLines(documents)), 0o644)
}

func (t bulkText) writePacked(documents []string) error {
	for i, path := range t.packed() {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write(jsonLines(documents[i*len(documents)/packedFiles : (i+1)*len(documents)/packedFiles]))
		if err := errors.Join(err, w.Close(), os.WriteFile(path, packed.Bytes(), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func jsonLines(documents []string) []byte {
	type line struct {
		Text string `json:"text"`
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, document := range documents {
		_ = encoder.Encode(line{document}) // neither a string nor a Buffer can fail
	}
	return lines.Bytes()
}

// asASCII spells JSON as Python's json.dumps does by default.
func asASCII(lines []byte) (escaped []byte) {
	for _, r := range string(lines) {
		if r < utf8.RuneSelf {
			escaped = append(escaped, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}
