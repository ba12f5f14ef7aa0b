package corpus

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Include is the patterns that pick a folder's files. It is a flag.Value that can be repeated.
type Include []string

// Declare adds the flag -include.
func (in *Include) Declare(flags *flag.FlagSet) {
	flags.Var(in, "include", "of a folder, read only the files that match this `pattern`, such as '*.jsonl.gz'; repeat the flag for more")
}

func (in *Include) String() string { return strings.Join(*in, " ") }

// Set implements flag.Value.
func (in *Include) Set(text string) error {
	_, err := parsePattern(text)
	if err == nil {
		*in = append(*in, text)
	}
	return err
}

// A pattern has a glob for each level of a path below a folder, or anyLevels.
type pattern []string

const anyLevels = "**"

// parsePattern takes a pattern without a slash for a file's name at any depth.
func parsePattern(text string) (pattern, error) {
	text = filepath.ToSlash(text)
	levels := strings.Split(path.Clean(text), "/")
	for _, glob := range levels {
		if _, err := path.Match(glob, ""); err != nil {
			return nil, err
		}
	}
	if !strings.Contains(text, "/") {
		return pattern{anyLevels, text}, nil
	}
	return levels, nil
}

func (p pattern) matches(levels []string) bool {
	switch {
	case len(p) == 0 || len(levels) == 0:
		return len(p) == len(levels)
	case p[0] == anyLevels:
		return len(p) == 1 || p[1:].matches(levels) || p.matches(levels[1:])
	}
	ok, _ := path.Match(p[0], levels[0]) // parsePattern has checked it
	return ok && p[1:].matches(levels[1:])
}

// Expand puts the files under each folder in its place, in order of name, without hidden ones. If
// there are patterns, such a file must match one. A file that is named itself is always taken.
func Expand(paths []string, include ...string) ([]string, error) {
	var w walk
	for _, text := range include {
		p, err := parsePattern(text)
		if err != nil {
			return nil, fmt.Errorf("-include %q: %w", text, err)
		}
		w.include = append(w.include, p)
	}
	var folders []string
	for _, name := range paths {
		info, err := os.Stat(name)
		switch {
		case name == Stdin || err == nil && !info.IsDir():
			w.files = append(w.files, name)
			continue
		case err == nil:
			err = w.folder(name, nil)
		}
		if err != nil {
			return nil, err
		}
		folders = append(folders, name)
	}
	switch named := len(paths) - len(folders); {
	case len(folders) == 0 || len(w.files) > named:
	case len(include) > 0:
		return nil, fmt.Errorf("no file under %s matches -include %q", strings.Join(folders, " or "), include)
	case named == 0:
		return nil, fmt.Errorf("there is no file under %s, hidden ones aside", strings.Join(folders, " or "))
	}
	return w.files, nil
}

// A walk gathers files.
type walk struct {
	include []pattern
	files   []string
}

// folder takes the files under dir, which lies these levels below the folder that was named.
func (w *walk) folder(dir string, levels []string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		name := filepath.Join(dir, e.Name())
		below := append(slices.Clip(levels), e.Name())
		switch {
		case strings.HasPrefix(e.Name(), "."):
		case e.IsDir():
			err = w.folder(name, below)
		case w.wants(below):
			err = w.file(name, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) wants(levels []string) bool {
	return len(w.include) == 0 || slices.ContainsFunc(w.include, func(p pattern) bool { return p.matches(levels) })
}

// file follows a link only to a file, since one to a folder could lead round in a circle.
func (w *walk) file(name string, e os.DirEntry) error {
	if !e.Type().IsRegular() {
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			return err
		}
	}
	w.files = append(w.files, name)
	return nil
}

// SuggestInclude adds the way out to an error about the content of a file that was not among the
// paths given to Expand, and so lay in a folder.
func SuggestInclude(err error, paths []string) error {
	name := stdinName
	if line, ok := errors.AsType[*LineError](err); ok {
		name = line.File
	} else if file, ok := errors.AsType[*fileError](err); ok {
		name = file.name
	}
	if name == stdinName || slices.Contains(paths, name) {
		return err
	}
	return fmt.Errorf("%w; if this file is no part of the corpus, pick those that are with -include, as in -include '*.txt'", err)
}
