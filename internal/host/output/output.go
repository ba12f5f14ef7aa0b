// Package output finds, before the work is done, what would make a write fail or destroy a file.
package output

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
	"github.com/tokgen/tokgen/internal/host/corpus"
)

// ErrInput is wrapped by the error for an output that belongs to an input.
var ErrInput = errors.New("name another output")

// A Kind is a kind of file. An output replaces only its own kind, or an empty file.
type Kind struct {
	Name string // with its article
	Is   func(io.Reader) bool
}

// Check fails unless files of this kind can be written to paths, as one atomicfile.Set, with no
// harm to the inputs or to any other file.
func (k Kind) Check(inputs []string, paths ...string) error {
	if err := Apart(inputs, paths...); err != nil {
		return err
	}
	if err := atomicfile.Prepare(paths...); err != nil {
		return err
	}
	for _, path := range paths {
		if err := k.Replaces(path); err != nil {
			return err
		}
	}
	return nil
}

// Replaces fails if path holds something of another kind.
func (k Kind) Replaces(path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil // there is nothing to lose
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if !k.Is(f) {
		return fmt.Errorf("%s exists and is not %s, so it is not replaced; name another output, or remove it", path, k.Name)
	}
	return nil
}

// Apart fails if a path is an input under any name, or lies in a folder that is one. An input that
// does not exist stands for a file that would be read if it did.
func Apart(inputs []string, paths ...string) error {
	for _, path := range paths {
		target, err := atomicfile.Target(path)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		for _, input := range inputs {
			if input == corpus.Stdin {
				continue
			}
			if file, ok := find(input, target); ok {
				return fmt.Errorf("%s would replace an input, %s; %w", path, file, ErrInput)
			}
			if holds(input, path) || holds(input, target) {
				return fmt.Errorf("%s is inside %s, which is an input; %w", path, input, ErrInput)
			}
		}
	}
	return nil
}

// find returns the file of input that is the one at path.
func find(input, path string) (string, bool) {
	if _, err := os.Stat(path); err != nil {
		return input, filepath.Base(input) == filepath.Base(path) && same(filepath.Dir(input), filepath.Dir(path))
	}
	files, _ := corpus.Expand([]string{input}) // reading it meets the same error
	for _, file := range files {
		if same(file, path) {
			return file, true
		}
	}
	return "", false
}

// holds reports whether path lies anywhere below a folder.
func holds(folder, path string) bool {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return false
	}
	dir, _ := filepath.Split(path)
	dir += "."
	for !isThere(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	// The system follows "..", so links on the way to path do not mislead.
	for !same(dir, folder) {
		parent := dir + string(filepath.Separator) + ".."
		if !isThere(parent) || same(parent, dir) {
			return false
		}
		dir = parent
	}
	return true
}

func isThere(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
