package answers

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// DocumentSize is the least size of a document in bytes, the last of a corpus apart.
const DocumentSize = 10_000

// A Digest sums up the ids of the first documents of a corpus.
type Digest struct {
	Corpus    string
	Documents int
	Tokens    int
	SHA256    string // of the ids as little-endian uint32
}

// Digests returns the named tokenizer's digests. A suite of one folder need not have any.
func (s Suite) Digests(name string) ([]Digest, error) {
	path := filepath.Join(s.Answers, "corpus.tsv")
	table, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && s.Corpus == s.Answers {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var digests []Digest
	for line := range strings.Lines(string(table)) {
		if row, ok := strings.CutPrefix(line, name+"\t"); ok {
			var d Digest
			if _, err := fmt.Sscan(row, &d.Corpus, &d.Documents, &d.Tokens, &d.SHA256); err != nil {
				return nil, fmt.Errorf("%s: %q: %w", path, line, err)
			}
			digests = append(digests, d)
		}
	}
	if len(digests) == 0 {
		return nil, fmt.Errorf("%s: no rows for %s", path, name)
	}
	return digests, nil
}

// Documents returns the documents of the named corpus.
func (s Suite) Documents(corpus string) ([]string, error) {
	text, err := ReadFile(filepath.Join(s.Corpus, corpus+".txt"))
	return Documents(string(text)), err
}

// Documents cuts text after the first space or line feed at or past each 10,000th byte.
func Documents(text string) []string {
	var documents []string
	for len(text) > DocumentSize {
		i := strings.IndexAny(text[DocumentSize-1:], " \n")
		if i < 0 {
			break
		}
		documents = append(documents, text[:DocumentSize+i])
		text = text[DocumentSize+i:]
	}
	if text != "" {
		documents = append(documents, text)
	}
	return documents
}

// ReadFile returns the content of path or, failing that, of path.gz. It unpacks a .gz file.
func ReadFile(path string) ([]byte, error) {
	if filepath.Ext(path) != ".gz" {
		if data, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
		path += ".gz"
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return io.ReadAll(unpacked)
}
