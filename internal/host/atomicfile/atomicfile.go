// Package atomicfile writes a file under another name, syncs it and renames it. So no reader sees
// part of one, not even after a power cut. A file that is replaced keeps its mode.
//
// A writer holds a lock on its partial file, which the system lifts when the process ends. By that
// the next writer tells what a killed run has left from what a live one is writing.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
)

// Write replaces a file of a cache, and makes its folder if need be. Unlike an output, a link at
// path is itself replaced: it may lead to a blob that others share, or be a stranger's.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(folderOf(path), 0o777); err != nil {
		return err
	}
	f, err := create(path)
	if err != nil {
		return err
	}
	s := Set{f}
	defer s.Discard()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return s.Publish()
}

// Symlink is Write for a link to target.
func Symlink(target, path string) error {
	if err := os.MkdirAll(folderOf(path), 0o777); err != nil {
		return err
	}
	temp := partialName(path)
	if err := os.Symlink(target, temp); err != nil {
		return err
	}
	if err := os.Rename(temp, path); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	SyncFolder(folderOf(path))
	return nil
}

// Stage writes and syncs a new file that is to replace path, or leaves none. It is for a caller
// that renames several files in an order of its own, and then calls SyncFolder.
func Stage(temp, path string, data []byte) error {
	f, err := createLike(temp, path)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return nil
}

// SyncFolder makes the renames in a folder last. It reports nothing: Windows and some file systems
// cannot do it, and without it a power cut only brings back earlier files, each of them whole.
func SyncFolder(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}

// Target returns where the links at path lead, whether or not a file is there yet.
func Target(path string) (string, error) {
	const mostLinks = 40 // as on Linux
	for range mostLinks {
		to, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // it is no link
		}
		if !filepath.IsAbs(to) {
			dir, _ := filepath.Split(path)
			to = dir + to
		}
		path = to
	}
	return "", errors.New("its links lead round in a circle")
}

// folderOf is not filepath.Dir, which takes link/.. for the folder that holds the link.
func folderOf(path string) string {
	dir, _ := filepath.Split(path)
	return dir + "."
}

// A File is written bit by bit. Its path stays as it was until its Set is published.
type File struct {
	temp *os.File
	path string

	unsent  atomic.Int64 // bytes since writeback last started
	sending atomic.Bool
}

func create(path string) (*File, error) {
	removeAbandoned(path)
	temp, err := openLocked(func() (*os.File, error) { return createLike(partialName(path), path) })
	if err != nil {
		return nil, err
	}
	return &File{temp: temp, path: path}, nil
}

// Write implements io.Writer.
func (f *File) Write(p []byte) (int, error) { return f.temp.Write(p) }

// WriteAt implements io.WriterAt. A large file goes to the disk as it grows, so that Publish has
// little left to wait for.
func (f *File) WriteAt(p []byte, at int64) (int, error) {
	const batch = 16 << 20
	n, err := f.temp.WriteAt(p, at)
	if f.unsent.Add(int64(n)) >= batch && f.sending.CompareAndSwap(false, true) {
		f.unsent.Store(0)
		go func() { // a busy disk keeps even the start waiting
			startWriteback(f.temp)
			f.sending.Store(false)
		}()
	}
	return n, err
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, at int64) (int, error) { return f.temp.ReadAt(p, at) }

func (f *File) place() error {
	err := closeAround(f.temp, func() error { return os.Rename(f.temp.Name(), f.path) })
	SyncFolder(folderOf(f.path))
	return err
}

func partialName(path string) string { return path + "." + rand.Text()[:8] + ".partial" }

var partialEnding = regexp.MustCompile(`^\.[A-Z2-7]{8}\.partial$`)

// removeAbandoned removes path's partial files that have no writer. It reports nothing, as one
// that stays is in nobody's way.
func removeAbandoned(path string) {
	entries, _ := os.ReadDir(folderOf(path))
	for _, e := range entries {
		ending, ok := strings.CutPrefix(e.Name(), filepath.Base(path))
		if !ok || !partialEnding.MatchString(ending) || !e.Type().IsRegular() {
			continue
		}
		f, err := os.Open(path + ending)
		switch {
		case err != nil:
		case isFree(f):
			removeAndClose(f)
		default:
			f.Close()
		}
	}
}

// createLike makes a file with the mode of the one at path, if there is one. Nobody whom that mode
// keeps out can open it, even for a moment.
func createLike(temp, path string) (*os.File, error) {
	const flags = os.O_RDWR | os.O_CREATE | os.O_EXCL
	old, err := os.Lstat(path)
	if err != nil || !old.Mode().IsRegular() {
		return os.OpenFile(temp, flags, 0o666)
	}
	f, err := os.OpenFile(temp, flags, old.Mode().Perm()&0o700)
	if err == nil {
		keepOwner(f, old)
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	return f, err
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Exists is false only if it is sure that nothing has this name, so that a fault is not taken for absence.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
