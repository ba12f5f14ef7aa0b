// Package atomicfile makes a file under another name and renames it, so that no reader sees
// part of one, and concurrent writers need no lock.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// Write replaces the file at path, and makes its folder if need be.
func Write(path string, data []byte) error {
	return Make(path, func(temp string) error { return os.WriteFile(temp, data, 0o666) })
}

// Make is Write for any kind of file.
func Make(path string, create func(temp string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp := path + "." + rand.Text() + ".incomplete"
	err := create(temp)
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		if left := os.Remove(temp); !errors.Is(left, os.ErrNotExist) {
			return errors.Join(err, left)
		}
	}
	return err
}
