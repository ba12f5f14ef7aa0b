package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Set is the files of one output. Whoever finds the first finds the others of the same run.
//
// Several files cannot be renamed at once. So writers take turns, and each moves the old files
// aside, starting with the first, and then puts its own in place, ending with the first. While the
// first is missing the old ones are all kept, and if the writer is killed the next brings them back.
type Set []*File

// The endings of the files that exist only during a writer's turn.
const (
	lockEnding  = ".tokgen-lock"
	asideEnding = ".tokgen-old"
)

// Create starts files in folders that exist. A path that is a link is written through. The caller
// defers Discard.
func Create(paths ...string) (Set, error) {
	var s Set
	for _, path := range paths {
		if err := s.add(path); err != nil {
			s.Discard()
			return nil, cannotWrite(path, err)
		}
	}
	return s, nil
}

func (s *Set) add(path string) error {
	target, err := Target(path)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	f, err := create(target)
	if err != nil {
		return err
	}
	earlier := *s
	*s = append(*s, f)
	// Only the file system knows which names are one, and the partial file is a name to ask it about.
	ending := f.temp.Name()[len(target):]
	if slices.ContainsFunc(earlier, func(e *File) bool { return Exists(e.path + ending) }) {
		return errors.New("it is linked to another file of the same output")
	}
	return nil
}

// cannotWrite names the user's path in place of the partial file's.
func cannotWrite(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// Prepare comes before the work. It fails unless Save can start on these paths, and clears up
// after a killed run.
func Prepare(paths ...string) error {
	var inFolders []string
	for _, path := range paths {
		first, err := Target(path)
		if err != nil {
			return cannotWrite(path, err)
		}
		if Exists(folderOf(first)) {
			inFolders = append(inFolders, path)
			continue
		}
		for first != filepath.Dir(first) && !Exists(filepath.Dir(first)) {
			first = filepath.Dir(first)
		}
		f, err := create(first)
		if err != nil {
			return cannotWrite(path, err)
		}
		removeAndClose(f.temp)
	}
	s, err := Create(inFolders...)
	if err != nil {
		return err
	}
	defer s.Discard()
	if len(s) < 2 {
		return nil
	}
	return s.inTurn(nil)
}

// Save writes a Set whose contents are at hand, and makes its folders if need be.
func Save(paths []string, contents ...[]byte) error {
	for _, path := range paths {
		target, err := Target(path)
		if err == nil {
			err = os.MkdirAll(folderOf(target), 0o777)
		}
		if err != nil {
			return cannotWrite(path, err)
		}
	}
	s, err := Create(paths...)
	if err != nil {
		return err
	}
	defer s.Discard()
	for i, f := range s {
		if _, err := f.Write(contents[i]); err != nil {
			return cannotWrite(paths[i], err)
		}
	}
	return s.Publish()
}

// Publish puts all the files at their paths or, on an error, none.
func (s Set) Publish() error {
	for _, f := range s {
		if err := f.temp.Sync(); err != nil {
			return cannotWrite(f.path, err)
		}
	}
	if len(s) == 1 {
		return s[0].place()
	}
	return s.inTurn(s.steps())
}

// Discard removes the files, unless they have been published.
func (s Set) Discard() {
	for _, f := range s {
		removeAndClose(f.temp)
	}
}

// steps publish the files. After any of them, settle leaves a whole set.
func (s Set) steps() (steps []func() error) {
	for _, f := range s {
		steps = append(steps, f.moveAside)
	}
	for _, f := range slices.Backward(s) {
		steps = append(steps, f.place)
	}
	return steps
}

// inTurn runs steps while no other writer of the set does. The lock is on a file, since a
// folder's does not reach other machines over NFS.
func (s Set) inTurn(steps []func() error) error {
	turn, err := openLocked(func() (*os.File, error) { return os.OpenFile(s[0].path+lockEnding, os.O_RDWR|os.O_CREATE, 0o666) })
	if err != nil {
		return err
	}
	defer removeAndClose(turn)
	if err := s.settle(); err != nil {
		return err
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return errors.Join(err, s.settle())
		}
	}
	return s.settle()
}

// settle brings back what was moved aside or, if the first file is in place, removes it.
func (s Set) settle() error {
	if Exists(s[0].path+asideEnding) && !Exists(s[0].path) {
		for _, f := range slices.Backward(s) {
			if err := f.moveBack(); err != nil {
				return err
			}
		}
	}
	for _, f := range s {
		if err := removeIfThere(f.path + asideEnding); err != nil {
			return err
		}
	}
	return nil
}

// moveAside leaves an empty folder to say that there was no file.
func (f *File) moveAside() error {
	defer SyncFolder(folderOf(f.path))
	if !Exists(f.path) {
		return os.Mkdir(f.path+asideEnding, 0o777)
	}
	return os.Rename(f.path, f.path+asideEnding)
}

func (f *File) moveBack() error {
	defer SyncFolder(folderOf(f.path))
	old, err := os.Lstat(f.path + asideEnding)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case old.IsDir():
		return removeIfThere(f.path)
	}
	return os.Rename(f.path+asideEnding, f.path)
}
