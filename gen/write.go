package gen

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Write brings folders up to date, all of them or, on an error, none. It removes files that
// tokgen wrote earlier and no longer generates. It never changes a file that tokgen did not
// write, nor touches one that is current.
func Write(folders ...Folder) error {
	stale, err := Check(folders...)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(stale, func(s Stale) bool { return s.State == Foreign }); i >= 0 {
		return fmt.Errorf("%s was not written by tokgen and will not be overwritten; move it, or choose another folder", stale[i].Path)
	}
	tx := transaction{rename: os.Rename}
	return tx.run(stale)
}

// transaction changes files in steps that it can take back.
type transaction struct {
	rename func(from, to string) error

	undo []func() error
	old  []string // replaced files, kept under other names until the end
}

func (tx *transaction) run(stale []Stale) error {
	err := tx.apply(stale)
	if err != nil {
		for _, undo := range slices.Backward(tx.undo) {
			err = errors.Join(err, undo())
		}
		return err
	}
	for _, path := range tx.old {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// apply writes every new file before it moves any, so a full disk shows while the folders
// are still whole.
func (tx *transaction) apply(stale []Stale) error {
	staged := make([]string, len(stale))
	for i, s := range stale {
		if s.State == Leftover {
			continue
		}
		staged[i] = hiddenBeside(s.Path)
		if err := tx.create(staged[i], s.want); err != nil {
			return fmt.Errorf("write %s: %w", s.Path, err)
		}
	}
	for i, s := range stale {
		if s.State != Missing {
			aside := hiddenBeside(s.Path)
			if err := tx.move(s.Path, aside); err != nil {
				return err
			}
			tx.old = append(tx.old, aside)
		}
		if s.State != Leftover {
			if err := tx.move(staged[i], s.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

// hiddenBeside returns an unused name, which the go command ignores, in path's folder.
func hiddenBeside(path string) string {
	return filepath.Join(filepath.Dir(path), ".tokgen-"+rand.Text())
}

func (tx *transaction) create(path string, data []byte) error {
	if err := tx.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	tx.undo = append(tx.undo, func() error { return os.Remove(path) })
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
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
