// Package atomicfile writes a file under another name, syncs it and renames it. So no reader sees
// part of one, not even after a power cut, and concurrent writers need no lock.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// Write replaces the file at path, and makes its folder if need be.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp := tempName(path)
	if err := Stage(temp, data); err != nil {
		return err
	}
	return publish(temp, path)
}

// Symlink is Write for a link to target.
func Symlink(target, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp := tempName(path)
	if err := os.Symlink(target, temp); err != nil {
		return err
	}
	return publish(temp, path)
}

// Stage writes and syncs a new file, or leaves none. It is for a caller that renames several files
// in an order of its own, and then calls SyncFolder.
func Stage(temp string, data []byte) error {
	f, err := createNew(temp)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, syncAndClose(f)); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return nil
}

// SyncFolder makes the renames in a folder last. It reports nothing: Windows and some file systems
// cannot do it, and without it a power cut only brings back earlier files, each of them whole.
func SyncFolder(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = syncAndClose(dir)
	}
}

// A File is written bit by bit. Its path stays as it was until Finish and then Publish.
type File struct {
	temp *os.File
	path string
}

// Create starts a file in a folder that exists. The caller defers Discard.
func Create(path string) (*File, error) {
	temp, err := createNew(tempName(path))
	if err != nil {
		return nil, err
	}
	return &File{temp, path}, nil
}

// Write implements io.Writer.
func (f *File) Write(p []byte) (int, error) { return f.temp.Write(p) }

// WriteAt implements io.WriterAt.
func (f *File) WriteAt(p []byte, at int64) (int, error) { return f.temp.WriteAt(p, at) }

// Finish ends the writing. It stands apart from Publish so that, of files that belong together,
// none is replaced before all are on the disk.
func (f *File) Finish() error { return syncAndClose(f.temp) }

// Publish puts a finished file at its path.
func (f *File) Publish() error { return publish(f.temp.Name(), f.path) }

// Discard removes the file, unless it has been published.
func (f *File) Discard() {
	f.temp.Close()
	os.Remove(f.temp.Name())
}

func tempName(path string) string { return path + "." + rand.Text()[:8] + ".partial" }

// createNew is not os.CreateTemp, whose files only their owner can read.
func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func syncAndClose(f *os.File) error {
	err := f.Sync()
	return errors.Join(err, f.Close())
}

func publish(temp, path string) error {
	if err := os.Rename(temp, path); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	SyncFolder(filepath.Dir(path))
	return nil
}
