package train

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/hfjson"
	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/source"
	"github.com/tokgen/tokgen/internal/host/atomicfile"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/output"
)

const tokenizerFile = "tokenizer.json"

// A Model is the files of a model's folder, by name: tokenizer.json, and tokenizer_config.json and
// generation_config.json with the chat template, the roles and the stop ids of Options.Like.
type Model map[string][]byte

// ModelFromTexts is [Texts] for a whole folder.
func ModelFromTexts(ctx context.Context, texts iter.Seq2[string, error], o Options) (Model, error) {
	return run(ctx, o, func(c *counting) error { return c.texts(texts) })
}

// ModelFromFiles is [Files] for a whole folder.
func ModelFromFiles(ctx context.Context, in Input, o Options) (Model, error) {
	read, err := in.reader()
	if err != nil {
		return nil, err
	}
	m, err := run(ctx, o, read)
	return m, corpus.SuggestInclude(err, in.Paths)
}

func (j *job) model() (Model, error) {
	m, err := transformers.WriteSettings(j.Tokenizer, j.beside, j.renumber)
	if err != nil {
		return nil, err
	}
	m[tokenizerFile], _, err = hfjson.Write(j.Tokenizer)
	return m, err
}

// CheckOutput is for use before training. It fails if [Model.Save] would, or if path belongs to
// the text or to Options.Like.
func CheckOutput(path string, in Input, o Options) error {
	_, paths := outputFiles(path)
	if err := output.Apart(slices.Concat(in.Paths, source.Paths(o.Like)), paths...); err != nil {
		return err
	}
	if err := atomicfile.Prepare(paths...); err != nil {
		return err
	}
	if len(paths) > 1 {
		if err := checkFolder(path); err != nil {
			return err
		}
	}
	return output.Kind{Name: "a tokenizer.json", Is: hfjson.IsFile}.Replaces(paths[0])
}

// Save writes the folder at path, or the tokenizer.json alone if path is a file or a new name that
// ends in .json. It writes all or nothing, and replaces nothing but a tokenizer.
func (m Model) Save(path string) error {
	if err := CheckOutput(path, Input{}, Options{}); err != nil {
		return err
	}
	names, paths := outputFiles(path)
	var contents [][]byte
	for _, name := range names {
		if len(m[name]) == 0 {
			return fmt.Errorf("the model has no %s", name)
		}
		contents = append(contents, m[name])
	}
	return atomicfile.Save(paths, contents...)
}

func folderFiles() []string { return append([]string{tokenizerFile}, transformers.WrittenFiles()...) }

// outputFiles returns the files of a Model that an output takes, and where they go.
func outputFiles(path string) (names, paths []string) {
	info, err := os.Stat(path)
	if path == "" || err == nil && !info.IsDir() || err != nil && strings.HasSuffix(strings.ToLower(path), ".json") {
		return []string{tokenizerFile}, []string{path}
	}
	for _, name := range folderFiles() {
		paths = append(paths, filepath.Join(path, name))
	}
	return folderFiles(), paths
}

// checkFolder accepts a folder that is new or empty, or that has a tokenizer.json of which nothing
// would be left to mix with the new one.
func checkFolder(dir string) error {
	for _, path := range source.Paths(dir) {
		if _, err := os.Lstat(path); err == nil && !slices.Contains(folderFiles(), filepath.Base(path)) {
			return fmt.Errorf("%s belongs to another model, and would not fit the new tokenizer; name another output", path)
		}
	}
	if _, err := os.Lstat(filepath.Join(dir, tokenizerFile)); err == nil {
		return nil
	}
	entries, _ := os.ReadDir(dir) // it may be new
	for _, e := range entries {
		anotherRuns := slices.ContainsFunc(folderFiles(), func(name string) bool { return strings.HasPrefix(e.Name(), name+".") })
		if !anotherRuns && !strings.HasPrefix(e.Name(), ".") {
			return fmt.Errorf("%s holds %s and no tokenizer.json, so it is not a tokenizer's folder; name another output", dir, e.Name())
		}
	}
	return nil
}
