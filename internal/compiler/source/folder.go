package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/formats/vocabfiles"
	"github.com/tokgen/tokgen/internal/compiler/source/hub"
	"github.com/tokgen/tokgen/internal/engine/spread"
)

// mainFiles are those that can be a folder's tokenizer, the best first.
var mainFiles = []string{
	"tokenizer.json", "tekken.json", vocabfiles.WordListFile, vocabfiles.VocabFile,
	"tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "spm.model", "sentencepiece.model",
}

// needsFolder reports whether a file's ids depend on those beside it.
func needsFolder(name string) bool {
	return name == vocabfiles.WordListFile || name == vocabfiles.VocabFile
}

// A getter reads a file of one folder.
type getter func(name string) ([]byte, error)

// isAbsent is false for a file that merely cannot be had.
func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) || hub.IsAbsent(err) }

// firstOf returns the first of the files that is there. One that is merely not cached may be,
// so no other takes its place.
func firstOf(get getter, names []string) (name string, data []byte, err error) {
	var first error
	for _, name = range names {
		if data, err = get(name); err == nil || !isAbsent(err) {
			return name, data, err
		}
		first = cmp.Or(first, err)
	}
	all := strings.Join(names[:len(names)-1], ", ") + " or " + name
	if errors.Is(first, fs.ErrNotExist) {
		return "", nil, fmt.Errorf("the folder holds no %s; any other file is named by its path", all)
	}
	return "", nil, fmt.Errorf("%w; looked for %s", first, all)
}

// readFolder gets the tokenizer, and then all the files of settings at once.
func readFolder(get getter, candidates ...string) (s formats.Source, err error) {
	main, data, err := firstOf(get, candidates)
	if err != nil {
		return s, err
	}
	// The empty entry tells a folder that has no settings from a file that stands alone.
	s = formats.Source{Data: data, Name: main, Beside: map[string][]byte{main: {}}}
	names := transformers.SettingsFiles()
	switch main {
	case vocabfiles.VocabFile:
		names = append(names, vocabfiles.MergesFile)
	case vocabfiles.WordListFile:
		s.Beside[main] = data
	}
	files, errs := make([][]byte, len(names)), make([]error, len(names))
	spread.Among(len(names), len(names), 1, func(_, i, _ int) { files[i], errs[i] = get(names[i]) })
	for i, name := range names {
		switch err := errs[i]; {
		case err == nil:
			s.Beside[name] = files[i]
		case !isAbsent(err):
			return s, fmt.Errorf("%s, on which ids, stop ids or the chat template may depend: %w", name, err)
		}
	}
	return s, nil
}
