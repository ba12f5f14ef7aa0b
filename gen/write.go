package gen

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

// Write brings folders up to date, all of them or, on an error, none. It removes files that
// tokgen wrote earlier and no longer generates. It never changes a file that tokgen did not
// write, nor touches one that is current. It waits for any other writer of the same folders.
func Write(folders ...Folder) error {
	_, err := Update(folders...)
	return err
}

// Update is [Write], and also returns the files that were stale.
func Update(folders ...Folder) ([]Stale, error) {
	tx := transaction{rename: os.Rename}
	return tx.run(folders)
}

// transaction changes files in steps that it can take back.
type transaction struct {
	rename func(from, to string) error

	undo  []func() error
	locks []io.Closer
}

func (tx *transaction) run(folders []Folder) ([]Stale, error) {
	stale, err := tx.begin(folders)
	defer func() {
		for _, lock := range tx.locks {
			lock.Close()
		}
	}()
	if err == nil {
		err = tx.apply(stale)
	}
	if err != nil {
		for _, undo := range slices.Backward(tx.undo) {
			err = errors.Join(err, undo())
		}
		return nil, err
	}
	for _, f := range folders {
		atomicfile.SyncFolder(f.Path)
		err = errors.Join(err, clearHidden(f.Path))
	}
	return stale, err
}

// begin locks the folders, in one order for all writers, and finds what must change.
func (tx *transaction) begin(folders []Folder) ([]Stale, error) {
	var paths []string
	for _, f := range folders {
		if err := tx.makeFolder(f.Path); err != nil {
			return nil, err
		}
		path, err := filepath.Abs(f.Path)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		lock, err := lockFolder(path)
		if err != nil {
			return nil, fmt.Errorf("lock %s: %w", path, err)
		}
		tx.locks = append(tx.locks, lock)
	}
	stale, err := Check(folders...)
	if i := slices.IndexFunc(stale, func(s Stale) bool { return s.State == Foreign }); i >= 0 {
		err = fmt.Errorf("%s was not written by tokgen and will not be overwritten; move it, or choose another folder", stale[i].Path)
	}
	return stale, err
}

// clearHidden removes the replaced files, and any that a killed run has left.
func clearHidden(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), hiddenPrefix) && e.Type().IsRegular() {
			err = errors.Join(err, os.Remove(filepath.Join(dir, e.Name())))
		}
	}
	return err
}

// apply writes every new file before it moves any, so a full disk shows while the folders
// are still whole. All old files leave before a new one arrives, so a killed run mixes none.
func (tx *transaction) apply(stale []Stale) error {
	staged := make([]string, len(stale))
	for i, s := range stale {
		if s.State == Leftover {
			continue
		}
		staged[i] = hiddenBeside(s.Path)
		if err := tx.create(staged[i], s.Path, s.want); err != nil {
			return fmt.Errorf("write %s: %w", s.Path, err)
		}
	}
	for _, s := range stale {
		if s.State != Missing {
			if err := tx.move(s.Path, hiddenBeside(s.Path)); err != nil {
				return err
			}
		}
	}
	for i, s := range stale {
		if s.State != Leftover {
			if err := tx.move(staged[i], s.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

const hiddenPrefix = ".tokgen-"

// hiddenBeside returns an unused name, which the go command ignores, in path's folder.
func hiddenBeside(path string) string {
	return filepath.Join(filepath.Dir(path), hiddenPrefix+rand.Text())
}

func (tx *transaction) create(temp, path string, data []byte) error {
	if err := atomicfile.Stage(temp, path, data); err != nil {
		return err
	}
	tx.undo = append(tx.undo, func() error { return os.Remove(temp) })
	return nil
}

func (tx *transaction) makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := tx.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	err := os.Mkdir(dir, 0o777)
	if err == nil {
		tx.undo = append(tx.undo, func() error { return os.Remove(dir) })
	} else if errors.Is(err, fs.ErrExist) {
		return nil // another run is writing a sibling
	}
	return err
}

func (tx *transaction) move(from, to string) error {
	if err := tx.rename(from, to); err != nil {
		return err
	}
	tx.undo = append(tx.undo, func() error { return tx.rename(to, from) })
	return nil
}
