package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/bench/worker"
	"github.com/tokgen/tokgen/conformance/answers"
)

const shortSize = 130

// A textSet is the input of a task.
type textSet struct {
	name  string
	texts []string
	files map[int]string // those written so far, by number of texts
}

func newTextSet(name string, texts []string) textSet {
	return textSet{name, texts, map[int]string{}}
}

// file returns the path of a file with the texts that start within limit bytes, or all if limit is 0.
func (s textSet) file(limit int) (string, error) {
	n := 0
	for size := 0; n < len(s.texts) && (limit == 0 || size < limit); n++ {
		size += len(s.texts[n])
	}
	if s.files[n] != "" {
		return s.files[n], nil
	}
	s.files[n] = filepath.Join(workDir, fmt.Sprintf("%s.%d", s.name, n))
	return s.files[n], os.WriteFile(s.files[n], []byte(strings.Join(s.texts[:n], worker.Separator)+worker.Separator), 0o644)
}

// A corpus is the texts of a cell.
type corpus struct {
	name      string
	documents textSet
	timed     textSet // those that do more than warm the process
}

// loadCorpora prepares each chosen file of the texts folder, and all their documents as one set.
func (b *bench) loadCorpora() (corpora []corpus, together textSet, err error) {
	entries, err := os.ReadDir(b.texts)
	if err != nil {
		return nil, together, err
	}
	var all []string
	for _, entry := range entries {
		name := strings.TrimSuffix(strings.TrimSuffix(entry.Name(), ".gz"), ".txt")
		if entry.IsDir() || strings.HasPrefix(name, ".") || !b.corpora.allows(name) {
			continue
		}
		data, err := answers.ReadFile(filepath.Join(b.texts, entry.Name()))
		if err != nil {
			return nil, together, err
		}
		if len(data) == 0 {
			continue
		}
		text := strings.ToValidUTF8(string(data), "\uFFFD") // most peers take nothing else
		documents := newTextSet(name+".documents", answers.Documents(text))
		corpora = append(corpora, corpus{name, documents, documents})
		all = append(all, documents.texts...)
	}
	if len(corpora) == 0 {
		return nil, together, fmt.Errorf("%s holds none of the text files asked for", b.texts)
	}
	return corpora, newTextSet("together", all), nil
}

// typical returns the english corpus, or else the first.
func typical(corpora []corpus) corpus {
	for _, c := range corpora {
		if c.name == "english" {
			return c
		}
	}
	return corpora[0]
}

// cutShort cuts text into pieces that end with the character holding their 130th byte.
func cutShort(text string) []string { return cutEvery(text, shortSize) }

func cutEvery(text string, size int) []string {
	var texts []string
	for text != "" {
		end := min(size, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		texts, text = append(texts, text[:end]), text[end:]
	}
	return texts
}

// loadLong prepares the corpora of the warm regimes, once. Each is the text files under some
// paths, in a fixed random order so that its end is like its start.
func (b *bench) loadLong() (corpora []corpus, err error) {
	if b.long != nil {
		return b.long, nil
	}
	for _, spec := range b.steady {
		name, roots, _ := strings.Cut(spec, "=")
		var documents []string
		for _, root := range filepath.SplitList(roots) {
			if documents, err = appendDocuments(documents, root); err != nil {
				return nil, err
			}
		}
		files := slices.Collect(slices.Chunk(documents, 8))
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(files), reflect.Swapper(files))
		texts := cutLong(slices.Concat(files...))
		if texts == nil {
			return nil, fmt.Errorf("-steady: %s has %.1f MB of text, and needs 73", name, worker.Size(documents)/1e6)
		}
		timed := texts[len(worker.SplitLong(texts).Warm):]
		corpora = append(corpora, corpus{name, newTextSet(name+".long", texts), newTextSet(name+".timed", timed)})
	}
	b.long = corpora
	return corpora, nil
}

// cutLong returns the texts of a worker.Long, or nil if the documents are too few.
func cutLong(documents []string) []string {
	take := func(size int) []string {
		n := 0
		for ; n < len(documents) && size > 0; n++ {
			size -= len(documents[n])
		}
		taken := documents[:n]
		documents = documents[n:]
		return taken
	}
	const count = 2 * worker.ShortTexts
	warm := take(worker.WarmBytes)
	timed := take(worker.TimedBytes)
	short := cutShort(strings.Join(take(count*(shortSize+utf8.UTFMax-1)), ""))
	if len(short) < count {
		return nil
	}
	return slices.Concat(warm, timed, short[:count])
}

func appendDocuments(documents []string, root string) ([]string, error) {
	var text strings.Builder
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.Contains(path, "testdata") {
			return err
		}
		data, err := answers.ReadFile(path)
		if !bytes.Contains(data, []byte{0}) {
			text.Write(bytes.ToValidUTF8(data, nil))
		}
		return err
	})
	return append(documents, answers.Documents(text.String())...), err
}
