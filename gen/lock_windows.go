package gen

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

// lockFolder waits for a lock that lasts until it is closed or the process ends. Windows
// cannot lock a folder, so it holds a file that nobody else may open.
func lockFolder(path string) (io.Closer, error) {
	path = filepath.Join(path, ".tokgen.lock")
	for {
		h, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_WRITE, 0, nil, windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
		if !errors.Is(err, windows.ERROR_SHARING_VIOLATION) && !errors.Is(err, windows.ERROR_DELETE_PENDING) {
			return os.NewFile(uintptr(h), path), err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
