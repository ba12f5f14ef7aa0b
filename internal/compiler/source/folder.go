package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/formats/vocabfiles"
	"github.com/tokgen/tokgen/internal/compiler/source/hub"
	"github.com/tokgen/tokgen/internal/engine/spread"
)

// mainFiles are those that can be a folder's tokenizer, the best first.
var mainFiles = []string{"tokenizer.json", "tekken.json", vocabfiles.WordListFile, vocabfiles.VocabFile, "tokenizer.model", "spiece.model"}

// needsFolder reports whether a file's ids depend on those beside it.
func needsFolder(name string) bool {
	return name == vocabfiles.WordListFile || name == vocabfiles.VocabFile
}

// A getter reads a file of one folder.
type getter func(name string) ([]byte, error)

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, hub.ErrNoFile) || errors.Is(err, hub.ErrNotFound) || errors.Is(err, hub.ErrOffline)
}

// firstOf returns the first of the files that is there. One that is merely not cached may be,
// so no other takes its place.
func firstOf(get getter, names []string) (name string, data []byte, err error) {
	var first error
	for _, name = range names {
		if data, err = get(name); err == nil || !isAbsent(err) || errors.Is(err, hub.ErrOffline) {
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
func readFolder(log io.Writer, get getter, candidates ...string) (s formats.Source, err error) {
	main, data, err := firstOf(get, candidates)
	if err != nil {
		return s, err
	}
	s = formats.Source{Data: data, Name: main, Beside: map[string][]byte{}}
	names := transformers.SettingsFiles()
	switch main {
	case vocabfiles.VocabFile:
		names = slices.Concat(names, transformers.ClassFiles(), []string{vocabfiles.MergesFile})
	case vocabfiles.WordListFile:
		names = append(names, transformers.ClassFiles()...)
		s.Beside[main] = data
	case "tokenizer.model", "spiece.model":
		fmt.Fprintf(log, "warning: there is only %s, so the ids are sentencepiece's, without any tokens that transformers adds\n", main)
	}
	files, errs := make([][]byte, len(names)), make([]error, len(names))
	spread.Among(len(names), len(names), 1, func(_, i, _ int) { files[i], errs[i] = get(names[i]) })
	for i, name := range names {
		switch err := errs[i]; {
		case err == nil:
			s.Beside[name] = files[i]
		case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
			return s, err
		case needsFolder(main) && (!isAbsent(err) || name == transformers.ConfigFile && errors.Is(err, hub.ErrOffline)):
			return s, fmt.Errorf("%s, which the ids may depend on: %w", name, err)
		case !isAbsent(err) || name == transformers.ConfigFile && errors.Is(err, hub.ErrOffline):
			fmt.Fprintf(log, "warning: going on without %s, which may hold a chat template or the tokens' roles: %v\n", name, err)
		}
	}
	return s, nil
}
