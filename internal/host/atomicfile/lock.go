package atomicfile

import (
	"errors"
	"os"
	"runtime"
)

// openLocked opens a file and waits for its lock. Whoever had the lock before may have removed the
// file, and then it starts again.
func openLocked(open func() (*os.File, error)) (*os.File, error) {
	const mostTries = 10_000
	for range mostTries {
		f, err := open()
		if err != nil {
			return nil, err
		}
		lock(f)
		held, errHeld := f.Stat()
		named, errNamed := os.Stat(f.Name())
		if errHeld == nil && errNamed == nil && os.SameFile(held, named) {
			return f, nil
		}
		f.Close()
	}
	return nil, errors.New("another program keeps removing the file")
}

// closeAround renames or removes a file while it is still locked. Windows does neither to an open
// file, so there it is closed first, and stays if another has it open.
func closeAround(f *os.File, change func() error) error {
	if runtime.GOOS == "windows" {
		f.Close()
	} else {
		defer f.Close()
	}
	return change()
}

// removeAndClose reports nothing, since the next writer removes what stays.
func removeAndClose(f *os.File) {
	_ = closeAround(f, func() error { return os.Remove(f.Name()) })
}
